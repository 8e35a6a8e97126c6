"""Some rows of a table, in memory, which know where they came from."""

from __future__ import annotations  # or the fields of a class would import Polars

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
lazy import polars as pl

from fitline.notes import Note
from fitline.table.summary import Origin

LINE = ""  # no column of a user's has this name


class Cell(NamedTuple):
    where: str
    text: str


@dataclass(frozen=True)
class Part:
    """A row lies on the line of its own index, unless there is a column LINE."""

    columns: Mapping[str, pl.Series]
    rows: int
    origin: Origin
    decimals: Mapping[str, int] = field(default_factory=dict)  # of floats that are held as integers
    arrays: Mapping[str, np.ndarray] = field(default_factory=dict)  # finite, so no pass checks them
    chosen: np.ndarray | None = None  # a column's rows are picked only when it is asked for
    notes: list[Note] = field(default_factory=list)  # on what its reader has skipped

    @staticmethod
    def of(frame: pl.DataFrame, origin: Origin) -> Part:
        return Part(frame.to_dict(), frame.height, origin)

    @property
    def names(self) -> list[str]:
        return [name for name in {**self.columns, **self.arrays} if name != LINE]

    def cells(self, name: str) -> pl.Series:
        """Without its name, as Polars takes one such as `*` or `^a$` for a pattern."""
        if name in self.arrays:
            return pl.Series("cell", self.array(name))
        cells = self.columns[name].alias("cell")
        if name in self.decimals:  # Polars would multiply by the reciprocal, and change last bits
            values = self._picked(cells.to_numpy()) / 10.0 ** self.decimals[name]
            return pl.Series("cell", values, nan_to_null=True)
        if self.chosen is None:
            return cells
        if cells.dtype.is_numeric() and not cells.has_nulls():  # Polars would plan a query
            return pl.Series("cell", self._picked(cells.to_numpy()))
        return cells.gather(self.chosen)

    def array(self, name: str) -> np.ndarray:
        """The values of a column in `arrays`, as 64-bit integers or floats."""
        values = self._picked(self.arrays[name])
        if name in self.decimals:
            return values / 10.0 ** self.decimals[name]
        return values.astype(np.int64, copy=False) if values.dtype.kind == "i" else values

    def cell(self, row: int, name: str) -> object:
        return self.array(name).item(row) if name in self.arrays else self.cells(name)[row]

    def _picked(self, values: np.ndarray) -> np.ndarray:
        return values if self.chosen is None else values.take(self.chosen)

    def was_text(self, name: str) -> bool:
        """Whether the column's source has text, even if its reader has parsed that."""
        return self.origin.unit == "line" or self.columns[name].dtype == pl.String

    def lines(self) -> np.ndarray:
        if LINE in self.columns:
            return self.cells(LINE).to_numpy()
        return np.arange(self.rows) if self.chosen is None else self.chosen

    def where(self, row: int) -> str:
        is_plain = self.chosen is None and LINE not in self.columns
        return self.origin.where(int(row if is_plain else self.lines()[row]))

    def take(self, rows: np.ndarray) -> Part:
        if len(rows) == self.rows and (np.diff(rows) == 1).all():
            return self
        chosen = rows if self.chosen is None else self.chosen[rows]
        return replace(self, rows=len(rows), chosen=chosen)

    def filter(self, keep: np.ndarray) -> Part:
        return self if keep.all() else self.take(np.flatnonzero(keep))

    def without(self, rows: list[int]) -> Part:
        return self.take(np.delete(np.arange(self.rows), rows)) if rows else self

    def with_arrays(self, arrays: Mapping[str, np.ndarray]) -> Part:
        """The same rows, with these finite columns beside its own."""
        added = dict(arrays)
        if self.chosen is not None:
            for name, values in arrays.items():
                added[name] = np.zeros(self.chosen.max(initial=0) + 1, values.dtype)
                added[name][self.chosen] = values
        return replace(self, arrays={**self.arrays, **added})

    def with_columns(self, columns: Mapping[str, pl.Series]) -> Part:
        """The same rows, with these columns in place of its own."""
        if self.chosen is not None or LINE in self.columns:
            columns = {**columns, LINE: pl.Series(self.lines())}
        return Part(columns, self.rows, self.origin, notes=self.notes)
