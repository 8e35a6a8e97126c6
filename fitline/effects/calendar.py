"""The parts of a date, such as its weekday."""

from typing import Literal

import numpy as np
lazy import polars as pl

from fitline.effects.reading import number_values
from fitline.table.cells.dates import MONTHS
from fitline.table.cells.values import wall_times
from fitline.table.part import Part
from fitline.table.summary import Meaning

Period = Literal["weekday", "month", "hour", "week", "day"]
PERIODS: dict[Period, list[str]] = {
    "weekday": ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"],
    "month": MONTHS.split(),
    "hour": [str(hour) for hour in range(24)],
    "week": [str(week) for week in range(1, 53)],  # as in ISO 8601, but the rare 53rd is the 52nd
    "day": [*(str(day) for day in range(1, 31)), "last"],  # of the month
}
# Only a search offers these of itself, once the dates span so many days that they have come round.
FINE_PERIODS: dict[Period, int] = {"week": 548, "day": 92}
_LOCAL_OFFSET = r"(?i)([:t][0-9.,]+\s*(?:[ap]m\s*)?)(?:utc|gmt)?[+-][0:]*[1-9].*$"


def period_places(times: pl.Series, period: Period) -> np.ndarray:
    """Each time's place in PERIODS, and for a missing one the place after the last."""
    count = len(PERIODS[period])
    places = times.dt.hour() if period == "hour" else getattr(times.dt, period)() - 1
    if period == "day":
        places = places.set((places + 1 == times.dt.days_in_month()).fill_null(False), count - 1)
    return places.clip(upper_bound=count - 1).fill_null(count).to_numpy()


def local_times(part: Part, column: str, meaning: Meaning) -> pl.Series:
    """What the clocks of a column's zone showed, or those of each cell's own offset."""
    if meaning.own_clock:
        part = part.with_columns({column: _on_own_clocks(part.cells(column))})
    return wall_times(number_values(part, column, meaning)[0], meaning.zone)


def _on_own_clocks(cells: pl.Series) -> pl.Series:
    """The times without their offsets. One in UTC keeps it, as it shows no local clock."""
    if cells.dtype == pl.String:
        return cells.str.replace(_LOCAL_OFFSET, "$1")
    is_local = getattr(cells.dtype, "time_zone", None) not in (None, "UTC")
    return cells.dt.replace_time_zone(None) if is_local else cells
