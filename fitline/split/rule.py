"""Which rows are for testing, and each training row's fold: a rule, not a list."""

from msgspec import Struct

from fitline.params import SplitMethod
from fitline.table.summary import Column

FOLDS = 5
TEST = FOLDS  # the label after those of the folds

Key = tuple[int, int]  # compared word by word; the second is the row's position


class Rule(Struct, frozen=True):
    """Every row with a target has a key, and its label is the number of cuts at or below it."""

    target: Column
    missing: list[str]
    method: SplitMethod = "random"
    seed: int = 0
    by: Column | None = None
    cuts: list[Key] = []


class Split(Struct, frozen=True):
    rule: Rule
    counts: list[int]  # rows with a target in each part
    train_rows: int

    @property
    def test_rows(self) -> int:
        return sum(self.counts) - self.train_rows
