"""Which rows are for testing, and each training row's fold: a rule, not a list."""

from msgspec import Struct

from fitline.split.kinds import AnyKind
from fitline.table.summary import Column


class Split(Struct, frozen=True):
    """It covers the rows that have a target, and a weight above 0 if there are weights."""

    target: Column
    weight: Column | None
    kind: AnyKind
    counts: list[int]  # of such rows in each part
    train_rows: int = 0

    @property
    def rows(self) -> int:
        return sum(self.counts)

    @property
    def test_rows(self) -> int:
        return self.rows - self.train_rows
