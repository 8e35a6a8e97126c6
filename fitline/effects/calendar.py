"""A date's weekday, month and hour."""

from typing import Literal

import numpy as np
lazy import polars as pl

from fitline.effects.reading import number_values
from fitline.table.cells.dates import MONTHS
from fitline.table.cells.values import wall_times
from fitline.table.part import Part
from fitline.table.summary import Meaning

Period = Literal["weekday", "month", "hour"]
PERIODS: dict[Period, list[str]] = {
    "weekday": ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"],
    "month": MONTHS.split(),
    "hour": [str(hour) for hour in range(24)],
}
_LOCAL_OFFSET = r"(?i)([:t][0-9.,]+\s*(?:[ap]m\s*)?)(?:utc|gmt)?[+-][0:]*[1-9].*$"


def period_places(part: Part, column: str, meaning: Meaning, period: Period) -> np.ndarray:
    """Each date's place in PERIODS, and for a missing one the place after the last."""
    if meaning.own_clock:
        part = part.with_columns({column: _on_own_clocks(part.cells(column))})
    times = wall_times(number_values(part, column, meaning)[0], meaning.zone).dt
    places = times.hour() if period == "hour" else getattr(times, period)() - 1
    return places.fill_null(len(PERIODS[period])).to_numpy()


def _on_own_clocks(cells: pl.Series) -> pl.Series:
    """The times without their offsets. One in UTC keeps it, as it shows no local clock."""
    if cells.dtype == pl.String:
        return cells.str.replace(_LOCAL_OFFSET, "$1")
    is_local = getattr(cells.dtype, "time_zone", None) not in (None, "UTC")
    return cells.dt.replace_time_zone(None) if is_local else cells
