"""What a file of any format looks like to the rest of `reading`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from fitline.table.part import Batch
from fitline.table.summary import Part

PART_CELLS = 2_000_000


def part_rows(width: int) -> int:
    """Wide tables get more cells to a part, as each column of each part has a fixed cost."""
    return max(PART_CELLS // width, min(16_384, 4 * PART_CELLS // width), 1)


@dataclass(frozen=True)
class Wanted:
    """The columns that a model needs. They tell where a file's header is, even above one row."""

    names: list[str]
    target: str
    positions: int | None


@dataclass(frozen=True)
class Piece:
    """A part still to be parsed, by any thread or worker."""

    read: Callable[[], Batch]
    in_place: Part | None = None  # for rows that later stages can read where they lie
    whole_file: bool = False


@dataclass(frozen=True)
class Source:
    path: str
    names: list[str]
    pieces: Callable[[list[str]], Iterable[Piece]]  # takes the names to give the columns
    unnamed: set[str] = field(default_factory=set)
    has_header: bool = True
    separator: str | None = None
    notes: list[str] = field(default_factory=list)
