import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fitline.table.cells import values as cell_values
from fitline.table.cells.dates import first_year
from fitline.table.part import Part
from fitline.table.part_files import pack, read_part, write_part
from fitline.table.summary import Meaning, Origin


def parse(cells, spelling, **more):
    return cell_values.parse(cells, Meaning(spelling, **more))


def round_trip(cells):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "part.arrow")
        stored = write_part(Part({"x": cells}, len(cells), Origin("row", [""], [0], [0])), path)
        return read_part(stored, ["x"], path).cells("x")


POINT = {
    "1.5": 1.5,
    " 2 ": 2,
    "+3": 3,
    "-.5": -0.5,
    "1e-12": 1e-12,
    "760.": 760,
    "1,234.50": 1234.5,
    "1 234.5": 1234.5,
    "1'234": 1234,
    "12,34,567": 1234567,
    "$1,200": 1200,
    "-$5": -5,
    "$-5": -5,
    "(1,200)": -1200,
    "$(3.50)": -3.5,
    "−7": -7,
    "7-": -7,
    "12.5%": 12.5,
    "5 EUR": 5,
    "EUR 5": 5,
    "1e-3%": 1e-3,
    "100.-": 100,
    "$ -": 0,
    "8O": None,
    "1,23": None,
    "1.2.3": None,
    "inf": None,
    "1e999": None,
    "--1": None,
    "$": None,
    "1 2": None,
}
COMMA = {
    "1,5": 1.5,
    "€ 1.200,-": 1200,
    "- €": 0,
    "1.234,5": 1234.5,
    "1.234": 1234,
    "1\u00a0234,5 €": 1234.5,
    "-2,5e3": -2500,
    "1.5": None,
}
DATES = {
    "2024-03-05": (),
    "2024/3/5": (),
    "5 March 2024": (),
    "05-Mar-24": (),
    "Mar 5, 2024": (),
    "2024年3月5日": (),
    "Tuesday, March 5th, 2024": (),
    "05.03.2024": (),
    "5/3/24": (),
    "2024-03-05T14:30:00Z": (14, 30),
    "2024-03-05 16:30:00.000+02:00": (14, 30),
    "05/03/2024 2:30 PM": (14, 30),
    "5/3/2024 12:10 am": (0, 10),
    "20240305T143000Z": (14, 30),
    "20240305T1630+0200": (14, 30),
    "2024-03-05T14": (14,),
    "2024-03-05T14:30:00,5": (14, 30, 0, 500_000),
    "2024-03-05T14:30:00.123456000Z": (14, 30, 0, 123_456),
    "2024-03-05 14:30:00 UTC": (14, 30),
    "2024-03-05T15:30:00+01:00[Europe/Rome]": (14, 30),
    "2024-03-05 09:30:00-05": (14, 30),
    "2024-W10-2": (),
    "2024-03-05/2024-03-11": (),
    "2024-065T14:30": (14, 30),
}


@pytest.mark.parametrize(("reading", "cases"), [("point", POINT), ("comma", COMMA)])
def test_numbers(reading, cases):
    assert dict(zip(cases, parse(pl.Series(list(cases)), reading), strict=True)) == cases


def test_dates():
    found = parse(pl.Series(list(DATES)), "day-first").dt.replace_time_zone(None)
    assert dict(zip(DATES, found, strict=True)) == {
        text: datetime(2024, 3, 5, *clock) for text, clock in DATES.items()
    }
    assert (
        parse(
            pl.Series(["31/02/2024", "2024-13-01", "1/2", "2024-03-05 25:00"]), "day-first"
        ).count()
        == 0
    )
    assert parse(pl.Series(["03/05/2024"]), "month-first")[0] == datetime(2024, 3, 5)


@pytest.mark.parametrize(
    "text", ["Apr-24", "April 2024", "2024-04", "4/2024", "2024M04", "2024Q2", "Q2 2024", "2024-Q2"]
)
def test_a_month_or_a_quarter_is_its_first_day(text):
    assert parse(pl.Series([text]), "date")[0] == datetime(2024, 4, 1)


@pytest.mark.parametrize(
    ("years", "expected"),
    [
        ([45, 60, 70, 97], [1945, 1960, 1970, 1997]),
        ([55, 68, 69, 90, 4], [1955, 1968, 1969, 1990, 2004]),
        ([95, 99, 0, 20], [1995, 1999, 2000, 2020]),
        ([10, 24], [2010, 2024]),
    ],
)
def test_two_digit_years_stay_together(years, expected):
    cells = pl.Series([f"13/01/{year:02}" for year in years])
    assert (
        parse(cells, "day-first", first_year=first_year(set(years))).dt.year().to_list() == expected
    )


@given(seconds=st.integers(-(10**7), 10**7))
def test_durations_as_python_pandas_and_polars_write_them(seconds):
    length = timedelta(seconds=seconds)
    texts = [str(length), str(pd.Timedelta(length)), pl.Series([length]).dt.to_string("iso")[0]]
    assert parse(pl.Series(texts), "duration").to_list() == [length] * 3


def test_times_of_day():
    assert parse(pl.Series(["18.00.00", "6:05 pm", "12:30 AM", "61:00"]), "time").to_list() == [
        18,
        18,
        0,
        None,
    ]


@given(
    st.lists(
        st.none()
        | st.floats(allow_nan=False)
        | st.integers(-(10**10), 10**10).map(lambda n: n / 100),
        min_size=1,
    )
)
def test_packing_loses_nothing(values):
    assert round_trip(pl.Series(values, dtype=pl.Float64)).to_list() == values


@pytest.mark.parametrize(
    ("last", "stored"), [(0.07, pl.Int32), (0.071, pl.Float64), (3e7, pl.Float64)]
)
def test_packing_checks_every_value(last, stored):
    values = pl.Series([None, *(n / 100 for n in range(999)), last])
    assert pack(values)[0].dtype == stored
    assert round_trip(values).equals(values)
