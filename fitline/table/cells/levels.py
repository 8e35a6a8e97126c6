"""A column as the levels of a category, and matching those of new rows to them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from fitline.table.cells.marks import FLAGS, without_marks
from fitline.table.cells.values import as_text, floats, parse, wall_times
from fitline.table.late import pl
from fitline.table.summary import Meaning

UNKNOWN = -1
# What pandas reads as missing, and so saves as a blank.
_LOST_BY_PANDAS = {"", "na", "n/a", "nan", "-nan", "null", "none", "<na>", "#na", "#n/a"}
_LOST_BY_PANDAS |= {"#n/a n/a", "1.#ind", "-1.#ind", "1.#qnan", "-1.#qnan"}
_EXACT_IN_A_FLOAT = 1e15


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


def level_codes(cells: pl.Series, known: Sequence[str], meaning: Meaning) -> np.ndarray:
    """Each cell's place among the known levels, or UNKNOWN.

    A table that has been through pandas or Polars has lost `NA` and the zeros of `007`. So a cell
    that matches no level may still match the only one that would have ended up the same.
    """
    keys, places = distinct_keys(cells, meaning)
    listed = level_keys(pl.Series(known, dtype=pl.String), meaning)
    exact = {key: code for code, key in enumerate(listed)}
    codes = [exact.get(key, UNKNOWN) for key in keys]
    if UNKNOWN in codes:
        worn = _worn(listed)
        uses = Counter(worn)
        only = {form: code for code, form in enumerate(worn) if uses[form] == 1}
        codes = [
            only.get(form, UNKNOWN) if code == UNKNOWN else code
            for code, form in zip(codes, _worn(keys), strict=True)
        ]
    return np.array(codes, np.intp)[places]


def _worn(keys: pl.Series) -> list[str | float]:
    """What is left of each key once letter case is gone, and a reader has typed its column."""
    forms: list[str | float] = []
    keys = level_keys(keys, Meaning("text"))
    for key, number in zip(keys, keys.cast(pl.Float64, strict=False), strict=True):
        if key in _LOST_BY_PANDAS:
            forms.append("")
        else:
            forms.append(number if number is not None and abs(number) < _EXACT_IN_A_FLOAT else key)
    return forms
