"""Rows are split by sorting them on a key, and cutting."""

from collections.abc import Sequence

import numpy as np

from fitline.algebra.hashing import scrambled

FOLDS = 5
TEST = FOLDS  # the label after those of the folds
GROUP_BITS = 20  # groups are counted in a fixed array; two that collide just stay together
_SIGN_BIT = np.uint64(1 << 63)


def labels(keys: np.ndarray, cuts: Sequence[int]) -> np.ndarray:
    """How many of the cuts each row has reached."""
    reached = np.zeros(len(keys), np.uint8)
    for cut in cuts:
        reached += keys >= np.uint64(cut)
    return reached


def sortable(values: np.ndarray) -> np.ndarray:
    """Keys that sort as these floats do."""
    bits = (values + 0.0).view(np.uint64)  # -0 becomes 0
    return np.where(values < 0, ~bits, bits | _SIGN_BIT)


def ranks(positions: np.ndarray, seed: int = 0) -> np.ndarray:
    """A fixed shuffle of the rows."""
    return scrambled(positions + np.uint64(1 + (seed % 2**32 << 32)))


def sampled(ranks: np.ndarray, wanted: int, rows: int) -> np.ndarray:
    """About `wanted` of so many rows, or all. Each part can tell by itself which are its own."""
    return ranks <= np.uint64(min(2**64 * wanted // max(rows, 1), 2**64 - 1))
