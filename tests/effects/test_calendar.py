"""The week of the year and the day of the month, which a search offers each date."""

from datetime import date

import numpy as np
import polars as pl
import pytest

import fitline
from tests.helpers import CASES

LATER = {"terms": "auto", "split": "ordered", "split_by": "day"}


def dated(first, last, step):
    days = pl.date_range(first, last, step, eager=True)
    return pl.DataFrame({"day": days, "y": np.random.default_rng(0).normal(50, 1, len(days))})


def predicted(model, *days):
    return model.predict(pl.DataFrame({"day": days}))["prediction"].to_list()


def test_the_first_of_the_month_stands_out():
    model = fitline.fit(CASES / "first-of-month.csv", **LATER)
    assert predicted(model, "2024-08-01", "2024-08-02") == pytest.approx([160, 100], abs=3)


def test_the_last_day_is_one_level_whatever_the_length_of_the_month():
    frame = dated(date(2020, 1, 1), date(2022, 12, 31), "1d")
    frame = frame.with_columns(pl.col("y") + 30 * (pl.col("day") == pl.col("day").dt.month_end()))
    days = "2023-02-28", "2024-02-28", "2024-02-29", "2023-04-30", "2023-05-30"
    found = predicted(fitline.fit(frame, **LATER), *days)
    assert found == pytest.approx([80, 50, 80, 80, 50], abs=2)


def test_one_week_of_the_year_stands_out():
    frame = dated(date(2015, 1, 5), date(2022, 12, 26), "1w")
    frame = frame.with_columns(pl.col("y") + 30 * (pl.col("day").dt.week() == 47))
    found = predicted(fitline.fit(frame, **LATER), "2023-11-13", "2023-11-20")
    assert found == pytest.approx([50, 80], abs=2)


@pytest.mark.parametrize(("last", "step"), [(date(2015, 12, 31), "1d"), (date(2030, 1, 1), "1mo")])
def test_weeks_are_not_offered_where_they_would_stand_for_a_trend_or_a_month(last, step):
    frame = dated(date(2015, 1, 1), last, step)
    frame = frame.with_columns(pl.col("y") + 9 * (pl.col("day").dt.week() % 2))
    assert "day.week" not in fitline.fit(frame, terms="auto").explain(frame).columns


def test_calendar_leaves_them_out_but_a_pair_may_name_them():
    frame = dated(date(2020, 1, 1), date(2021, 12, 31), "1d")
    assert "day.day" not in fitline.fit(frame, calendar="day").explain(frame).columns
    paired = fitline.fit(frame, pairs=[["day.day", "day.weekday"]])
    assert "day.day" in paired.explain(frame).columns


def test_a_week_and_a_month_that_meet_anew_are_no_guess(caplog):
    frame = dated(date(2020, 1, 6), date(2021, 12, 27), "1w")
    frame = frame.with_columns(pl.col("y") + pl.col("day").dt.month() + pl.col("day").dt.week() % 3)
    frame = pl.concat(frame.with_columns(pl.col("y") + shift) for shift in (-1, 0, 1))
    model = fitline.fit(frame, terms="auto", train_fraction=1)
    assert {"day.week", "day.month"} <= set(
        model.explain(dated(date(2022, 1, 3), date(2023, 1, 1), "1w")).columns
    )
    assert "never saw these values together" not in caplog.text
