"""Finding the header, or the first row of data, among a file's first rows."""

import re
from dataclasses import dataclass
from itertools import pairwise

from fitline.errors import FitlineError
from fitline.load.sample import Body, Row, is_value, names_found, size, usual_width
from fitline.load.source import EmptyFileError, Wanted
from fitline.names import counted, listed, unique_names
from fitline.notes import Note
from fitline.table.cells.marks import MISSING, cases
from fitline.table.params import ReadParams

HEADER_REMEDY = "and there is no header, set `read.header: false`"
SHORT_REMEDY = "add the cells that they lack, or correct `read.separator`"
FOOT_REMEDY = f"{SHORT_REMEDY}. If they lack none, set `read.totals: keep`"
_UNIT = re.compile(
    r"[(\[].*[)\]]|.{0,6}[%$€£°²³µ/].{0,5}|[kcm]?[mgsl]|[kM]Wh?|pcs|h|min|years?|days?|[A-Z]{3}|-|"
)


@dataclass(frozen=True)
class Header:
    names: list[str]
    headings: Row  # the names as they were typed, or none if there is no header
    first_data_row: int
    notes: list[Note]


def find_header(rows: list[Row], read: ReadParams, wanted: Wanted | None, source: str) -> Header:
    """`rows` hold unpadded cells; an empty line is a row too."""
    filled = [index for index, row in enumerate(rows) if any(row)]
    if not filled:
        raise EmptyFileError(f"{source} is empty.")
    body = Body([rows[index] for index in filled[1:] or filled], MISSING | cases(read.missing))
    at, present = max(filled, key=lambda index: names_found(rows[index], wanted)), True
    if read.header is False or not names_found(rows[at], wanted):
        at, present = _locate(rows, filled, body, read, source, bool(wanted and wanted.positions))
    start, notes = at + present, []
    if titles := list(filter(any, rows[:at])):
        what = f"{counted(len(titles), 'line')} above the data in {source}, as a title"
        remedy = SHORT_REMEDY if all(map(body.is_short, titles)) else HEADER_REMEDY
        notes.append(Note.skipped(what, remedy))
    if present and start + 1 < len(rows) and _holds_units(rows[start], body):
        start += 1
        what = f"the cells below the header in {source}, as units"
        notes.append(Note.skipped(what, "add those that mean missing to `read.missing`"))
    if not present:
        return Header(by_position(usual_width(rows[at:]), wanted, source), [], at, notes)
    cells = list(rows[at])
    while not cells[-1] and not any(any(row[len(cells) - 1 :]) for row in rows[start:]):
        cells.pop()
    return Header(unique_names(cells), cells, start, notes)


def _locate(
    rows: list[Row], filled: list[int], body: Body, read: ReadParams, source: str, expect_none: bool
) -> tuple[int, bool]:
    """The row where the table starts, and whether that is a header."""
    is_title = body.is_short if expect_none or read.header is False else body.is_title
    table = [index for index in filled if not is_title(rows[index])] or filled
    if read.header is not False and (headers := _possible_headers(rows, table, body)):
        # Titles come before the header, so of two like rows the later one wins.
        at = max(headers, key=lambda at: (len(rows[at]) <= body.width, size(rows[at]), at))
        if read.header is None and body.may_be_mistyped_data(rows[at]):
            raise _names_or_data(rows[at], source)
        return at, True
    if read.header is not None or expect_none:
        return table[0], bool(read.header)
    first, *rest = (rows[index] for index in table)
    return table[0], not body.types or _has_numeric_names(first, rest, list(body.types), source)


def _possible_headers(rows: list[Row], table: list[int], body: Body) -> list[int]:
    """The first row if it has words above values. A later one must be nothing like data."""
    found: list[int] = []
    like_data = 0
    for index in table:
        row = rows[index]
        repeats = any(row == rows[earlier] for earlier in found)
        set_apart = not any(rows[index - 1])
        if index == table[0]:
            is_possible = bool(body.words_above_values(row))
        else:
            is_units = bool(found) and _holds_units(row, body)
            is_possible = body.is_all_names(row, set_apart) and not repeats and not is_units
        if is_possible:
            found.append(index)
        like_data = 0 if is_possible or set_apart else like_data + 1
        if like_data == 3:
            break
    return found


def _holds_units(row: Row, body: Body) -> bool:
    above_values = [row[j] for j in body.types if j < len(row)]
    return (
        len(above_values) > 1
        and bool(body.words_above_values(row))
        and not any(map(is_value, row))
        and all(map(_UNIT.fullmatch, above_values))
    )


def _has_numeric_names(first: Row, rest: list[Row], numeric: list[int], source: str) -> bool:
    """Names can be numbers too, such as 0, 1, 2 or 2010, 2020, but unlike those below them."""
    named = [j for j in numeric if j < len(first) and first[j]]
    labels = [first[j] for j in named]
    below = [row[j] for row in rest for j in named if j < len(row) and is_value(row[j])]
    if not below or not all(map(str.isdecimal, labels)):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(labels)}
    fractions_below = 2 * sum(not cell.lstrip("-").isdecimal() for cell in below) > len(below)
    if all(re.fullmatch(r"(19|20)\d\d", label) for label in labels):
        alike = sum(bool(re.fullmatch(r"[12]\d{3}", cell)) for cell in below)
        is_sure = len(steps) == 1 and 0 not in steps and 2 * alike < len(below)
        is_possible = not alike
    else:
        counts_up = steps == {1} and labels[0] in ("0", "1")
        is_sure = counts_up and fractions_below and (labels[0] == "0" or len(labels) > 2)
        is_possible = counts_up and len(labels) > 2
    if is_possible and not is_sure:
        raise _names_or_data(first, source)
    return is_sure


def _names_or_data(row: Row, source: str) -> FitlineError:
    return FitlineError(
        f"{source}: the first row ({listed(row)}) could be names or data. "
        "Set `read.header` to true or false."
    )


def by_position(width: int, wanted: Wanted | None, source: str) -> list[str]:
    if not wanted or not wanted.positions:
        return unique_names([""] * width)
    names = unique_names([""] * wanted.positions)
    if width == wanted.positions - 1:
        return [name for name in names if name != wanted.target]
    if width != wanted.positions:
        raise FitlineError(
            f"{source} has no header and {counted(width, 'column')}. "
            f"The model expects {wanted.positions}, or {wanted.positions - 1} without the target."
        )
    return names
