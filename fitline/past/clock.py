"""The regular step of a column of times. It numbers the times, and gives their seasons."""

from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from fitline.effects.calendar import local_times
from fitline.effects.features import Feature, Number
from fitline.effects.reading import number_values
from fitline.table.cells.values import MICROSECONDS_A_DAY
from fitline.table.part import Part

# Months and days are those of the local calendar, so summer time doesn't move them. Elapsed time
# is in days too, and tells apart the hour that clocks repeat.
Scale = Literal["number", "months", "days", "elapsed"]

HOUR, MINUTE, MILLISECOND = 1 / 24, 1 / 1440, 1 / 86_400_000
MONTH_END = 31
SLACK = 0.2  # of a step, by which a time may be off, as a week's is after a holiday
USUAL_SHARE = 0.4  # of the gaps between times, that must be one step long
REGULAR_SHARE = 0.9  # of the times, that must lie on a step. Each of the rest is then a mistake
_SPANS_IN_DAYS = {"day": 1, "week": 7, "year": 364}  # whole weeks, so that weekdays match
_STEPS_IN_DAYS = {"minute": MINUTE, "hour": HOUR, "day": 1, "week": 7}
_STEPS_IN_MONTHS = {"month": 1, "quarter": 3, "year": 12}


class Season(Struct, frozen=True):
    noun: str
    steps: int


class Clock(Struct, frozen=True):
    """Step k lies at `start` + k · `size` on its scale."""

    scale: Scale
    size: float
    start: float
    day: int = 1  # of the month, on the scale of months

    @property
    def noun(self) -> str:
        """What one step is called."""
        sizes = _STEPS_IN_MONTHS if self.scale == "months" else _STEPS_IN_DAYS
        nouns = [noun for noun, size in sizes.items() if np.isclose(size, self.size)]
        return nouns[0] if nouns and self.scale != "number" else "step"

    @property
    def seasons(self) -> list[Season]:
        """The two shortest of a day, a week and a year that are a whole number of steps."""
        spans = {"number": {}, "months": {"year": 12}}.get(self.scale, _SPANS_IN_DAYS)
        lengths = {noun: round(span / self.size, 6) for noun, span in spans.items()}
        return [Season(noun, int(n)) for noun, n in lengths.items() if n > 1 and n % 1 == 0][:2]

    @property
    def first_number(self) -> int:
        """The number of step 0 if steps are counted from 0 on the scale, whatever the table."""
        return int((self.start / self.size + SLACK) // 1)

    def steps(self, readings: np.ndarray) -> np.ndarray:
        """The number of each reading's step, or NaN if it lies between two."""
        exact = (readings - self.start) / self.size
        nearest = np.rint(exact)
        return np.where(np.abs(exact - nearest) <= SLACK, nearest, np.nan)

    def times(self, steps: np.ndarray) -> np.ndarray:
        """The number, or the days since 1970, at which each step lies."""
        readings = self.start + steps * self.size
        if self.scale != "months":
            return readings
        months = np.floor(readings).astype(int).astype("M8[M]")
        return _first_days(months) + np.minimum(self.day, _lengths(months)) - 1


def read_times(part: Part, time: Feature, scale: Scale) -> np.ndarray:
    """Each row's time on a scale, or NaN if it has none."""
    if scale in ("number", "elapsed"):
        return number_values(part, time.column, time.meaning)[0]
    days = local_times(part, time.column, time.meaning).to_physical().to_numpy()
    days = days / MICROSECONDS_A_DAY
    return in_months(days) if scale == "months" else days


def in_months(days: np.ndarray) -> np.ndarray:
    """Months since 1970, with the share of its month that has passed before each day."""
    months = _months(np.nan_to_num(days))
    return months.astype(int) + (np.floor(days) - _first_days(months)) / _lengths(months)


class _Fit(NamedTuple):
    clock: Clock
    error: float  # the mean distance from a time to its step, in steps


def find_clock(time: Number, values: np.ndarray, local_days: np.ndarray) -> Clock | None:
    """The clock that suits a column's distinct times best. None if they have no regular step."""
    if not time.is_date:
        fits = [_fitted("number", values, resolution=1)]
    else:
        by_hours = _fitted("days", local_days, HOUR)
        fits = [
            _fitted("months", in_months(local_days), resolution=1, day=_usual_day(local_days)),
            _fitted("days", local_days, resolution=1),
            by_hours if by_hours and by_hours.clock.size > HOUR else None,
            _fitted("elapsed", values, MINUTE),
            _fitted("elapsed", values, MILLISECOND),
        ]
    best = min(filter(None, fits), key=lambda fit: round(fit.error, 4), default=None)
    return best.clock if best else None


def _fitted(scale: Scale, readings: np.ndarray, resolution: float, day: int = 1) -> _Fit | None:
    """The step is the most usual gap between the sorted readings, in whole `resolution`s."""
    gaps, counts = np.unique(np.rint(np.diff(readings) / resolution), return_counts=True)
    if not len(gaps) or not gaps[counts.argmax()] or counts.max() < USUAL_SHARE * counts.sum():
        return None
    size = float(gaps[counts.argmax()] * resolution)
    exact = (readings - readings[0]) / size
    shifts = exact - np.rint(exact)
    usual = int(np.argsort(shifts)[len(shifts) // 2])
    clock = Clock(scale, size, float(readings[usual] - np.rint(exact[usual]) * size), day)
    if np.isfinite(clock.steps(readings)).mean() < REGULAR_SHARE:
        return None
    return _Fit(clock, float(np.abs(shifts - shifts[usual]).mean()))


def _usual_day(days: np.ndarray) -> int:
    months = _months(days)
    numbers = np.floor(days).astype(int) - _first_days(months) + 1
    return int(np.bincount(np.where(numbers == _lengths(months), MONTH_END, numbers)).argmax())


def _months(days: np.ndarray) -> np.ndarray:
    return np.floor(days).astype(int).astype("M8[D]").astype("M8[M]")


def _first_days(months: np.ndarray) -> np.ndarray:
    return months.astype("M8[D]").astype(int)


def _lengths(months: np.ndarray) -> np.ndarray:
    return _first_days(months + np.timedelta64(1, "M")) - _first_days(months)
