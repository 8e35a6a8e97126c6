"""Tables as they come, and the mistakes that they have."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import fitline
from fitline import FitlineError
from tests.past.helpers import KEYS, WEEKLY, fitted, one_series, rmse, sales, with_predictions

WEEK = pl.col("week").rank("dense")


def test_the_order_of_the_rows_and_the_size_of_the_parts_do_not_matter(request):
    table = sales()
    expected = fitted(table).forecast(table)
    assert expected.columns == ["store", "week", "ahead", "prediction", "lower", "upper"]
    assert_frame_equal(expected, expected.sort(KEYS))
    request.getfixturevalue("small_parts")
    shuffled = table.sample(fraction=1, shuffle=True, seed=1)
    assert_frame_equal(fitted(shuffled).forecast(shuffled), expected, rel_tol=1e-7)


def test_several_columns_name_a_series_and_keep_their_types_in_pandas():
    table = sales().to_pandas()
    number = table.pop("store").str[1].astype(int)
    table = table.assign(shop=(number // 2 * 8 + 2).astype("category"), online=number % 2 == 0)
    found = fitline.fit(table, **WEEKLY | {"series": ["shop", "online"]}).forecast(table)
    assert found.dtypes[:3].tolist() == table.dtypes[["shop", "online", "week"]].tolist()
    assert found[["shop", "online"]][::4].to_numpy().tolist() == [
        [2, False],
        [2, True],
        [10, False],
        [10, True],
    ]
    last = table.groupby(["shop", "online"])["units"].last()
    np.testing.assert_allclose(found["prediction"][::4], last, rtol=0.15)


def test_an_absent_period_is_unknown_and_is_counted():
    table = sales()
    is_absent = WEEK.is_between(100, 104) | ((pl.col("store") == "s1") & (WEEK == 160))
    absent = table.filter(~is_absent)
    model = fitted(absent)
    assert "no target for 20 of their 639 weeks" in model.file.notes[0]
    blank = table.with_columns(units=pl.when(~is_absent).then("units"))
    assert_frame_equal(fitted(blank).forecast(blank), model.forecast(absent))
    whole = fitted(table).forecast(table)
    np.testing.assert_allclose(model.forecast(absent)["prediction"], whole["prediction"], rtol=0.1)


def test_series_that_are_new_short_or_ended(caplog):
    spans = {"s0": WEEK > 0, "s1": WEEK > 150, "s2": WEEK == 160, "s3": WEEK < 100}
    table = sales().filter(
        pl.any_horizontal((pl.col("store") == s) & span for s, span in spans.items())
    )
    model = fitted(table, train_fraction=0.7)
    assert model.metrics["test"]["skipped"] == 2
    found = model.forecast(table)
    assert "no forecast for 1 series with no target in the last 4 weeks" in caplog.text
    both = found.join(table.filter(WEEK == 160), on="store")
    assert both["store"].unique().sort().to_list() == ["s0", "s1", "s2"]
    np.testing.assert_allclose(both["prediction"], both["units"], rtol=0.2)
    assert ((found["lower"] < found["prediction"]) & (found["prediction"] < found["upper"])).all()


def test_a_row_to_come_revives_an_ended_series():
    table = sales().filter((pl.col("store") != "s3") | (WEEK < 100))
    row = pl.DataFrame({"store": "s3", "week": table["week"].max() + timedelta(weeks=1)})
    found = fitted(table).forecast(pl.concat([table, row], how="diagonal"))
    assert found["store"].n_unique() == 4


def test_the_model_holds_no_history(tmp_path):
    fitted(sales()).save(tmp_path / "model.json")
    assert "s0" not in (tmp_path / "model.json").read_text()
    later = sales(weeks=200, seed=5).with_columns(pl.col("store") + " new")
    found = fitline.Model.load(tmp_path / "model.json").forecast(later.filter(WEEK <= 196))
    both = found.join(later, on=KEYS)
    assert len(both) == 16 and rmse(both["prediction"] / both["units"] - 1) < 0.1


def test_zeros_give_no_negative_forecast_but_returns_may():
    random = np.random.default_rng(0)
    table = sales().with_columns(units=random.poisson(0.4, 640))
    assert fitted(table).forecast(table)["lower"].min() == 0
    table = table.with_columns(units=random.normal(-3, 1, 640))
    np.testing.assert_allclose(fitted(table).forecast(table)["prediction"], -3, atol=0.6)


def test_a_target_of_0_and_1_is_an_amount():
    table = sales().with_columns(units=np.random.default_rng(0).integers(0, 2, 640))
    assert fitted(table).forecast(table)["prediction"].mean() == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("terms", ["plain", "auto"])
@pytest.mark.parametrize(
    "course",
    [
        lambda t: 0 * t,
        lambda t: 0 * t + 7,
        lambda t: 10 + 2 * t,
        lambda t: 100 + t + 9 * (t % 12 == 3),
    ],
    ids=["zero", "constant", "line", "line and season"],
)
def test_a_course_with_no_noise_goes_on(course, terms):
    months = pl.date_range(date(2010, 1, 1), date(2019, 12, 1), "1mo", eager=True)
    table, model = one_series(months, course(np.arange(120.0)), horizon=6, terms=terms)
    np.testing.assert_allclose(
        model.forecast(table)["prediction"], course(np.arange(120.0, 126)), rtol=2e-3
    )


@pytest.mark.parametrize("terms", ["plain", "auto"])
@pytest.mark.parametrize("rows", [5, 9, 19, 26])
def test_a_short_table_gets_a_sensible_forecast(rows, terms):
    months = pd.date_range("2020-01-01", periods=rows, freq="MS").to_numpy()
    table, model = one_series(months, np.random.default_rng(0).normal(100, 5, rows), terms=terms)
    np.testing.assert_allclose(model.forecast(table)["prediction"], 100, atol=25)


def test_a_short_table_spends_no_rows_on_a_burn_in():
    assert fitted(sales(1, 12), horizon=2).metrics["train"]["skipped"] == 1  # it has no past


def with_promotions():
    promotion = np.random.default_rng(1).random(640) < 0.2
    table = sales().with_columns(
        promotion=1 * promotion, floor=pl.col("store").str.slice(1).cast(int)
    )
    return table.with_columns(units=pl.when(WEEK < 157).then(pl.col("units") * (1 + promotion / 2)))


def test_a_planned_column_is_read_from_the_rows_with_an_empty_target():
    table = with_promotions()
    model = fitted(table, columns=["promotion", "floor"])
    assert model.file.forecast.planned == ["promotion"]
    # What is constant in a series need not be typed again.
    found = model.forecast(table.with_columns(floor=pl.when(WEEK < 157).then("floor")))
    expected = with_predictions(model, table).filter(pl.col("units").is_null())
    assert_frame_equal(found, expected.select(found.columns))
    ratios = [
        model.forecast(
            table.with_columns(promotion=pl.when(WEEK < 157).then("promotion").otherwise(own))
        )["prediction"]
        for own in (1, 0)
    ]
    assert (ratios[0] / ratios[1]).mean() == pytest.approx(1.5, abs=0.08)


def test_plans_that_are_lacking_are_named(caplog):
    table = with_promotions()
    model = fitted(table, columns=["promotion"])
    assert len(model.forecast(table.filter(WEEK < 159))) == 8
    assert "8 of the 16 rows to come, as the table lacks their promotion" in caplog.text
    with pytest.raises(FitlineError, match=r"future values of promotion.*an empty units"):
        model.forecast(table.drop_nulls())


def test_predict_says_which_rows_it_cannot_vouch_for(caplog):
    table = sales().with_columns(units=pl.when(WEEK < 155).then("units"))
    found = fitted(table).predict(table)
    assert found["prediction"].null_count() == 4
    assert found["ahead"][154:160].to_list() == [1, 2, 3, 4, 5, 6]
    assert "gets no prediction: week (4 rows)" in caplog.text
    assert "than the model's horizon: week (8 rows)" in caplog.text


def test_two_rows_for_one_series_and_time_are_both_named(small_parts):
    table = sales()
    with pytest.raises(
        FitlineError, match=r'store "s1", week "2020-01-13": .*row 161 and .*row 640'
    ):
        fitted(pl.concat([table, table[161]]))
    with pytest.raises(FitlineError, match="tell them apart in `series`"):
        fitted(table, series=[])


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"horizon": 128}, "longer than the history, as the training rows span 128 weeks"),
        ({"horizon": 0}, "horizon must be a whole number, 1 or more"),
        ({"horizon": None}, "`series` needs `horizon`"),
        ({"split": "group"}, "needs `split: ordered`"),
        ({"split_by": None}, "needs `split: ordered`"),
        ({"split_by": "price"}, "dates or whole numbers"),
        ({"series": ["shop"]}, 'no column "shop"'),
        ({"series": ["week"]}, "is the time or the target"),
        ({"weight": "price"}, "takes no `weight`"),
        ({"exposure": "price"}, "takes no `exposure`"),
        ({"family": "poisson"}, "family: auto"),
        ({"log": ["units"]}, "as shares already"),
        ({"target": "week"}, "`target` of amounts"),
    ],
)
def test_params_that_do_not_go_with_a_forecast(params, message):
    with pytest.raises(FitlineError, match=message):
        fitted(sales().with_columns(price=pl.col("units") / 7), **params)


@pytest.mark.parametrize("days", [1, 3])
def test_weekly_series_on_different_weekdays_are_refused(days):
    later = pl.duration(days=(pl.col("store") == "s1") * days)
    table = sales().with_columns(pl.col("week") + later)
    stray = table[:1].with_columns(pl.col("week") + pl.duration(days=days))
    with pytest.raises(FitlineError, match="the same times"):
        fitted(pl.concat([table, stray]))


def test_quarters_as_numbers_are_refused_but_a_counter_is_not():
    quarters = [10 * year + quarter for year in range(2010, 2025) for quarter in range(1, 5)]
    with pytest.raises(FitlineError, match="such as 20101, which seem to be dates"):
        one_series(quarters, np.arange(60.0))
    table, model = one_series(np.arange(200_000, 200_100), np.arange(100.0))
    assert model.forecast(table)["at"][0] == 200_100


@pytest.mark.parametrize(("weeks", "spikes"), [(160, [5, 159]), (45, [44]), (160, [5])])
def test_a_spike_is_clipped_in_a_young_series_and_long_after_another(weeks, spikes):
    model, clean = fitted(sales()), sales(1)[:weeks]
    spiked = clean.with_columns(clean["units"].clone().scatter(spikes, 5000))
    found, expected = (model.forecast(table)["prediction"] for table in (spiked, clean))
    assert (found / expected).max() < (5 if weeks - 1 in spikes else 1.1)  # the spike is 100 times


def test_a_mistyped_year_is_named(caplog):
    table = sales(weeks=500)
    mistyped = table[-1:].with_columns(pl.col("week") + pl.duration(weeks=999))
    assert len(fitted(sales()).forecast(pl.concat([table, mistyped]))) == 4
    assert f"The latest time is {mistyped['week'][0]}." in caplog.text


def test_a_53rd_week_is_no_unknown_level(caplog):
    table = sales(weeks=364).filter(WEEK > 104)
    table = table.with_columns(units=pl.col("units") * (1 + (pl.col("week").dt.week() == 9)))
    found = fitted(table, pairs=[["week.week", "store"]]).forecast(table)
    assert 53 in found["week"].dt.week() and "doesn't list" not in caplog.text


def test_a_series_of_nothing_but_zeros_gets_a_warning(caplog):
    table = sales()
    found = fitted(table).forecast(table[-1:].with_columns(units=0))
    assert found["upper"].to_list() == [0] * 4
    assert "no interval to cover a restart: units (4 rows)" in caplog.text


def test_a_table_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("fitline.past.history.MOST_CELLS", 600)
    with pytest.raises(FitlineError, match="656 weeks in all, and a forecast's limit is 600"):
        fitted(sales())


def test_a_model_with_no_horizon_makes_no_forecast():
    with pytest.raises(FitlineError, match="Train it with a `horizon`"):
        fitted(sales(), horizon=None, series=[]).forecast(sales())


def test_a_value_in_a_row_to_come_counts_though_the_column_has_been_constant():
    table = with_promotions()
    table = table.with_columns(pl.col("floor") + 50 * (WEEK == 158))
    model = fitted(table, columns=["floor"])
    expected = with_predictions(model, table).filter(pl.col("units").is_null())
    assert model.forecast(table)["prediction"].to_list() == expected["prediction"].to_list()


def test_a_series_with_no_target_yet_is_counted(caplog):
    row = pl.DataFrame({"store": "launch", "week": sales()["week"].max() + timedelta(weeks=1)})
    fitted(sales()).forecast(pl.concat([sales(), row], how="diagonal"))
    assert "no forecast for 1 series with no target yet" in caplog.text


def test_a_plan_that_only_test_rows_have_gets_a_note():
    model = fitted(sales().with_columns(promotion=1 * (WEEK > 150)), columns=["promotion"])
    assert "can't learn the effect of promotion" in model.file.notes[0]


def test_a_rare_sale_is_no_code_for_a_missing_value():
    table = sales().with_columns(units=np.random.default_rng(0).poisson(0.2, 640))
    assert not [note for note in fitted(table).file.notes if "means missing" in note]


def test_a_rows_origin_does_not_depend_on_where_the_table_starts():
    table = sales()
    ahead = [fitted(own).predict(table)["ahead"] for own in (table, table.filter(WEEK > 3))]
    assert ahead[0].equals(ahead[1])
