"""Writing the times of steps to come, in the manner of the column that they continue."""

import numpy as np
import polars as pl

from fitline.past.clock import MINUTE, read_times
from fitline.past.horizon import Horizon
from fitline.table.cells.dates import to_utc
from fitline.table.cells.values import wall_times
from fitline.table.part import Part


def times_of(steps: np.ndarray, horizon: Horizon, latest: Part) -> pl.Series:
    """Whole numbers, or times in the column's zone. `latest` starts with the table's last row.

    Offsets such as +01:00 don't say when summer time starts, so that row's offset goes on.
    """
    clock, meaning = horizon.clock, horizon.time.meaning
    values, is_elapsed = clock.times(steps), clock.scale == "elapsed"
    if clock.scale == "number":
        return pl.Series(np.rint(values)).cast(pl.Int64)
    if meaning.own_clock:
        local, utc = (read_times(latest, horizon.time, scale)[0] for scale in ("days", "elapsed"))
        minutes = round((local - utc) / MINUTE)
        times = wall_times(values + is_elapsed * minutes * MINUTE, zone="")
        hours, rest = divmod(abs(minutes), 60)
        return times.dt.to_string("%FT%T%.f") + f"{'-' if minutes < 0 else '+'}{hours:02}:{rest:02}"
    times = wall_times(values, zone="")
    if not meaning.zone:
        return times
    utc_times = times if is_elapsed else to_utc(times, meaning.zone)
    return utc_times.dt.replace_time_zone("UTC").dt.convert_time_zone(meaning.zone)


def times_as_text(times: pl.Series) -> pl.Series:
    """In ISO 8601, and all in one form, which has no time of day if all are at midnight."""
    if not isinstance(times.dtype, pl.Datetime):
        return times.cast(pl.String)
    if times.dtype.time_zone:
        return times.dt.to_string("%FT%T%.f%:z")
    return times.dt.to_string("%F" if (times == times.dt.truncate("1d")).all() else "%F %T%.f")
