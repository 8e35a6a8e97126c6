"""Some rows of a file, which know where they came from."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

LINE = ""  # no column of a user's has this name


class Cell(NamedTuple):
    where: str
    text: str


@dataclass(frozen=True)
class Batch:
    """Rows are numbered from `first`, unless the frame has a LINE column."""

    frame: pl.DataFrame
    source: str
    first: int
    unit: str = "line"

    def cells(self, name: str) -> pl.Series:
        """Without its name, as Polars takes one such as `*` or `^a$` for a pattern."""
        return self.frame[name].alias("cell")

    def where(self, row: int) -> str:
        number = self.frame[LINE][int(row)] if LINE in self.frame else self.first + row
        return f"{self.source}, {self.unit} {number}"

    def filter(self, keep: np.ndarray) -> "Batch":
        if keep.all():
            return self
        frame = self.frame if LINE in self.frame else self.frame.with_row_index(LINE, self.first)
        return replace(self, frame=frame.filter(pl.Series(keep)))
