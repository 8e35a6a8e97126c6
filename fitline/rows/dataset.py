"""Passes over the rows that have a target."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate
from pathlib import Path
from typing import TypeVar

import numpy as np
import polars as pl

from fitline.base.passes import map_parts
from fitline.cells.batch import Batch
from fitline.cells.parts import read_part
from fitline.cells.values import floats
from fitline.records.split import Rule
from fitline.records.table import Part, Table
from fitline.rows.keys import labels, sort_keys

Result = TypeVar("Result")


@dataclass(frozen=True)
class Rows:
    """Those of one part. Nothing is read until it is asked for."""

    rule: Rule
    read: Callable[[Sequence[str]], Batch]
    columns: Sequence[str]
    start: int
    count: int

    @cached_property
    def batch(self) -> Batch:
        target, by = self.rule.target, self.rule.by
        batch = self.read(
            list(dict.fromkeys([*self.columns, target.name, *([by.name] if by else [])]))
        )
        if not target.gaps:
            return batch
        values = floats(batch.cells(target.name), target.reading, self.rule.missing)
        return batch.filter(pl.Series(~np.isnan(values)))

    @cached_property
    def target(self) -> np.ndarray:
        target = self.rule.target
        return floats(self.batch.cells(target.name), target.reading, self.rule.missing)

    @cached_property
    def positions(self) -> np.ndarray:
        return np.arange(self.start, self.start + self.count, dtype=np.uint64)

    @cached_property
    def keys(self) -> np.ndarray:
        return sort_keys(self.rule, self.batch if self.rule.by else None, self.start, self.count)

    @cached_property
    def labels(self) -> np.ndarray:
        """Each row's fold, or TEST."""
        return labels(self.keys, self.positions, self.rule.cuts)


@dataclass(frozen=True)
class Dataset:
    table: Table
    folder: Path
    rule: Rule
    counts: Sequence[int]  # rows with a target in each part

    def parts(self, columns: Sequence[str] = ()) -> Iterator[Rows]:
        starts = accumulate(self.counts, initial=0)
        for part, start, count in zip(self.table.parts, starts, self.counts, strict=False):
            if count:
                read = partial(read_part, part, project=Path.cwd(), folder=self.folder)
                yield Rows(self.rule, read, columns, start, count)

    def map(
        self, function: Callable[[Rows], Result], label: str, columns: Sequence[str] = ()
    ) -> Iterator[Result]:
        shared = [
            self._path(part).absolute() for part in (self.table.parts[0], self.table.parts[-1])
        ]
        return map_parts(partial(_on_copy, function), list(self.parts(columns)), label, shared)

    def _path(self, part: Part) -> Path:
        return self.folder / part.stored if part.stored else Path(part.source)


def _on_copy(function: Callable[[Rows], Result], rows: Rows) -> Result:
    """What `rows` reads would stay cached for as long as the list of parts lives."""
    return function(replace(rows))
