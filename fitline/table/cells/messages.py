"""The message on a cell that isn't of its column's type."""

from msgspec import structs
lazy import polars as pl

from fitline.table.cells.values import parse
from fitline.table.part import Cell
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


def bad_cell(name: str, cell: Cell, meaning: Meaning, is_row_label: bool = False) -> str:
    text, spelling = pl.Series([cell.text]), meaning.spelling
    others = [structs.replace(meaning, spelling=s) for s in kin(spelling) if s != spelling]
    noun = _NOUNS[spelling]
    if any(parse(text, other).count() for other in others):
        noun += _SPELT[spelling]
    elif meaning.unit:
        noun += f" in {meaning.unit}"
    advice = (
        "Mend the cell or, if the column is a feature, train with it in `categorical` or `drop`. "
        "Only if it means that there is no value, add it to `read.missing`."
    )
    if is_row_label:  # any param would make data of a line of codes or units
        advice = "If that line describes the columns, delete it. If not, mend or empty the cell."
    return f'{cell.where}: column "{name}" has "{cell.text[:80]}", which is not {noun}. {advice}'
