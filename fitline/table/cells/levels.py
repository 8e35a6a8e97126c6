"""A column as the levels of a category."""

import numpy as np
lazy import polars as pl

from fitline.table.cells.marks import FLAGS, without_marks
from fitline.table.cells.values import as_text, floats, parse, wall_times
from fitline.table.summary import Meaning


def levels(cells: pl.Series, meaning: Meaning) -> pl.Series:
    """Each cell's level as it is shown, with "" for a missing value."""
    values = cells if meaning.spelling == "flag" else parse(cells, meaning)
    is_typed = values.dtype != pl.String
    numbers = floats(values, meaning) if is_typed else np.zeros(len(values))
    shown = as_text(wall_times(numbers, meaning.zone) if values.dtype == pl.Datetime else values)
    shown = shown.str.strip_chars()
    if values.dtype != cells.dtype:  # in new data, a word among numbers is a level too
        shown = shown.fill_null(without_marks(cells, meaning.missing))
    absent = shown.str.to_lowercase().is_in([word.strip().lower() for word in meaning.missing])
    absent |= values.is_not_null() & pl.Series(np.isnan(numbers))
    return shown.set(absent.fill_null(True), None).fill_null("")


def level_keys(shown: pl.Series, meaning: Meaning) -> pl.Series:
    """Equal for spellings of one level."""
    if meaning.exact:
        return shown
    is_ascii = shown.str.len_bytes().equals(shown.str.len_chars())  # and so normalised already
    keys = shown if is_ascii else shown.str.normalize("NFKC")
    keys = keys.str.to_lowercase().str.replace_all(r"\s+", " ")
    if meaning.spelling == "flag":
        return keys.replace({word: str(value) for word, value in FLAGS.items()})
    return keys


def factorise(cells: pl.Series) -> tuple[pl.Series, np.ndarray]:
    """The distinct cells, and each row's place among them."""
    distinct = cells.unique(maintain_order=True)
    if distinct.is_empty():
        return distinct, np.zeros(0, int)
    places = cells.replace_strict(distinct, pl.int_range(len(distinct), eager=True))
    return distinct, places.to_numpy()


def distinct_keys(cells: pl.Series, meaning: Meaning) -> tuple[pl.Series, np.ndarray]:
    """The key of each distinct cell, and each row's place among them."""
    distinct, places = factorise(cells)
    return level_keys(levels(distinct, meaning), meaning), places


def level_ids(cells: pl.Series, meaning: Meaning) -> np.ndarray:
    """A number for each row's level, which is the same in every part."""
    keys, places = distinct_keys(cells, meaning)
    return keys.hash().to_numpy()[places]
