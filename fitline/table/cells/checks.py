"""The values of a column that a model uses as a number, or the reason why there are none."""

import numpy as np
from msgspec import structs

from fitline.errors import FitlineError
from fitline.table.cells.marks import without_marks
from fitline.table.cells.numbers import without_unit
from fitline.table.cells.values import floats, is_plain, parse, values_of
from fitline.table.late import pl
from fitline.table.part import Cell, Part
from fitline.table.summary import DATES, DURATIONS, NUMBERS, Meaning, kin

_NOUNS = dict.fromkeys(NUMBERS, "a number") | dict.fromkeys(DATES, "a date")
_NOUNS |= dict.fromkeys(DURATIONS, "a duration") | {"time": "a time of day", "flag": "yes or no"}
_SPELT = {
    "point": " with a decimal point (see `read.decimal`)",
    "comma": " with a decimal comma (see `read.decimal`)",
    "date": " in a known order (see `read.dates`)",
    "day-first": " in day-first order (see `read.dates`)",
    "month-first": " in month-first order (see `read.dates`)",
    "duration": " with seconds",
    "hours": " without seconds",
}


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
        unread = cells.gather(suspects)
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


def bad_cell(name: str, cell: Cell, meaning: Meaning, heads_the_column: bool = False) -> str:
    text, spelling = pl.Series([cell.text]), meaning.spelling
    others = [structs.replace(meaning, spelling=s) for s in kin(spelling) if s != spelling]
    noun = _NOUNS[spelling]
    if any(parse(text, other).count() for other in others):
        noun += _SPELT[spelling]
    elif meaning.unit:
        noun += f" in {meaning.unit}"
    advice = (
        "Mend the cell, or train with the column in `categorical` or `drop`. "
        "Only if it means that there is no value, add it to `read.missing`."
    )
    if heads_the_column:  # any param would make data of a line of codes or units
        advice = "If that line describes the columns, delete it. If not, mend or empty the cell."
    return f'{cell.where}: column "{name}" has "{cell.text[:80]}", which is not {noun}. {advice}'
