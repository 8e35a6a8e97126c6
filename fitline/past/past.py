"""The lags of every cell of a history, for the rows of a table to look up."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from fitline.algebra.hashing import scrambled
from fitline.past.baseline import Baseline
from fitline.past.history import NO_CELL, History
from fitline.past.horizon import Horizon
from fitline.past.lags import Series, lag_names
from fitline.past.origins import Origins
from fitline.past.windows import Lookup, is_stuck, or_zero, whole_seasons
from fitline.table.part import Part
from fitline.table.passes import map_parts

BATCH_CELLS = 1 << 15  # so that a batch's many arrays stay in the cache
NO_NOISE = 1e-7  # as a share of the scale. Any less is rounding
WITHIN_ONE_SD = 0.683  # of normal errors
# Those in the target's own units keep all their digits. Other origins and the lags are float32.
_TYPES = dict.fromkeys(["level", "scale", "latest_value", "latest_season"], "f8")
_TYPES |= {"ahead": "i4", "gap": "i4", "is_complete": "?"}


class Past:
    def __init__(self, history: History, horizon: Horizon) -> None:
        self.history, self.horizon = history, horizon
        size = len(history.targets) + 1  # the last place is that of NO_CELL
        self.origins = Origins(*(np.zeros(size, _TYPES.get(key, "f4")) for key in Origins._fields))
        self.origins.level[NO_CELL] = np.nan
        # For training alone, as it looks ahead to see whether the series is getting stuck.
        self.is_moving = np.zeros(size, bool)
        self._names = lag_names(horizon)
        self.lags = {key: np.zeros(size, np.float32) for key in self._names}
        for _ in map_parts(self._fill, list(_batches(history.lengths)), "looking back"):
            pass

    def with_lags(self, part: Part, cells: np.ndarray) -> Part:
        """The part with a column for each lag."""
        return part.with_arrays({self._names[key]: own[cells] for key, own in self.lags.items()})

    @cached_property
    def trained(self) -> np.ndarray:
        """Which cells are training rows."""
        history = self.history
        is_trained = (history.steps() <= self.horizon.last_trained) & ~np.isnan(history.targets)
        return np.append(is_trained, False)

    def usual_noise(self) -> float:
        """The median noise of the training rows."""
        noise = self.origins.noise[self.trained & self.is_moving]
        noise = noise[noise > NO_NOISE]
        return float(np.median(noise)) if len(noise) else NO_NOISE

    def noise_of_new_series(self) -> float:
        """How far the training series moved while they were new, as a standard deviation."""
        cells = np.flatnonzero(self.trained & self.origins.is_new & self.is_moving)
        sizes = np.abs(self.origins.take(cells).change(self.history.targets[cells]))
        return float(np.quantile(sizes, WITHIN_ONE_SD)) if len(cells) else self.usual_noise()

    def _fill(self, series: np.ndarray) -> None:
        """Fills in the cells of these series."""
        history, lengths = self.history, self.history.lengths[series]
        ages = np.arange(lengths.max())
        is_cell = ages < lengths[:, None]
        cells = (history.starts[series, None] + ages)[is_cell]
        targets = np.full(is_cell.shape, np.nan)
        targets[is_cell] = history.targets[cells]
        steps = history.firsts[series, None] + ages
        drawn = _drawn_ahead(history.ids[series, None], steps, self.horizon)
        ahead = np.where(np.isnan(targets), (steps - history.end).clip(1), np.minimum(drawn, ages))
        origins, lags = _look_back(targets, ahead, self.horizon)
        stuck = is_stuck(np.where(steps <= self.horizon.last_trained, targets, np.nan))
        was_stuck = np.take_along_axis(stuck, ages - origins.gap, axis=1)
        self.is_moving[cells] = ((origins.scale > 0) & ~stuck & ~was_stuck)[is_cell]
        for whole, own in zip(self.origins, origins, strict=True):
            whole[cells] = own[is_cell]
        for key, whole in self.lags.items():
            whole[cells] = lags[key][is_cell]


@np.errstate(invalid="ignore", divide="ignore", over="ignore")
def _look_back(
    targets: np.ndarray, ahead: np.ndarray, horizon: Horizon
) -> tuple[Origins, dict[str, np.ndarray]]:
    """Each step's origin and lags, from the targets of `ahead` or more steps before it."""
    series = Series(targets, horizon)
    view, baseline = series.view(ahead), Baseline(series, ahead=(horizon.steps + 1) // 2)
    at, gap = Lookup(view.origins), series.steps - view.origins
    latest = at(targets)
    lags = view.lags | {"baseline": baseline.forecast(view), "gap": gap}
    shift, lags = _with_level_shift(lags, at(series.lasting_surprise()), at(baseline.calm_noise))
    same = Lookup(series.steps - whole_seasons(gap, horizon.window))(targets)
    origins = Origins(
        ahead=ahead,
        gap=gap,
        level=np.where(gap > 0, view.level + shift * or_zero(view.scale), np.nan),
        scale=or_zero(view.scale),
        floor=np.where(at(np.fmin.accumulate(targets, axis=1)) < 0, -np.inf, 0),
        noise=at(baseline.noise),
        largest_lag=np.max(np.abs([*view.lags.values()]), axis=0),
        is_complete=(gap > 0) & (view.origins >= horizon.burn_in),
        latest_value=latest,
        latest_season=np.where(np.isnan(same), latest, same) if horizon.seasons else latest,
    )
    return origins, lags


def _with_level_shift(
    lags: dict[str, np.ndarray], surprise: np.ndarray, noise: np.ndarray
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The part of a lasting surprise that noise can't explain, and the lags beside the new level.

    A model of steady series would expect a series that has halved to come back. So that part goes
    into the level, and the long mean pulls by no more than the noise.
    """
    noise = np.where(np.isnan(noise), np.inf, noise)
    shift = surprise - surprise.clip(-noise, noise)
    shifted = {key: lags[key] - shift for key in ("baseline", "latest", "few")}
    return shift, lags | shifted | {"long": lags["long"].clip(-noise, noise)}


def _drawn_ahead(ids: np.ndarray, steps: np.ndarray, horizon: Horizon) -> np.ndarray:
    """From 1 to the horizon, by a hash, so that the known rows try every distance and origin."""
    numbers = steps + horizon.clock.first_number
    hashes = scrambled(ids ^ scrambled(numbers.astype(np.uint64)))
    return (hashes % np.uint64(horizon.steps)).astype(int) + 1


def _batches(lengths: np.ndarray) -> Iterator[np.ndarray]:
    """Series of like length, from the longest."""
    waiting = np.argsort(-lengths, kind="stable")
    while len(waiting):
        batch, waiting = np.split(waiting, [max(BATCH_CELLS // lengths[waiting[0]], 1)])
        yield batch
