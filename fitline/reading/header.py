"""Finding the header, or the first row of data, among a file's first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from fitline.base.errors import FitlineError
from fitline.base.names import counted, key, listed
from fitline.base.params import Read
from fitline.cells.dates import is_date_or_time
from fitline.cells.marks import MISSING, spellings
from fitline.cells.numbers import is_number
from fitline.reading.source import Wanted

SAMPLE_ROWS = 100
Row = list[str]


@dataclass(frozen=True)
class Header:
    names: list[str]
    unnamed: set[str]
    present: bool
    first_data_row: int
    notes: list[str]


@lru_cache(1 << 16)
def value_type(cell: str) -> str | None:
    """None for a word."""
    if not re.search("[0-9]", cell):
        return None
    return "number" if is_number(cell) else "date" if is_date_or_time(cell) else None


def is_value(cell: str) -> bool:
    return value_type(cell) is not None


def usual_width(rows: Sequence[Row]) -> int:
    """Counted from the end, so that a tie goes to the data and not to a title."""
    return Counter(len(row) for row in reversed(rows) if any(row)).most_common(1)[0][0]


def names_found(row: Row, wanted: Wanted | None) -> int:
    return len({key(name) for name in wanted.names} & set(map(key, row))) if wanted else 0


def find_header(rows: list[Row], read: Read, wanted: Wanted | None, source: str) -> Header:
    """`rows` hold unpadded cells; an empty line is a row too."""
    if not any(map(any, rows)):
        raise FitlineError(f"{source} is empty.")
    at = max(range(len(rows)), key=lambda index: names_found(rows[index], wanted))
    present = True
    if not names_found(rows[at], wanted):
        at, present = _locate(rows, read, source, bool(wanted and wanted.positions))
    titles = sum(map(any, rows[:at]))
    notes = [f"Skipped {counted(titles, 'line')} above the table in {source}."] if titles else []
    if not present:
        return Header(_by_position(usual_width(rows[at:]), wanted, source), set(), False, at, notes)
    cells = list(rows[at])
    while not cells[-1] and not any(any(row[len(cells) - 1 :]) for row in rows[at + 1 :]):
        cells.pop()
    names = unique_names(cells)
    unnamed = {name for name, cell in zip(names, cells, strict=True) if not cell}
    return Header(names, unnamed, True, at + 1, notes)


class _Body:
    """What the rows of data look like, to tell a title or a header from them."""

    def __init__(self, rows: list[Row], marks: set[str]) -> None:
        self._marks = marks
        self.width = usual_width(rows)
        columns = list(zip(*(row for row in rows if len(row) == self.width), strict=True))
        self.used = [j for j, cells in enumerate(columns) if any(cells)]
        self.types: dict[int, str] = {}  # of the columns of numbers or dates
        for j, cells in enumerate(columns):
            found = Counter(value_type(cell) for cell in cells if cell not in marks)
            for kind in ("date", "number"):
                if found[kind] and 2 * found[kind] >= found.total():
                    self.types[j] = kind

    def has_words_above_values(self, row: Row) -> bool:
        cells = ((row[j], kind) for j, kind in self.types.items() if j < len(row))
        return any(cell not in self._marks and value_type(cell) != kind for cell, kind in cells)

    def is_title(self, row: Row) -> bool:
        if len(row) < self.used[-1] or len(row) == 1 < len(self.used):
            return True
        if _size(row) == 1 < len(self.used) and row[self.used[0]]:  # padded with separators
            return not is_value(row[self.used[0]])
        return self.has_words_above_values(row) and 2 * _size(row) < len(self.used)


def _size(row: Row) -> int:
    return sum(map(bool, row))


def _locate(rows: list[Row], read: Read, source: str, expect_none: bool) -> tuple[int, bool]:
    """The row where the table starts, and whether that is a header."""
    filled = [index for index, row in enumerate(rows) if any(row)]
    body = _Body([rows[index] for index in filled[1:] or filled], MISSING | spellings(read.missing))
    table = [index for index in filled if not body.is_title(rows[index])] or filled
    if read.header is False:
        return table[0], False
    headers = []
    for index in table:
        if body.has_words_above_values(rows[index]):
            headers.append(index)
        elif headers or 2 * _size(rows[index]) > len(body.used):
            break

    def likeness(index: int) -> tuple[bool, int, bool]:
        """Of two like rows the first wins, unless an empty line sets it apart as a title."""
        return len(rows[index]) <= body.width, _size(rows[index]), index + 1 in filled

    if headers:
        return max(headers, key=likeness), True
    if read.header or expect_none:
        return table[0], bool(read.header)
    first, *rest = (rows[index] for index in table)
    return table[0], not body.types or _has_numeric_names(first, rest, list(body.types), source)


def _has_numeric_names(first: Row, rest: list[Row], numeric: list[int], source: str) -> bool:
    """Names such as 0, 1, 2 or 2019, 2020 are numbers too, but they count up."""
    labels = [first[j] for j in numeric if j < len(first) and first[j]]
    if len(labels) < 2 or not all(map(str.isdecimal, labels)):
        return False
    if any(int(after) - int(before) != 1 for before, after in pairwise(labels)):
        return False
    below = [cell for row in rest for cell in row if is_value(cell)]
    if _is_year(labels[0]):
        return 2 * sum(map(_is_year, below)) < len(below)
    if labels[0] not in ("0", "1") or len(labels) < 3:
        return False
    if 2 * sum(not cell.lstrip("-").isdecimal() for cell in below) > len(below):
        return True
    raise FitlineError(
        f"{source}: the first row ({listed(first, 5)}) could be names or data. "
        "Set `read.header` to true or false."
    )


def _is_year(cell: str) -> bool:
    return bool(re.fullmatch(r"(19|20)[0-9]{2}", cell))


def _by_position(width: int, wanted: Wanted | None, source: str) -> list[str]:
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


def unique_names(cells: Sequence[str]) -> list[str]:
    """A blank name becomes x1, x2, … by position; a repeated `a` becomes a_2, a_3, …"""
    typed = [re.sub(r"\s*[\r\n]\s*", " ", cell.strip()) for cell in cells]
    reserved = set(typed)
    names: dict[str, None] = {}
    for position, cell in enumerate(typed, 1):
        name = stem = cell or f"x{position}"
        copy = 1
        while name in names or (name != cell and name in reserved):
            copy += 1
            name = f"{stem}_{copy}"
        names[name] = None
    return list(names)
