"""Columns that a guess could misread. Unless stated, the noise has a spread of 0.1."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fitline
from fitline import FitlineError
from fitline.sklearn import Regressor
from tests.helpers import CASES, numeric_table


def fit(table, **params):
    return fitline.fit(table, **{"train_fraction": 1} | params)


def coded(levels, name="code", rows=120):
    """Each level has an effect of its own, which no line through the codes follows."""
    random = np.random.default_rng(0)
    codes, x = np.sort(np.arange(rows) % len(levels)), random.normal(size=rows).round(2)
    y = 5 * (codes % 2) + codes**2 + 2 * x + random.normal(0, 0.1, rows)
    return pl.DataFrame({name: [levels[code] for code in codes], "x": x, "y": y.round(2)})


@pytest.mark.parametrize(
    ("name", "params", "terms"),
    [
        ("genotype", {}, 4),
        ("diagnosis", {"categorical": ["diagnosis"]}, 4),
        ("network", {}, 4),
        ("lines-of-code", {}, 4),
        ("accounting-zero", {}, 3),
    ],
)
def test_in_a_file_and_through_pandas(name, params, terms):
    path = CASES / f"{name}.csv"
    for table in (path, pd.read_csv(path, dtype={"diagnosis": str})):
        model = fit(table, **params)
        assert model.metrics["train"]["rmse"] < 0.12 and len(model.terms) == terms
    assert (model.predict(table)["prediction"] - table["y"]).std() < 0.12


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize(
    ("levels", "categorical"),
    [
        (["3.1", "3.9", "3.10"], ["code"]),
        (["250", "250.0", "250.00", "250.1"], ["code"]),
        (["m", "M", "x"], ["code"]),
        (["720p", "1080p", "2160p"], []),
        (["4th", "5th", "6th"], []),
    ],
)
def test_codes_stay_apart_in_any_part(fit_all, levels, categorical):
    result = fit_all(coded(levels, rows=600), categorical=categorical)
    assert len(result.coefficients) == len(levels) + 1 and result.scores["train"]["rmse"] < 0.12


def test_a_few_amounts_with_a_unit_are_numbers():
    assert [term.name for term in fit(coded(["250g", "500g", "750g"])).terms][1] == "code"


def test_a_new_level_in_another_case_matches_the_only_one_like_it():
    model = fit(coded(["m", "M", "x"]), categorical=["code"])
    found = model.predict(pl.DataFrame({"code": ["m", "M", "X"], "x": 0}))["prediction"]
    assert found.to_list() == pytest.approx([0, 6, 4], abs=0.1)


def test_a_declared_category_is_one(tmp_path):
    table = coded([1, 2, 3, 4])
    of_pandas = table.to_pandas().astype({"code": "category"})
    of_polars = table.with_columns(pl.col("code").cast(pl.String).cast(pl.Enum(list("1234"))))
    of_pandas.to_parquet(tmp_path / "pandas.parquet")
    of_polars.write_parquet(tmp_path / "polars.parquet")
    models = [fit(own) for own in (of_pandas, of_polars, *tmp_path.iterdir())]
    models.append(Regressor().fit(of_pandas[["code", "x"]], of_pandas["y"]).model_)
    for model in models:
        assert (model.predict(table)["prediction"] - table["y"]).std() < 0.12
    assert fit(of_pandas, target="code").target == "code"


@pytest.mark.parametrize("name", ["created_by_id", "country_of_origin_code", "zip code"])
def test_a_name_may_make_codes_of_whole_numbers(name):
    assert fit(coded([1, 2, 3, 4], name)).metrics["train"]["rmse"] < 0.12


@pytest.mark.parametrize("name", ["n_sku", "income by zip", "zip_population", "invoice_no"])
def test_a_name_alone_loses_no_number(name):
    assert name in fit(numeric_table().with_row_index(name)).columns


@pytest.mark.parametrize(
    ("table", "said"),
    [
        (
            coded(["West", "west", "East"]),
            '"West" and "west". To keep them apart, set `categorical: [code]`',
        ),
        (
            coded([f"c{n}" for n in range(120)]),
            "identify rows. To use the levels, set `categorical: [code]`",
        ),
        (
            numeric_table().with_row_index("No."),
            "number the rows. For a real trend, set `curves: [No.]`",
        ),
        (coded([f"c{n}" for n in range(40)]), "pooled as (other). To keep them apart"),
        (coded([f"{day:02}-Jan" for day in range(1, 11)]), "days whose year is missing"),
        (CASES / "accounting-zero.csv", 'set `read.missing: ["-"]`'),
        (coded(["$16.50", "$ -", "$2.00"], "bonus"), 'set `read.missing: ["-"]`'),
    ],
)
def test_a_guess_is_a_note_that_names_its_param(table, said, caplog):
    model = fit(table)
    assert said in caplog.text and said in " ".join(model.file.notes)
    assert "West" not in " ".join(model.file.public_notes)


@pytest.mark.parametrize(
    ("cells", "read", "filled"),
    [
        ([" 1,665 ", " - ", " 20 "], {"decimal": "."}, 0),
        ([" 16.50 ", " -   ", " 2.00 "], {}, 0),
        ([" 16.50 ", " -   ", " 2.00 "], {"missing": ["-"]}, 40),
        ([" 165 ", " - ", " 20 "], {}, 40),
        (["1,665.5", "-", "20"], {}, 40),
        (["$16.50", " $ -   ", "$2.00"], {}, 0),
        (["$16.50", " $ -   ", "$2.00"], {"missing": ["-"]}, 40),
        (["£16.50", "£ –", "£2.00"], {}, 0),
        (["16,50 €", "- €", "2,00 €"], {"missing": ["-"]}, 40),
    ],
)
def test_only_an_accountants_dash_is_zero(fit_all, cells, read, filled):
    with_a_blank_line = coded(cells, "bonus").write_csv().replace("\n", "\n\n", 2)
    for content in (coded(cells, "bonus"), with_a_blank_line):
        assert fit_all(content, read=read).model["encoding"]["features"][0]["filled"] == filled


@pytest.mark.parametrize(
    "cells",
    [
        ["$16.50", "$ -", "$2.00"],
        ["$16.50", "$999", "$2.00"],
        ["1,650.5", "1,000", "1"],
        ["16", "(1)", "2"],
        ["16 kg", "999 kg", "2 kg"],
        ["16 hours", "0 hours", "2 hours"],
    ],
)
def test_a_mark_for_missing_may_be_spelt_like_a_number(fit_all, predict, cells):
    table = coded(cells, "bonus")
    with_marks = table.write_csv()
    with_gaps = table.with_columns(pl.col("bonus").replace(cells[1], None)).write_csv()
    marked, emptied = fit_all(with_marks, read={"missing": [cells[1]]}), fit_all(with_gaps)
    assert marked.model["encoding"]["features"][0]["filled"] == 40
    assert predict(marked, with_marks) == predict(emptied, with_gaps)


def test_dashes_that_only_new_rows_have_are_counted(caplog):
    model = fit(coded(["$16.50", "$0.00", "$2.00"], "bonus"))
    with_dashes = model.predict(coded(["-", "$ -", "$2.00"], "bonus"))
    assert "accountant's 0, though training had none: bonus (80 rows)" in caplog.text
    assert with_dashes.equals(model.predict(coded(["$0", "$0", "$2.00"], "bonus")))


def test_one_mark_does_not_hide_another(fit_all):
    content = coded(["$16.50", "$2.00", "$7.25", "$999", "$0.00", "$0.00"], "bonus").write_csv()
    bonus = fit_all(content, read={"missing": ["$999", 0]}).model["encoding"]["features"][0]
    assert (bonus["range"], bonus["filled"]) == ([2, 16.5], 60)


@pytest.mark.parametrize(
    ("first", "step", "count", "is_read"),
    [
        (date(2023, 1, 1), 1, 14, False),
        (date(2023, 1, 2), 7, 52, False),
        (date(2002, 1, 15), 30.44, 290, True),
        (date(2015, 3, 15), 91.3, 30, True),
        (date(2001, 1, 15), 91.3, 94, True),
    ],
)
def test_a_day_with_no_year_is_no_month(first, step, count, is_read):
    days = [first + timedelta(round(step * n)) for n in range(count)]
    table = pl.DataFrame({"at": [f"{day:%b-%y}" if is_read else f"{day:%b-%d}" for day in days]})
    table = table.with_columns(y=step * np.arange(count))
    if is_read:
        assert fit(table).terms[1].coefficient == pytest.approx(1, abs=1e-3)
    else:
        with pytest.raises(FitlineError, match="year is missing"):
            fit(table)
        (feature,) = fit(table, categorical=["at"], l2=1).file.encoding.features
        assert feature.levels == sorted(table["at"])


def test_an_hour_is_on_the_cells_own_clock(fit_all, predict):
    result = fit_all(CASES / "summer-time.csv", calendar=["time"])
    rows = predict(result, (CASES / "summer-time-new.csv").read_text())
    assert [float(row["prediction"]) for row in rows] == pytest.approx([30, 30, 10], abs=0.5)
    zoned = pd.DataFrame({"time": [pd.Timestamp("2023-07-05 08:00", tz="America/New_York")]})
    assert result.load().predict(zoned)["prediction"][0] == pytest.approx(30, abs=0.5)


def test_a_guessed_encoding_shows_a_cell(fit_all):
    content = coded(["Köln", "Bonn"]).write_csv().encode("cp1252")
    model = fit_all(content).model
    assert 'cells such as "Köln"' in model["notes"][0] and "Köln" not in model["public_notes"][0]
    assert not fit_all(content, read={"encoding": "cp1252"}).model["notes"]


def test_the_advice_on_a_row_of_codes_is_to_delete_it():
    with pytest.raises(FitlineError, match=r"line 2.*delete it") as error:
        fit(CASES / "codes-row.csv")
    assert "`" not in str(error.value)


def test_zero_with_a_unit_is_zero():
    missing = [".i:  Inapplicable", "89 or older"]
    model = fit(CASES / "survey-labels.csv", target="tv", read={"missing": missing})
    assert model.file.training.rows == 90
    assert model.file.encoding.target.centre == pytest.approx(1.70, abs=0.005)


def test_every_third_day_with_no_year():
    with pytest.raises(FitlineError, match=r'"Jan-01".*year is missing'):
        fit(CASES / "month-and-day.csv")


@pytest.mark.parametrize(
    ("levels", "said"),
    [
        (["None", "1 car", "2 cars"], "none or nil in size"),
        (["nil", "1", "2"], "none or nil in size"),
        (["None", "1 year"], "Every filled cell of size"),
        ([None, 1, None], "Every filled cell of size"),
    ],
)
def test_gaps_that_may_say_something_get_a_note_whose_advice_works(levels, said):
    table = coded(levels, "size")
    (note,) = fit(table).file.notes
    assert said in note and "`categorical: [size]`" in note
    advised = fit(table, categorical=["size"]).file
    assert not advised.left_out and not advised.notes


def test_the_search_uses_a_flag_of_one_or_blank_and_does_not_call_it_left_out():
    model = fit(coded(["1", None], "flag"), terms="auto").file
    assert "flag" in model.encoding.columns and not model.left_out and not model.notes


def test_a_declared_category_may_hold_only_words_for_missing():
    table = coded(["None", "NA"]).cast({"code": pl.Categorical})
    assert fit(table).metrics["train"]["rmse"] < 0.12


def test_a_cell_like_a_number_starts_no_row_of_codes():
    with pytest.raises(FitlineError, match=r'"5\+".*`categorical`'):
        fit(coded(["5+", "1", "2", "3"], "children"))


@pytest.mark.parametrize("form", ["frame", "parquet"])
def test_infinity_can_be_missing_in_a_typed_column(tmp_path, form):
    table = pl.DataFrame({"x": [1.0, 2, np.inf, 4, 5], "y": [2.0, 4, 6, 8, 10]})
    table.write_parquet(path := tmp_path / "table.parquet")
    model = fit(table if form == "frame" else path, read={"missing": ["inf"]})
    assert model.predict(table)["prediction"].to_list() == pytest.approx(table["y"])


@pytest.mark.parametrize("spelling", ["%m/%d", "%d/%m", "%m-%d", "%d.%m.", "%d %B"])
def test_days_with_no_year_that_are_no_dates_get_a_note(spelling):
    days = pd.date_range("2023-01-01", periods=120).strftime(spelling)
    notes = fit(
        numeric_table(rows=120).with_columns(at=pl.Series(list(days))), target="y"
    ).file.notes
    assert any("at seems to hold days whose year is missing" in note for note in notes)


@pytest.mark.parametrize("ranges", [["10-14", "15-19", "20-24"], ["01-04", "05-09", "10-14"]])
def test_ranges_of_ages_are_no_days(ranges):
    assert not fit(coded(ranges, "age")).file.notes
