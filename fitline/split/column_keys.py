"""Sort keys that come from the `split_by` column."""

import zlib

import numpy as np

from fitline.errors import FitlineError
from fitline.split.keys import GROUP_BITS, scrambled
from fitline.split.rule import Rule
from fitline.table.cells.values import factorise, floats, level_keys, levels
from fitline.table.part import Batch
from fitline.table.summary import Column

_SIGN_BIT = np.uint64(1 << 63)


def keys_by_column(rule: Rule, column: Column, batch: Batch) -> np.ndarray:
    return {"group": _by_group, "ordered": _by_order}[rule.method](rule, column, batch)


def _by_group(rule: Rule, column: Column, batch: Batch) -> np.ndarray:
    distinct, places = factorise(batch.cells(column.name))
    reading = column.level_reading
    names = level_keys(levels(distinct, reading, rule.missing), reading).to_list()
    hashes = np.array([zlib.crc32(name.encode()) for name in names], np.uint64)
    keys = scrambled(hashes ^ np.random.PCG64(rule.seed).random_raw(1)) >> 64 - GROUP_BITS
    return keys[places]


def _by_order(rule: Rule, column: Column, batch: Batch) -> np.ndarray:
    values = floats(batch.cells(column.name), column.reading, rule.missing) + 0.0  # -0 becomes 0
    if np.isnan(values).any():
        raise FitlineError(
            f'{batch.where(int(np.isnan(values).argmax()))}: column "{column.name}" has no value, '
            "so `split: ordered` cannot place the row."
        )
    bits = values.view(np.uint64)
    return np.where(values < 0, ~bits, bits | _SIGN_BIT)  # sorts as the floats do
