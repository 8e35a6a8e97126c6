"""Passes over the rows that the split covers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from msgspec import Struct, structs

from fitline.effects.labels import Labels, target_values
from fitline.errors import FitlineError
from fitline.notes import Note
from fitline.past.horizon import Horizon
from fitline.split.keys import TEST, labels
from fitline.split.kinds import AnyKind
from fitline.table.cells.levels import level_ids
from fitline.table.cells.values import values_of
from fitline.table.part import Part
from fitline.table.passes import map_parts
from fitline.table.store import Store, Table
from fitline.table.summary import Column, StoredPart


class Split(Struct, frozen=True):
    """Which rows are for testing, and each training row's fold: a rule, not a list.

    It covers the rows that have a target, and a weight above 0 if there are weights.
    """

    target: Column
    weight: Column | None
    kind: AnyKind
    counts: list[int]  # of such rows in each part
    train_rows: int = 0
    family: str = "auto"  # which is normal, unless the search finds a better one
    labels: Labels | None = None
    exposure: Column | None = None
    horizon: Horizon | None = None
    notes: list[Note] = []
    end: int | None = None  # rows with this key or a later one are not covered

    def target_of(self, part: Part) -> np.ndarray:
        return target_values(part, self.target.name, self.target.meaning, self.labels)

    def lacks(self, positions: np.ndarray, keys: np.ndarray) -> np.ndarray:
        """Which rows of a table that has grown since are new to this split."""
        return positions >= self.rows if self.end is None else keys >= self.end

    @property
    def rows(self) -> int:
        return sum(self.counts)

    @property
    def test_rows(self) -> int:
        return self.rows - self.train_rows


class Place(NamedTuple):
    number: int  # of the part
    stored: StoredPart
    start: int  # the position of its first row
    rows: int


class Rows:
    """Those of one part. Their cells are read when they are first asked for."""

    def __init__(self, split: Split, store: Store, columns: Sequence[str], place: Place) -> None:
        self.split, self.place = split, place
        self.is_weighted = split.weight is not None
        self._store, self._columns = store, columns

    @cached_property
    def part(self) -> Part:
        split = self.split
        own = [column.name for column in (split.target, split.weight, split.kind.by) if column]
        own += [feature.column for feature in split.horizon.series] if split.horizon else []
        part = self._store.read(self.place.stored, list(dict.fromkeys([*self._columns, *own])))
        part = _covered(part, split)
        return part.take(np.arange(self.place.rows)) if part.rows > self.place.rows else part

    @cached_property
    def target(self) -> np.ndarray:
        return self.split.target_of(self.part)

    @cached_property
    def positions(self) -> np.ndarray:
        return np.arange(self.place.start, self.place.start + self.place.rows, dtype=np.uint64)

    @cached_property
    def keys(self) -> np.ndarray:
        kind = self.split.kind
        return kind.keys(self.positions, self.part if kind.by else None)

    @cached_property
    def labels(self) -> np.ndarray:
        """Each row's fold, or TEST. Passes may share the array, so none may change it."""
        # A split holds lists, so it can't be a key itself.
        key = self.place.number, self.place.start, self.place.rows, repr(self.split)
        return self._store.remembered(key, lambda: labels(self.keys, self.split.kind.cuts))

    def is_training(self) -> np.ndarray:
        """Which rows a model may be fitted to, in a new array."""
        return self.labels != TEST

    def places(self, positions: np.ndarray) -> np.ndarray:
        """Where the rows at these positions lie in the part."""
        return positions.astype(np.intp) - self.place.start

    def weights_of(self, chosen: np.ndarray) -> np.ndarray:
        """The weights of these rows, which are ones if the table has none."""
        weight = self.split.weight
        if weight is None:
            return np.ones(len(chosen))
        return values_of(self.part.take(chosen), weight.name, weight.meaning)

    def units(self, by: Column | None = None) -> np.ndarray:
        """A number for each row, shared by those of one level of `by`, or one unit of the split."""
        if by:
            return level_ids(self.part.cells(by.name), by.as_levels)
        return self.split.kind.units(self.keys, self.part)


@dataclass(frozen=True)
class Dataset:
    table: Table
    split: Split

    def parts(self, columns: Sequence[str] = ()) -> Iterator[Rows]:
        """One after another, in this thread."""
        return map(self._reader(columns), self._places())

    def map[Result](
        self, function: Callable[[Rows], Result], label: str, columns: Sequence[str] = ()
    ) -> Iterator[Result]:
        parts = self.table.summary.parts
        in_place = [part.origin.sources[0] for part in (parts[0], parts[-1]) if not part.name]
        # A forecast's history is in this process's memory, so its passes stay here.
        shared = [] if self.split.horizon else self.table.store.shared(in_place)
        read = self._reader(columns)
        return map_parts(lambda place: function(read(place)), self._places(), label, shared)

    def scan[Result](self, function: Callable[[Part], Result]) -> Iterator[Result]:
        """A pass that reads only the split's own columns."""
        return self.map(lambda rows: function(rows.part), "reading the series")

    def where(self, part: int, line: int) -> str:
        return self.table.summary.parts[part].origin.where(line)

    def _reader(self, columns: Sequence[str]) -> Callable[[Place], Rows]:
        # Without the counts, which would travel with every task.
        return partial(Rows, structs.replace(self.split, counts=[]), self.table.store, columns)

    def _places(self) -> list[Place]:
        counts = self.split.counts
        places = zip(self.table.summary.parts, accumulate(counts, initial=0), counts, strict=False)
        return [Place(number, *place) for number, place in enumerate(places) if place[-1]]


def _covered(part: Part, split: Split) -> Part:
    if split.target.gaps:
        part = part.filter(~np.isnan(split.target_of(part)))
    if split.weight:
        part = _with_weight(part, split.weight)
    if split.end is None:
        return part
    return part.filter(split.kind.keys(np.arange(part.rows), part) < split.end)


def _with_weight(part: Part, weight: Column) -> Part:
    weights = values_of(part, weight.name, weight.meaning)
    if not (usable := weights >= 0).all():
        row = int(usable.argmin())
        value = "no value" if np.isnan(weights[row]) else f"{weights[row]:g}"
        raise FitlineError(
            f'{part.where(row)}: column "{weight.name}" has {value}, '
            "and a weight must be 0 or more."
        )
    return part.filter(weights > 0)
