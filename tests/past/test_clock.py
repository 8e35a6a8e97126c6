"""Finding the step between times, and going on from the last."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fitline
from fitline import FitlineError
from tests.past.helpers import one_series

BERLIN = ZoneInfo("Europe/Berlin")


def noise(count):
    return np.random.default_rng(0).normal(50, 3, count)


@pytest.mark.parametrize(
    ("frequency", "start", "seasons"),
    [
        ("15min", "2024-01-01", [96, 672]),
        ("h", "2024-01-01", [24, 168]),
        ("D", "2024-01-01", [7, 364]),
        ("W-FRI", "2020-01-01", [52]),
        ("14D", "2020-01-01", [26]),
        ("28D", "2020-01-01", [13]),
        ("30D", "2020-01-01", []),
        ("MS", "2020-01-01", [12]),
        ("ME", "2019-11-01", [12]),
        ("QE", "2000-01-01", [4]),
        ("QS-FEB", "2000-01-01", [4]),
        ("YE", "1950-01-01", []),
    ],
)
def test_the_times_go_on_as_pandas_has_them(frequency, start, seasons):
    times = pd.date_range(start, periods=63, freq=frequency)
    table = pd.DataFrame({"at": times[:60], "y": noise(60)})
    model = fitline.fit(table, split="ordered", split_by="at", horizon=3)
    found = model.forecast(table)
    assert found["at"].tolist() == times[60:].tolist() and found["at"].dtype == table["at"].dtype
    assert found["ahead"].tolist() == [1, 2, 3]
    assert [season.steps for season in model.file.forecast.horizon.clock.seasons] == seasons


def test_the_last_working_day_of_each_month_is_monthly():
    times = pd.date_range("2020-01-01", periods=50, freq="BME")
    table, model = one_series(times.to_numpy(), noise(50))
    assert model.forecast(table)["at"].dt.month().to_list() == [3, 4, 5]


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize(("step", "count"), [("1h", 900), ("6h", 1000), ("1d", 300)])
def test_summer_time_is_no_gap_and_no_repeat(step, count, as_text):
    first = datetime(2023, 10, 1, tzinfo=BERLIN) if step == "1h" else datetime(2023, 3, 1)
    times = pl.datetime_range(first, first + timedelta(days=400), step, eager=True)[: count + 3]
    times = times if step == "1h" else times.dt.replace_time_zone("Europe/Berlin")
    times = times.dt.to_string("%FT%T%:z") if as_text else times
    table, model = one_series(times[:count], noise(count))
    assert model.forecast(table)["at"].to_list() == times[count:].to_list()
    assert not model.file.notes


def test_a_forecast_crosses_into_summer_time_in_pandas():
    times = pd.date_range("2024-03-01", "2024-03-31 04:00", freq="h", tz=BERLIN)
    table = pd.DataFrame({"at": times[:-3], "y": noise(len(times) - 3)})
    found = fitline.fit(table, split="ordered", split_by="at", horizon=3).forecast(table)
    assert found["at"].tolist() == times[-3:].tolist()
    assert found["at"].dt.hour.tolist() == [1, 3, 4]


def test_whole_numbers_are_steps_with_no_season():
    table, model = one_series(np.arange(1900, 2000, 5), noise(20))
    assert model.forecast(table)["at"].to_list() == [2000, 2005, 2010]
    assert "tell no season" in model.file.notes[0]


def test_a_day_on_which_there_never_is_a_row_gets_no_forecast(caplog):
    table, model = one_series(
        pd.bdate_range(end="2024-05-30", periods=90).to_numpy(), noise(90), horizon=5
    )
    found = model.forecast(table)
    assert found["at"].dt.weekday().to_list() == [5, 1, 2]
    assert found["ahead"].to_list() == [1, 4, 5]
    assert "no forecast for 2 of the next 5 days" in caplog.text


def test_a_season_needs_a_history_half_as_long_again():
    def seasons(count):
        months = pd.date_range("2020-01-01", periods=count, freq="MS").to_numpy()
        return one_series(months, noise(count), train_fraction=1)[1].file.forecast.horizon.seasons

    assert not seasons(17) and seasons(18)


@pytest.mark.parametrize("unit", ["days", "seconds"])
def test_times_with_no_regular_step_are_refused(unit):
    gaps = np.random.default_rng(0).integers(1, 30, 80).cumsum().tolist()
    with pytest.raises(FitlineError, match='"at" have no regular step'):
        one_series([datetime(2020, 1, 1) + timedelta(**{unit: gap}) for gap in gaps], noise(80))


def test_one_time_between_two_steps_is_named():
    weeks = [date(2020, 1, 6) + timedelta(weeks=week, days=3 * (week == 20)) for week in range(60)]
    with pytest.raises(FitlineError, match=r"row 20: .* 2020-05-28, which lies between two weeks"):
        one_series(weeks, noise(60))


def test_months_that_are_written_as_numbers_are_refused():
    months = [100 * year + month for year in range(2020, 2025) for month in range(1, 13)]
    with pytest.raises(FitlineError, match="202001, which seem to be dates"):
        one_series(months, noise(60))
