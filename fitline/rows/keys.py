"""The order in which each way of splitting puts the rows. A new way needs a key here."""

import zlib

import numpy as np

from fitline.base.errors import FitlineError
from fitline.cells.batch import Batch
from fitline.cells.values import factorise, floats, level_keys, levels
from fitline.records.split import Key, Rule

GROUP_BITS = 20  # groups are counted in a fixed array; two that collide just stay together
_SIGN_BIT = np.uint64(1 << 63)


def sort_keys(rule: Rule, batch: Batch | None, start: int, count: int) -> np.ndarray:
    """A 64-bit key for each of the `count` rows from position `start`."""
    if rule.method == "random":
        # NumPy keeps this stream stable across versions, and a row's key depends on its position
        # alone: rows that are appended only nudge the cuts.
        return np.random.PCG64(rule.seed).advance(start).random_raw(count)
    if rule.by is None or batch is None:
        return np.zeros(count, np.uint64)  # all tie, so position decides
    cells = batch.cells(rule.by.name)
    if rule.method == "group":
        distinct, places = factorise(cells)
        reading = rule.by.level_reading
        names = level_keys(levels(distinct, reading, rule.missing), reading).to_list()
        hashes = np.array([zlib.crc32(name.encode()) for name in names], np.uint64)
        return (scrambled(hashes ^ np.random.PCG64(rule.seed).random_raw(1)) >> 64 - GROUP_BITS)[
            places
        ]
    values = floats(cells, rule.by.reading, rule.missing) + 0.0  # -0 becomes 0
    if np.isnan(values).any():
        raise FitlineError(
            f'{batch.where(int(np.isnan(values).argmax()))}: column "{rule.by.name}" has no value, '
            "so `split: ordered` cannot place the row."
        )
    bits = values.view(np.uint64)
    return np.where(values < 0, ~bits, bits | _SIGN_BIT)  # sorts as the floats do


def labels(keys: np.ndarray, positions: np.ndarray, cuts: list[Key]) -> np.ndarray:
    """How many of the cuts each row has reached."""
    reached = np.zeros(len(keys), np.uint8)
    for key, position in cuts:
        reached += (keys > key) | ((keys == key) & (positions >= position))
    return reached


def scrambled(words: np.ndarray) -> np.ndarray:
    """SplitMix64's finaliser: a fixed hash that no library update can change."""
    words = (words ^ words >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ words >> 27) * np.uint64(0x94D049BB133111EB)
    return words ^ words >> 31
