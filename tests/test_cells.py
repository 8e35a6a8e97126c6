from datetime import datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fitline.table.cells.values import parse
from fitline.table.packing import pack, unpack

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
}


@pytest.mark.parametrize(("reading", "cases"), [("point", POINT), ("comma", COMMA)])
def test_numbers(reading, cases):
    assert dict(zip(cases, parse(pl.Series(list(cases)), reading), strict=True)) == cases


def test_dates():
    found = parse(pl.Series(list(DATES)), "day-first")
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
    assert unpack(*pack(pl.Series(values, dtype=pl.Float64))).to_list() == values


@pytest.mark.parametrize(
    ("last", "stored"), [(0.07, pl.Int32), (0.071, pl.Float64), (3e7, pl.Float64)]
)
def test_packing_checks_every_value(last, stored):
    values = pl.Series([None, *(n / 100 for n in range(999)), last])
    assert pack(values)[0].dtype == stored
    assert unpack(*pack(values)).equals(values)
