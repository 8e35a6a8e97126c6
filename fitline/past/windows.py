"""Looking back along series. An array has a row for each series, and NaN where it is unknown."""

import numpy as np

ROUNDING = 1e-9  # of a moving mean


def earlier(values: np.ndarray, steps: int) -> np.ndarray:
    """The values of so many steps before."""
    shifted = np.full_like(values, np.nan)
    shifted[:, steps:] = values[:, : max(values.shape[1] - steps, 0)]
    return shifted


def moving_sum(values: np.ndarray, steps: int) -> np.ndarray:
    """The sum over the last so many steps, of values that are all known."""
    totals = values.cumsum(axis=1, dtype=float)
    totals[:, steps:] -= totals[:, :-steps].copy()
    return totals


def moving_mean(values: np.ndarray, steps: int, least: int = 1) -> np.ndarray:
    """The mean of the known values in the last so many steps, if there are `least` of them."""
    is_known = ~np.isnan(values)
    counts = moving_sum(is_known, steps)
    counts[counts < least] = np.nan
    return moving_sum(np.where(is_known, values, 0), steps) / counts


@np.errstate(invalid="ignore", divide="ignore")
def seasonal_mean(values: np.ndarray, season: int, count: int) -> np.ndarray:
    """The mean at this place in the last so many seasons.

    Of three or more it leaves out the highest and the lowest, as a holiday or a mistake may be.
    """
    is_known = ~np.isnan(values)
    filled = np.where(is_known, values, 0)
    total, known, low, high = filled.copy(), is_known.astype(np.int8), values.copy(), values.copy()
    for steps in range(season, min(count * season, values.shape[1]), season):
        now, then = np.s_[:, steps:], np.s_[:, :-steps]
        total[now] += filled[then]
        known[now] += is_known[then]
        np.fmin(low[now], values[then], out=low[now])
        np.fmax(high[now], values[then], out=high[now])
    return np.where(known > 2, (total - low - high) / (known - 2), total / known)


def latest_known(values: np.ndarray) -> np.ndarray:
    """The last step up to each that has a value. A series' first step always has one."""
    steps = np.where(np.isnan(values), 0, np.arange(values.shape[1]))
    return np.maximum.accumulate(steps, axis=1)


class Lookup:
    """Reads arrays at the same steps of each series. A step before the first gives NaN."""

    def __init__(self, steps: np.ndarray) -> None:
        self._is_before = steps < 0
        self._places = steps + steps.shape[1] * np.arange(len(steps))[:, None]

    def __call__(self, values: np.ndarray) -> np.ndarray:
        found = values.take(self._places, mode="clip")
        found[self._is_before] = np.nan
        return found


class Runs:
    """The runs of one value. One is stuck if it lasts over twice as long as any before it."""

    def __init__(self, values: np.ndarray) -> None:
        self._steps = np.arange(values.shape[1])
        self._is_repeat = values == earlier(values, 1)
        self._starts = np.maximum.accumulate(np.where(self._is_repeat, 0, self._steps), axis=1)
        self._so_far = self._steps - self._starts + 1
        longest = np.maximum.accumulate(self._so_far, axis=1)
        self._limits = 2 * np.take_along_axis(longest, self._starts, axis=1)

    def have_stuck(self, least: int) -> np.ndarray:
        """Where a run has shown by then that it is stuck, and has lasted `least` steps."""
        return (self._so_far > self._limits) & (self._so_far >= least)

    def are_stuck(self) -> np.ndarray:
        """All the steps of each run that gets stuck, which only later ones can tell."""
        # A run ends where the next step is no repeat. The first is none, and wraps to the last.
        ends = np.where(np.roll(self._is_repeat, -1, axis=1), self._steps[-1], self._steps)
        ends = np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1]
        return ends - self._starts + 1 > self._limits


def moving_max(values: np.ndarray, steps: int) -> np.ndarray:
    """The greatest of the known values in the last so many steps."""
    greatest, covered = values, 1
    while covered < steps:
        further = min(covered, steps - covered)
        greatest, covered = np.fmax(greatest, earlier(greatest, further)), covered + further
    return greatest


def winsorised(values: np.ndarray, steps: int, factors: np.ndarray, memory: int) -> np.ndarray:
    """No value lies further from the mean before it than its factor times the furthest of late.

    So a lone wild value is pulled in, but a lasting change is not, nor a second peak within
    `memory` steps. A value whose factor is NaN stays, as do those of a series that hasn't varied.
    """
    means = earlier(moving_mean(values, steps), 1)
    reach = factors * earlier(moving_max(np.abs(values - means), memory), 1)
    has_varied = reach > ROUNDING * np.abs(means)
    return np.where(has_varied, values.clip(means - reach, means + reach), values)


def whole_seasons(steps: np.ndarray, season: int) -> np.ndarray:
    """The steps, rounded up to whole seasons."""
    return (steps + season - 1) // season * season


def or_zero(values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), 0, values)
