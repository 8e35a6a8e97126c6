"""Sums for each unit, such as a customer, whose rows may lie in any part."""

import numpy as np


class UnitTotals:
    def __init__(self, width: int, most: int) -> None:
        self._sums = np.zeros((most, width))  # takes memory only as it is written
        self._ids, self._places = np.zeros(0, np.uint64), np.zeros(0, int)

    def add(self, ids: np.ndarray, sums: np.ndarray) -> None:
        """`ids` are distinct and sorted. Past the most units, raises OverflowError."""
        at = np.searchsorted(self._ids, ids)
        is_new = at == np.searchsorted(self._ids, ids, "right")
        places = np.arange(len(self._ids), len(self._ids) + is_new.sum())
        if len(self._ids) + len(places) > len(self._sums):
            raise OverflowError
        self._ids = np.insert(self._ids, at[is_new], ids[is_new])
        self._places = np.insert(self._places, at[is_new], places)
        self._sums[self._places[np.searchsorted(self._ids, ids)]] += sums

    @property
    def sums(self) -> np.ndarray:
        return self._sums[: len(self._ids)]

    def by_id(self) -> tuple[np.ndarray, np.ndarray]:
        return self._ids, self._sums[self._places]
