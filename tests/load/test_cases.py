"""Small files of the kinds that trip readers. Unless stated, x has a coefficient of exactly 2."""

import io
from datetime import date, datetime, timedelta
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fitline
from fitline import FitlineError
from tests.helpers import CASES
from tests.load.test_reading import workbook


@pytest.mark.parametrize(
    ("name", "rows", "expected"),
    [
        ("firm-named-total.csv", 12, {}),
        ("subtotals.csv", 24, {}),
        ("header-twice.csv", 24, {}),
        ("hive", 24, {}),
        ("merged-cells.xlsx", 24, {}),
        ("durations.csv", 24, {"took": 24 * 60}),
        ("months.csv", 24, {"month": 1}),
        ("periods.parquet", 24, {"month": 1}),
        ("two-digit-years.csv", 24, {"born": 1}),
        ("units.csv", 24, {"engine": 0.01}),
        ("fixed-offset.parquet", 24, {"at": 1}),
        ("far-coloured-cell.xlsx", 24, {}),
    ],
)
def test_the_exact_fit_is_found(fit_all, name, rows, expected):
    result = fit_all(CASES / name, target="y")
    expected = expected | {"x": 2}
    assert {term: result.coefficients[term] for term in expected} == pytest.approx(expected)
    assert result.scores["train"]["rows"] == rows and result.scores["train"]["rmse"] < 1e-6


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ditto-marks.csv", "line 6 opens a quote"),
        ("delta", "Delta Lake"),
        ("uncalculated.xlsx", "never calculated"),
    ],
)
def test_refusals(fit_all, name, message):
    with pytest.raises(FitlineError, match=message):
        fit_all(CASES / name, target="y")


def test_formulas_stored_as_zeros_were_never_calculated(fit_all):
    rows = [["x", "z", "y"], *([x, f"=A{x + 1}^2", 2 * x] for x in range(1, 9))]
    with pytest.raises(FitlineError, match=r'row 2.*"z" were never calculated'):
        fit_all(workbook(Data=dict(enumerate(rows))))
    assert fit_all(workbook(Data=dict(enumerate(rows))), drop=["z"]).coefficients[
        "x"
    ] == pytest.approx(2)


def test_merged_cells_and_durations_away_from_the_corner(fit_all):
    book = openpyxl.Workbook()
    rows = [
        ["g", "took", "y"],
        *(
            [g, timedelta(hours=h), h + 5 * (g != "a" and h > 3)]
            for g, h in zip(["a", None, None, "b", None, None], [1, 3, 2, 30, 4, 9], strict=True)
        ),
    ]
    for i, row in enumerate(rows):
        for j, value in enumerate(row):
            book.active.cell(i + 3, j + 2, value)
    book.active.merge_cells("B4:B6")
    book.active.merge_cells("B7:B9")
    book.save(file := io.BytesIO())
    assert fit_all(file.getvalue()).coefficients == pytest.approx(
        {"(intercept)": 0, "g=b": 5, "took": 24}, abs=1e-9
    )


def test_an_unnamed_index_is_an_identifier(fit_all):
    result = fit_all(CASES / "index-with-gaps.csv")
    assert result.model["left_out"] == {"x1": "identifier"}
    assert result.coefficients["x"] == pytest.approx(1.5145, abs=1e-4)
    assert fitline.fit(pd.read_csv(CASES / "index-with-gaps.csv")).columns == ["x"]


@pytest.mark.parametrize("freq", ["Y", "Y-JUN", "Q", "Q-MAR", "M", "W", "W-WED", "D", "h"])
def test_a_pandas_period_is_its_start_in_a_frame_and_in_parquet(fit_all, freq):
    periods = pd.period_range("2001-03-05", periods=20, freq=freq)
    days = (periods.to_timestamp() - pd.Timestamp(0)) / pd.Timedelta(days=1)
    frame = pd.DataFrame({"x": periods, "tags": [["a"]] * 20, "y": days})
    for model in (fit_all(frame.to_parquet()).load(), fitline.fit(frame, solver="exact")):
        assert [term.coefficient for term in model.terms] == pytest.approx([0, 1], abs=1e-5)


def test_a_far_date_in_int96_can_be_missing(fit_all):
    result = fit_all(CASES / "int96.parquet", read={"missing": ["9999-12-31"]})
    assert "ends (1 row)" in result.output


def test_the_model_remembers_its_century(fit_all):
    model = fit_all(CASES / "two-digit-years.csv").load()
    short, full = (
        model.predict(pl.DataFrame({"born": [text], "x": [1]}))
        for text in ("13/01/50", "1950-01-13")
    )
    assert short.equals(full)


@pytest.mark.parametrize(
    "rows",
    ['"5 pipe,1,2\nrod,2,4\n"7 pipe,3,6\n', '"big,1,2\nsay "hi" now,2,4\n', '",1,2\n",2,4\n'],
)
def test_bad_quoting_never_merges_lines(fit_all, rows):
    with pytest.raises(FitlineError, match="line 4 opens a quote"):
        fit_all("name,x,y\na,5,10\nb,6,12\n" + rows + "c,7,14\n" * 5)


def test_a_table_may_start_like_zlib(fit_all):
    result = fit_all("x^2,x,y\n" + "x^a,1,2\nx^a,2,4\nx^b,4,8\nx^b,5,10\n")
    assert result.coefficients["x"] == pytest.approx(2)


def test_parquet_of_any_physical_type_equals_its_csv(fit_all, tmp_path):
    random, rows = np.random.default_rng(0), 80
    n = random.integers(1, 500, (8, rows)).tolist()
    columns = {
        "single": pa.array([v / 10 for v in n[0]], pa.float32()),
        "decimal": pa.array([Decimal(v) / 100 for v in n[1]], pa.decimal128(9, 2)),
        "unsigned": pa.array(n[2], pa.uint64()),
        "day": pa.array([date(2020, 1, 1) + timedelta(v) for v in n[3]], pa.date64()),
        "at": pa.array(
            [datetime(2020, 1, 1) + timedelta(hours=v) for v in n[4]], pa.timestamp("s", "-03:30")
        ),
        "took": pa.array([timedelta(minutes=7 * v) for v in n[5]], pa.duration("ms")),
        "bytes": pa.array([["ä", "b"][v % 2].encode() for v in n[6]]),
        "coded": pa.array(["pqr"[v % 3] for v in n[7]]).dictionary_encode(),
        "y": pa.array(random.normal(size=rows)),
    }
    pq.write_table(pa.table(columns), tmp_path / "table.parquet")
    frame = pa.table(columns).to_pandas()
    text = frame.assign(bytes=frame["bytes"].str.decode("utf-8")).to_csv(index=False)
    assert fit_all(tmp_path / "table.parquet").coefficients == pytest.approx(
        fit_all(text).coefficients, rel=1e-11
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[" + ",".join(f'{{"a":{n},"b":"x"}}' for n in range(9000)) + "]", "is JSON"),
        (",".join(["1"] * 90_000), "90,000 columns, and the limit is 5,000"),
        ("x,y\n1,2\n" + "a" * 11_000_000, "line of over 8 MB"),
    ],
    ids=["json", "columns", "line"],
)
def test_input_past_a_limit_is_refused(fit_all, content, message):
    with pytest.raises(FitlineError, match=message):
        fit_all(content)
