"""The lags of every cell of a history, for the rows of a table to look up."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from fitline.algebra.hashing import scrambled
from fitline.past.history import NO_CELL, History
from fitline.past.horizon import Horizon
from fitline.past.lags import lag_names
from fitline.past.looking_back import look_back
from fitline.past.origins import Origins
from fitline.past.windows import Runs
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
    def is_trained(self) -> np.ndarray:
        """Which cells are training rows."""
        history = self.history
        is_trained = (history.steps() <= self.horizon.last_trained) & ~np.isnan(history.targets)
        return np.append(is_trained, False)

    @cached_property
    def is_fitted(self) -> np.ndarray:
        """Which training cells have a long enough past."""
        return self.is_trained & self.origins.is_complete

    def usual_noise(self) -> float:
        """The median noise of the training rows."""
        noise = self.origins.noise[self.is_trained & self.is_moving]
        noise = noise[noise > NO_NOISE]
        return float(np.median(noise)) if len(noise) else NO_NOISE

    def noise_of_new_series(self) -> float:
        """How far the training series moved while they were new, as a standard deviation."""
        cells = np.flatnonzero(self.is_trained & self.origins.is_new & self.is_moving)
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
        origins, lags = look_back(targets, ahead, self.horizon)
        stuck = Runs(np.where(steps <= self.horizon.last_trained, targets, np.nan)).are_stuck()
        was_stuck = np.take_along_axis(stuck, ages - origins.gap, axis=1)
        self.is_moving[cells] = ((origins.scale > 0) & ~stuck & ~was_stuck)[is_cell]
        for whole, own in zip(self.origins, origins, strict=True):
            whole[cells] = own[is_cell]
        for key, whole in self.lags.items():
            whole[cells] = lags[key][is_cell]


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
