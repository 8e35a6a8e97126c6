"""A target with two values, which is read as 0 and 1."""

import numpy as np
from msgspec import Struct
lazy import polars as pl

from fitline.table.cells.levels import distinct_keys, level_keys
from fitline.table.cells.values import values_of
from fitline.table.part import Part
from fitline.table.summary import NUMBERS, Meaning


class Labels(Struct, frozen=True):
    """The two values, as they are shown."""

    negative: str
    positive: str


def target_values(part: Part, name: str, meaning: Meaning, labels: Labels | None) -> np.ndarray:
    """The target as numbers, with NaN for a cell that is missing or is neither label."""
    if labels is None:
        return values_of(part, name, meaning)
    if meaning.spelling in NUMBERS:
        values = values_of(part, name, meaning)
        is_positive = values == float(labels.positive)
        outcomes = is_positive.astype(float)
        outcomes[~is_positive & (values != float(labels.negative))] = np.nan
        return outcomes
    keys, places = distinct_keys(part.cells(name), meaning)
    negative, positive = level_keys(pl.Series([labels.negative, labels.positive]), meaning)
    by_key = {negative: 0.0, positive: 1.0}
    return np.array([by_key.get(key, np.nan) for key in keys])[places]
