"""Working out what separates the cells of a text file."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from fitline.load.sample import SAMPLE_ROWS, Row, is_value, names_found, usual_width
from fitline.load.source import Wanted, check_width
from fitline.load.text import single_spaced
from fitline.table.params import SEPARATORS, ReadParams

SPACES = " "
ONE_COLUMN = "\x1f"

csv.field_size_limit(2**31 - 1)


def split_rows(text: bytes, separator: str, strip: bool = True) -> Iterator[tuple[range, Row]]:
    """Each row, after the lines that it covers."""
    if separator == SPACES:
        text = single_spaced(text)
    lines = io.StringIO(text.decode(errors="ignore"))  # a sample may end inside a character
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    before = 0
    for row in reader:
        yield range(before, reader.line_num), [cell.strip() for cell in row] if strip else row
        before = reader.line_num


def find_separator(head: bytes, path: Path, read: ReadParams, wanted: Wanted | None) -> str:
    given = read.separator and SEPARATORS.get(read.separator.lower(), read.separator)
    marks = [given] if given else [mark for mark in "\t;|," if mark.encode() in head]
    # Before the trials, which look at every cell.
    check_width(max(usual_width(_first_rows(head, mark)) for mark in marks or SPACES), path)
    if given:
        return given
    trials = [_try(head, mark, wanted) for mark in marks]
    spaces, whole = _try(head, SPACES, wanted), _try(head, ONE_COLUMN, wanted)
    if whole.names:
        return ONE_COLUMN
    most = max(trial.names for trial in [*trials, spaces])
    trials = [trial for trial in trials if trial.splits and trial.names == most]
    if not trials:
        return SPACES if spaces.splits or spaces.regular == whole.regular else ONE_COLUMN
    best = max(trials, key=lambda trial: (trial.regular, trial.values))
    # Spaces also occur inside cells, so they must do clearly better.
    more_values = spaces.values > best.values and spaces.regular >= best.regular
    more_regular = spaces.values >= best.values and spaces.regular > best.regular + 2
    better = spaces.splits and spaces.names == most and (more_values or more_regular)
    return SPACES if better else best.separator


def _first_rows(head: bytes, separator: str) -> list[Row]:
    return [row for _, row in islice(split_rows(head, separator), SAMPLE_ROWS) if any(row)]


@dataclass(frozen=True)
class _Trial:
    separator: str
    splits: bool  # most rows have several cells
    regular: int  # rows of the usual width
    values: float  # share of their filled cells that are numbers or dates
    names: int  # wanted names in one row


def _try(head: bytes, separator: str, wanted: Wanted | None) -> _Trial:
    if not (rows := _first_rows(head, separator)):
        return _Trial(separator, False, 0, 0, 0)
    width = usual_width(rows)
    regular = [row for row in rows if len(row) == width]
    cells = [cell for row in regular[-20:] for cell in row if cell][-5_000:]
    names = max(names_found(row, wanted) for row in rows)
    return _Trial(separator, width > 1, len(regular), sum(map(is_value, cells)) / len(cells), names)
