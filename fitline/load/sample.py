"""A file's first rows, from which its separator and its header are worked out."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from fitline.load.source import Wanted
from fitline.names import key
from fitline.table.cells.dates import is_date_or_time
from fitline.table.cells.durations import is_duration
from fitline.table.cells.numbers import is_number

SAMPLE_ROWS = 100
LONGEST_VALUE = 64  # characters
Row = list[str]


@lru_cache(1 << 16)
def value_type(cell: str) -> str | None:
    """None for a word."""
    if len(cell) > LONGEST_VALUE or not re.search("[0-9]", cell):
        return None
    if is_number(cell):
        return "number"
    return "date" if is_date_or_time(cell) or is_duration(cell) else None


def is_value(cell: str) -> bool:
    return value_type(cell) is not None


def size(row: Row) -> int:
    return sum(map(bool, row))


def usual_width(rows: Sequence[Row]) -> int:
    """Counted from the end, so that a tie goes to the data and not to a title."""
    widths = Counter(len(row) for row in reversed(rows) if any(row))
    return max(widths, key=widths.__getitem__, default=0)


def names_found(row: Row, wanted: Wanted | None) -> int:
    return len({key(name) for name in wanted.names} & set(map(key, row))) if wanted else 0


class Body:
    """What the rows of data look like, to tell a title or a header from them."""

    def __init__(self, rows: list[Row], marks: set[str]) -> None:
        self._marks = marks
        self.width = usual_width(rows)
        self._columns = list(zip(*(row for row in rows if len(row) == self.width), strict=True))
        self._used = [j for j, cells in enumerate(self._columns) if any(cells)]
        self.types: dict[int, str] = {}  # of the columns of numbers or dates
        for j, cells in enumerate(self._columns):
            found = Counter(value_type(cell) for cell in cells if cell not in marks)
            for kind in ("date", "number"):
                if found[kind] and 2 * found[kind] >= found.total():
                    self.types[j] = kind

    def words_above_values(self, row: Row) -> list[str]:
        cells = ((row[j], kind) for j, kind in self.types.items() if j < len(row))
        return [c for c, kind in cells if c not in self._marks and value_type(c) != kind]

    def is_all_names(self, row: Row, set_apart: bool) -> bool:
        """More than a row of data with a stray word in it could show."""
        words = set(self.words_above_values(row))
        enough = len(words) > 1 or (set_apart and len(words) == len(self.types))
        return enough and 2 * len(words) > len(self.types) and not self._has_level(row)

    def may_be_mistyped_data(self, row: Row) -> bool:
        """Mostly values, with a level that recurs below or a word like 8O or <1."""
        words = self.words_above_values(row)
        like_numbers = all(re.fullmatch(r"\W?[0-9][0-9.,]*[^0-9]?[0-9]*", word) for word in words)
        return 0 < len(words) <= sum(map(is_value, row)) and (like_numbers or self._has_level(row))

    def _has_level(self, row: Row) -> bool:
        texts = (j for j in self._used if j not in self.types and j < len(row) and row[j])
        return any(self._columns[j].count(row[j]) > 1 for j in texts)

    def is_short(self, row: Row) -> bool:
        return len(row) < self._used[-1] or len(row) == 1 < len(self._used)

    def is_title(self, row: Row) -> bool:
        if self.is_short(row):
            return True
        if size(row) == 1 < len(self._used) and row[self._used[0]]:  # padded with separators
            return not is_value(row[self._used[0]])
        return bool(self.words_above_values(row)) and 2 * size(row) < len(self._used)
