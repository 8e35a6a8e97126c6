"""A forecast's rows as they are fitted: with lags, and with the target's change as their target.

To `normalise` and `train` they are an ordinary table with weights.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import override

import numpy as np

from fitline.past.horizon import Horizon
from fitline.past.lags import lag_names
from fitline.past.origins import Origins
from fitline.past.past import Past
from fitline.past.weights import fit_weights
from fitline.split.dataset import Dataset, Place, Rows
from fitline.split.forecast import history_of
from fitline.table.part import Part


class ChangeRows(Rows):
    is_weighted = True

    def __init__(self, changes: Changes, read: Callable[[Place], Rows], place: Place) -> None:
        self.given = read(place)  # the rows as the table has them
        self._changes = changes
        self.split, self.place = self.given.split, place

    @cached_property
    def cells(self) -> np.ndarray:
        past = self._changes.past
        return past.history.cells_of(self.given.part, past.horizon)

    @cached_property
    def origins(self) -> Origins:
        return self._changes.past.origins.take(self.cells)

    @property
    def is_moving(self) -> np.ndarray:
        return self._changes.past.is_moving[self.cells]

    @cached_property
    @override
    def part(self) -> Part:
        return self._changes.past.with_lags(self.given.part, self.cells)

    @cached_property
    @override
    def target(self) -> np.ndarray:
        return self.origins.change(self.given.target)

    @cached_property
    @override
    def labels(self) -> np.ndarray:
        return self.given.labels

    @override
    def is_training(self) -> np.ndarray:
        return self.given.is_training() & self.origins.is_complete

    @override
    def weights_of(self, chosen: np.ndarray) -> np.ndarray:
        return self._changes.weights[self.cells[chosen]]


@dataclass(frozen=True)
class Changes(Dataset):
    past: Past
    weights: np.ndarray  # of the history's cells

    @override
    def _reader(self, columns: Sequence[str]) -> Callable[[Place], Rows]:
        lags = lag_names(self.past.horizon).values()
        return partial(ChangeRows, self, super()._reader([c for c in columns if c not in lags]))


def to_fit(dataset: Dataset) -> Dataset:
    """The rows as a model is fitted to them, which differ from the table's only in a forecast."""
    if not dataset.split.horizon:
        return dataset
    past = past_of(dataset, dataset.split.horizon)
    return Changes(dataset.table, dataset.split, past, fit_weights(past))


def past_of(dataset: Dataset, horizon: Horizon) -> Past:
    key = repr(horizon), repr(dataset.split)
    return dataset.table.store.remembered(key, lambda: Past(history_of(dataset, horizon), horizon))
