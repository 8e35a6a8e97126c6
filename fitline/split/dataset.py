"""Passes over the rows that have a target.

What reads cells is imported on use: a random split reads none, and would mostly wait for Polars.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from fitline.project import paths
from fitline.project.files import read_json
from fitline.split.keys import keys_by_position, labels
from fitline.split.rule import Rule, Split
from fitline.table.passes import map_parts
from fitline.table.summary import Part, Table

if TYPE_CHECKING:
    from fitline.table.part import Batch

Result = TypeVar("Result")
Place = tuple[Part, int, int]  # a part, the position of its first row, and how many have a target


class Rows:
    """Those of one part. With neither `columns` nor `split_by`, it has no `batch` or `target`."""

    batch: "Batch"
    target: np.ndarray

    def __init__(
        self, rule: Rule, project: Path, columns: Sequence[str] | None, place: Place
    ) -> None:
        part, start, count = place
        self.rule = rule
        if columns is not None or rule.by:
            self._read(part, project, [*(columns or ()), *([rule.by.name] if rule.by else [])])
            count = len(self.target)
        self.positions = np.arange(start, start + count, dtype=np.uint64)
        if rule.by:
            from fitline.split.column_keys import keys_by_column

            self.keys = keys_by_column(rule, rule.by, self.batch)
        else:
            self.keys = keys_by_position(rule, start, count)
        self.labels = labels(self.keys, self.positions, rule.cuts)  # each row's fold, or TEST

    def _read(self, part: Part, project: Path, columns: list[str]) -> None:
        from fitline.table.cells.values import floats
        from fitline.table.store import read_part

        target = self.rule.target
        self.batch = read_part(part, list(dict.fromkeys([*columns, target.name])), project)
        self.target = floats(self.batch.cells(target.name), target.reading, self.rule.missing)
        if target.gaps:
            known = ~np.isnan(self.target)
            self.batch, self.target = self.batch.filter(known), self.target[known]


@dataclass(frozen=True)
class Dataset:
    table: Table
    rule: Rule
    counts: Sequence[int]  # rows with a target in each part
    project: Path

    @staticmethod
    def open(project: Path = Path()) -> "Dataset":
        """What `load` and `split` wrote."""
        table, split = (
            read_json(project / paths.SUMMARY, Table),
            read_json(project / paths.SPLIT, Split),
        )
        return Dataset(table, split.rule, split.counts, project.absolute())

    def parts(self, columns: Sequence[str] | None = None) -> Iterator[Rows]:
        """One after another, in this thread."""
        return (Rows(self.rule, self.project, columns, place) for place in self._places())

    def map(
        self, function: Callable[[Rows], Result], label: str, columns: Sequence[str] | None = None
    ) -> Iterator[Result]:
        shared = [self.project / part.path for part in (self.table.parts[0], self.table.parts[-1])]
        work = partial(_apply, function, partial(Rows, self.rule, self.project, columns))
        return map_parts(work, self._places(), label, shared)

    def _places(self) -> list[Place]:
        places = zip(
            self.table.parts, accumulate(self.counts, initial=0), self.counts, strict=False
        )
        return [(part, start, count) for part, start, count in places if count]


def _apply(
    function: Callable[[Rows], Result], read: Callable[[Place], Rows], place: Place
) -> Result:
    return function(read(place))
