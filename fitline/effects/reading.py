"""A column as a model reads it: as numbers, or as places among the levels that it knows."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
lazy import polars as pl

from fitline.errors import FitlineError
from fitline.table.cells.levels import distinct_keys, level_keys
from fitline.table.cells.marks import without_marks
from fitline.table.cells.messages import bad_cell
from fitline.table.cells.numbers import without_unit
from fitline.table.cells.values import floats, is_plain, parse, values_of
from fitline.table.part import Cell, Part
from fitline.table.summary import DATES, Meaning

UNKNOWN = -1
# What pandas reads as missing, and so saves as a blank.
_LOST_BY_PANDAS = {"", "na", "n/a", "nan", "-nan", "null", "none", "<na>", "#na", "#n/a"}
_LOST_BY_PANDAS |= {"#n/a n/a", "1.#ind", "-1.#ind", "1.#qnan", "-1.#qnan"}
_EXACT_IN_A_FLOAT = 1e15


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


def number_values(part: Part, name: str, meaning: Meaning) -> tuple[np.ndarray, bool]:
    """The values, and whether any is missing. NaN never stands for a cell that can't be read."""
    if is_plain(part, name, meaning):
        return values_of(part, name, meaning), False
    cells = part.cells(name)
    values = floats(cells, meaning)
    are_times, wants_times = cells.dtype == pl.Datetime, meaning.spelling in DATES
    is_of_its_type = cells.dtype == pl.String or are_times == wants_times
    if is_of_its_type and np.isfinite(values).all():
        return values, False
    if cells.dtype == pl.String:
        suspects = np.flatnonzero(np.isnan(values))
        # A mark may include the unit, as `999 kg` does, or come before it, as in `NA kg`.
        unread = without_marks(cells.gather(suspects), meaning.missing)
        is_filled = without_marks(without_unit(unread, meaning.unit), meaning.missing).is_not_null()
        bad = suspects[(is_filled & parse(unread, meaning).is_null()).to_numpy()]
    elif is_of_its_type:
        bad = np.flatnonzero(np.isinf(values))
    else:
        bad = np.flatnonzero(~np.isnan(values))
    if len(bad):
        cell = Cell(part.where(bad[0]), str(cells[int(bad[0])]))
        raise FitlineError(bad_cell(name, cell, meaning))
    return values, bool(len(values))
