"""What a file of any format looks like to the rest of `load`."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import numpy as np
import polars as pl

from fitline.errors import FitlineError
from fitline.notes import Note
from fitline.table.part import Part
from fitline.table.summary import Origin, StoredPart

PART_CELLS = 2_000_000
MOST_FRAME_PART_ROWS = 1 << 18  # a longer column would leave the cache between two steps
BYTES_A_CELL = 8
MAX_COLUMNS = 5_000


class EmptyFileError(FitlineError):
    """In a folder, such a file is passed over."""


def part_rows(width: int, bytes_a_row: float = 0) -> int:
    """Wide tables get more cells to a part, as each column of each part has a fixed cost."""
    rows = max(PART_CELLS // width, min(16_384, 4 * PART_CELLS // width))
    long_cells = bytes_a_row / (2 * BYTES_A_CELL * width)
    return max(int(rows / max(long_cells, 1)), 1)


def frame_part_rows(width: int) -> int:
    """A frame is in memory anyway, so its parts may be longer than a file's, and cost less."""
    rows = max(4 * PART_CELLS // width, 2 * part_rows(width))
    return min(rows, MOST_FRAME_PART_ROWS)


def check_width(columns: int, source: object) -> None:
    if columns > MAX_COLUMNS:
        raise FitlineError(f"{source} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}.")


@dataclass(frozen=True)
class Wanted:
    """What a model knows of its table. The names tell where a header is, even above one row."""

    names: list[str]
    target: str
    positions: int | None
    encodings: list[str]


# Turns contents into a part, which files with equal readers can share. Text stays text, but those
# of the named columns that have a decimal point may become floats.
type Reader = Callable[[list[Any], Origin, Set[str]], Part]


@dataclass(frozen=True)
class Span:
    """Consecutive lines of one file, still to be parsed."""

    reader: Reader
    content: Any
    source: str
    first: int
    lines: int
    share: float = 1  # of a full part
    in_place: StoredPart | None = None  # for rows that later stages can read where they lie
    unit: str = "row"  # or "line"
    partition: Mapping[str, str | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Source:
    path: str
    names: list[str]
    headings: list[str]  # as they were typed, or none if there is no header
    spans: Callable[[list[str]], Iterable[Span]]  # takes the names to give the columns
    has_rows: bool = True
    separator: str | None = None
    problems: dict[str, str] = field(default_factory=dict)  # by column
    categories: set[str] = field(default_factory=set)  # columns whose own type says so
    notes: list[Note] = field(default_factory=list)  # these two grow as the spans are read
    encodings: set[str] = field(default_factory=set)
    layout: Any = None  # what a format may reuse for the next file of a folder

    @property
    def repeated(self) -> list[str]:
        """The names that head several columns. Each means the first of them."""
        counts = Counter(heading.strip() for heading in self.headings)
        return [name for name in self.names if counts[name] > 1]


@dataclass(frozen=True)
class Frames:
    """The reader of contents that are frames already."""

    schema: pl.Schema

    def __call__(self, contents: list[pl.DataFrame], origin: Origin, may_parse: Set[str]) -> Part:
        return Part.of(pl.concat(contents, rechunk=True), origin)


def gathered(spans: Iterable[Span]) -> Iterator[list[Span]]:
    """The spans of each part. Small files share one, as every part has a fixed cost."""
    held: list[Span] = []
    share = 0.0
    for span in spans:
        if held and (span.reader != held[0].reader or share + span.share > 1):
            yield held
            held, share = [], 0.0
        held.append(span)
        share += span.share
    if held:
        yield held


def read_spans(spans: list[Span], may_parse: Set[str] = frozenset()) -> Part:
    starts = list(accumulate((span.lines for span in spans[:-1]), initial=0))
    origin = Origin(spans[0].unit, [s.source for s in spans], starts, [s.first for s in spans])
    part = spans[0].reader([span.content for span in spans], origin, may_parse)
    if not spans[0].partition:
        return part
    files = np.searchsorted(starts, part.lines(), "right") - 1
    columns = {
        name: pl.Series([span.partition[name] for span in spans], dtype=pl.String).gather(files)
        for name in spans[0].partition
    }
    return part.with_columns(columns | {name: part.cells(name) for name in part.names})
