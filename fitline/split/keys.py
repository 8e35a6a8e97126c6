"""Rows are split by sorting them on a key, and cutting."""

import numpy as np

from fitline.split.rule import Key, Rule

GROUP_BITS = 20  # groups are counted in a fixed array; two that collide just stay together


def keys_by_position(rule: Rule, start: int, count: int) -> np.ndarray:
    """For a split with no `split_by`; column_keys.py has the others."""
    if rule.method == "ordered":
        return np.zeros(count, np.uint64)  # all tie, so position decides
    # NumPy keeps this stream stable across versions, and a row's key depends on its position
    # alone: rows that are appended only nudge the cuts.
    return np.random.PCG64(rule.seed).advance(start).random_raw(count)


def labels(keys: np.ndarray, positions: np.ndarray, cuts: list[Key]) -> np.ndarray:
    """How many of the cuts each row has reached."""
    reached = np.zeros(len(keys), np.uint8)
    for key, position in cuts:
        reached += (
            (keys > key) | ((keys == key) & (positions >= position)) if position else keys >= key
        )
    return reached


def scrambled(words: np.ndarray) -> np.ndarray:
    """SplitMix64's finaliser: a fixed hash that no library update can change."""
    words = (words ^ words >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ words >> 27) * np.uint64(0x94D049BB133111EB)
    return words ^ words >> 31
