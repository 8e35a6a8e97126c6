"""Sums for each unit, such as a customer, whose rows may lie in any part."""

import numpy as np


class UnitTotals:
    def __init__(self) -> None:
        self.sums = np.zeros((0, 0))  # a row for each unit, in the order that they came
        self._ids, self._places = np.zeros(0, np.uint64), np.zeros(0, int)

    def add(self, ids: np.ndarray, sums: np.ndarray) -> None:
        """`ids` are distinct and sorted."""
        at = np.searchsorted(self._ids, ids)
        is_new = at == np.searchsorted(self._ids, ids, "right")
        places = np.arange(len(self._ids), len(self._ids) + is_new.sum())
        self._ids = np.insert(self._ids, at[is_new], ids[is_new])
        self._places = np.insert(self._places, at[is_new], places)
        self.sums.resize((len(self._ids), sums.shape[1]), refcheck=False)  # without a second copy
        self.sums[self._places[np.searchsorted(self._ids, ids)]] += sums

    def by_id(self) -> tuple[np.ndarray, np.ndarray]:
        return self._ids, self.sums[self._places]
