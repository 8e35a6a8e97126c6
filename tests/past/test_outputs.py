"""What the stages, the commands, the report and the page make of a forecast."""

import contextlib
import io
import re

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from fitline.project.commands.main import main
from tests.helpers import HOSTILE
from tests.past.helpers import WEEKLY, fitted, rmse, sales, with_predictions
from tests.review.test_verdict import compare, report

WEEK = pl.col("week").rank("dense")


def forecast(result, capsys, *options):
    with contextlib.chdir(result.folder):
        main(["forecast", *options])
    return pl.read_csv(io.StringIO(capsys.readouterr().out), try_parse_dates=True)


def test_the_command_gives_what_python_does_and_needs_no_retraining(run, capsys):
    table = sales()
    result = run(table.filter(WEEK <= 150), **WEEKLY)
    assert (
        "Forecasting up to 4 weeks ahead, for each store. Seasons: a year of 52 weeks."
        in result.output
    )
    assert "naive RMSE" in result.output and "loses" not in result.output
    table.write_csv(result.folder / "table.csv")
    assert_frame_equal(forecast(result, capsys), result.load().forecast(table))


def test_a_table_as_people_save_it_gives_the_same_forecast(run, capsys):
    table = sales()
    result = run(table, **WEEKLY)
    expected = forecast(result, capsys)
    typed = table.select(Units="units", WEEK=pl.col("week").dt.to_string("%d.%m.%Y"), store="store")
    text = typed.reverse().write_csv(separator=";", decimal_comma=True)
    (result.folder / "new.csv").write_text(f"Sales by week\n\n{text}")
    found = forecast(result, capsys, "new.csv")
    assert found.columns[1] == "WEEK" and found.rows() == expected.rows()


def test_explain_names_the_past_and_adds_up_to_the_prediction(run, capsys):
    found = forecast(run(sales(), **WEEKLY), capsys, "--explain")
    parts = found[:, 6:]
    assert {"recent level", "same week last year", "latest week"} < set(parts.columns)
    np.testing.assert_allclose(parts.sum_horizontal(), found["prediction"])
    # The latest three weeks lie on both sides of the level, so it has not shifted.
    table = sales().with_columns(units=np.random.default_rng(0).random(640) + [100, 109] * 320)
    found = fitted(table).forecast(table, explain=True)
    last_year = table.filter(WEEK > 108).group_by("store", maintain_order=True).mean()["units"]
    np.testing.assert_allclose(found["recent level"][::4], last_year, rtol=0.003)


def test_predict_has_a_row_for_each_row_of_the_history(run, predict):
    table = sales().sample(fraction=1, shuffle=True, seed=0)
    result = run(table, **WEEKLY)
    rows, expected = predict(result, table.write_csv()), result.load().predict(table)
    assert [float(row["upper"]) if row["upper"] else None for row in rows] == expected[
        "upper"
    ].to_list()
    assert [int(row["ahead"] or 0) for row in rows] == expected["ahead"].fill_null(0).to_list()


@pytest.mark.parametrize(
    ("out", "message"), [("table.csv", "would write over"), ("next.XLSX", "The output is CSV")]
)
def test_the_output_neither_replaces_the_history_nor_poses_as_a_workbook(run, capsys, out, message):
    result = run(sales(), **WEEKLY)
    with contextlib.chdir(result.folder), pytest.raises(SystemExit):
        main(["forecast", "--out", out])
    assert message in capsys.readouterr().err


def test_an_ordered_split_by_a_date_points_to_horizon(run):
    assert "set `horizon`" in run(sales(), split="ordered", split_by="week").output
    assert "horizon" not in run(sales(), split="ordered").output


def test_a_ruined_model_loses_to_the_naive_forecast_and_in_the_report(run):
    before, now = run(sales(), **WEEKLY), run(sales(), max_itr=0, **WEEKLY)
    assert (
        "Note: The model loses to the naive forecast, which repeats the latest value" in now.output
    )
    assert compare(before, now).verdict.word == "worse"
    assert re.search(r"\| test.rmse .*\n\| test.naive_rmse \| \d", report(before, now))


def test_the_verdict_after_rows_and_a_series_are_appended(run):
    table = sales(5, 200).filter((pl.col("store") != "s4") | (WEEK > 180)).sort("week", "store")
    before, now = run(table.filter(WEEK <= 160), **WEEKLY), run(table, **WEEKLY)
    outcome = compare(before, now)
    assert outcome.after_appending and outcome.rows == now.scores["test"]["rows"]
    assert outcome.rmse[1] == pytest.approx(now.scores["test"]["rmse"], rel=1e-6)


@pytest.mark.parametrize(
    ("params", "last_seen"),
    [({}, 150), ({"horizon": None, "series": []}, 150), ({"train_fraction": 1}, 160)],
)
@pytest.mark.usefixtures("small_parts")
def test_the_verdict_after_new_weeks_arrive_in_a_file_sorted_by_store(run, params, last_seen):
    table, params = sales(4, 200), WEEKLY | params
    before = run(table.filter(WEEK <= 160), **params)
    outcome = compare(before, run(table, **params | {"train_fraction": 0.75}))
    unseen = with_predictions(before.load(), table).filter(WEEK.gt(last_seen))
    assert outcome.rows == len(unseen)
    assert outcome.rmse[0] == pytest.approx(rmse(unseen["units"] - unseen["prediction"]))


def test_another_horizon_is_another_test(run):
    before, now = run(sales(), **WEEKLY), run(sales(), **WEEKLY | {"horizon": 5})
    assert before.scores["split"] != now.scores["split"]
    assert "`horizon` or `series` has changed" in compare(before, now)


def test_the_page_shows_two_series_and_each_ones_error(run, summary):
    table = sales().with_columns(pl.col("store").replace("s3", HOSTILE))
    page = summary(run(table, **WEEKLY), "page.html")
    assert "The largest series: &lt;/text&gt;" in page and "<script>" not in page
    assert "The worst beside the naive forecast: s" in page and "weeks ahead</text>" in page
    rows = with_predictions(fitted(table), table).filter(WEEK > 128).filter(store="s0")
    shown = re.search(r"<td>s0</td><td>.*?</td><td>(.*?)</td>", page)[1]
    assert float(shown) == pytest.approx(rmse(rows["units"] - rows["prediction"]), rel=0.01)


@pytest.mark.parametrize("params", [{"train_fraction": 1}, {"horizon": 1}, {"columns": ["price"]}])
def test_the_page_of_an_unusual_forecast(run, summary, params):
    table = sales(1).with_columns(price=np.random.default_rng(0).random(160))
    page = summary(run(table, **WEEKLY | {"series": []} | params), "page.html")
    assert "Error by steps ahead" in page and "Error by series" not in page
