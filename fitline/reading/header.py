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
from fitline.cells.dates import MAYBE_DATE
from fitline.cells.marks import MISSING, spellings
from fitline.cells.numbers import PATTERNS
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
def is_value(cell: str) -> bool:
    """Whether a cell looks like a number or a date."""
    patterns = (r"-?[0-9]*\.?[0-9]+$", *PATTERNS.values(), MAYBE_DATE)
    return bool(re.search("[0-9]", cell)) and any(re.match(p, cell) for p in patterns)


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


def _locate(rows: list[Row], read: Read, source: str, expect_none: bool) -> tuple[int, bool]:
    """The row where the table starts, and whether that is a header."""
    marks = MISSING | spellings(read.missing)
    filled = [index for index, row in enumerate(rows) if any(row)]
    body = [rows[index] for index in filled[1:] or filled]
    width = usual_width(body)
    body = [row for row in body if len(row) == width]
    columns = [[cell for cell in column if cell not in marks] for column in zip(*body, strict=True)]
    numeric = [
        j
        for j, cells in enumerate(columns)
        if cells and 2 * sum(map(is_value, cells)) >= len(cells)
    ]
    used = [j for j in range(width) if any(row[j] for row in body)]

    def words(row: Row) -> int:
        return sum(row[j] not in marks and not is_value(row[j]) for j in numeric if j < len(row))

    def size(row: Row) -> int:
        return sum(map(bool, row))

    def is_title(row: Row) -> bool:
        if len(row) < used[-1] or (size(row) == 1 and len(used) > 1 and row[used[0] :][:1] != [""]):
            return not any(map(is_value, row)) or len(row) < used[-1]
        return bool(words(row)) and 2 * size(row) < len(used)

    wide = [index for index in filled if not is_title(rows[index])] or filled
    above = []
    for index in wide:
        if words(rows[index]):
            above.append(index)
        elif above or 2 * size(rows[index]) > len(used):
            break
    if read.header is False:
        return wide[0], False
    if above:
        # Of two like rows the first is the header, unless an empty line sets it apart as a title.
        def likeness(index: int) -> tuple[object, ...]:
            adjoins = any(map(any, rows[index + 1 : index + 2]))
            return len(rows[index]) <= width, size(rows[index]), adjoins

        return max(above, key=likeness), True
    first, *rest = (rows[index] for index in wide)
    if read.header or expect_none:
        return wide[0], bool(read.header)
    return wide[0], not numeric or _has_numeric_names(first, rest, numeric, source)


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
