"""The first pass over the training rows: the mean of each number, the counts of each level."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import polars as pl

from fitline.normalise.roles import Roles
from fitline.split.dataset import Dataset, Rows
from fitline.split.rule import TEST
from fitline.table.cells.checks import number_values
from fitline.table.cells.values import levels
from fitline.table.summary import Column

MOST_COUNTED = 10_000  # levels of one column; only the 100 most frequent get terms
_DATE_CODES = {2932896.0: "9999-12-31", -25567.0: "1900-01-01"}  # by days since 1970
_LIKE_CODE = re.compile(r"-?9{2,}(\.9+)?|-9|-1|-[1-9]0{2,}|-?(77+|88+)[78]")


@dataclass(frozen=True)
class NumberProfile:
    count: int = 0
    total: float = 0.0
    low: float = np.inf  # of the values that aren't suspects
    high: float = -np.inf
    suspects: Counter[float] = field(default_factory=Counter)  # extremes that look like codes

    @property
    def mean(self) -> float:
        """Kept within the range, so that a constant's mean is exactly that constant."""
        low, high = min([self.low, *self.suspects]), max([self.high, *self.suspects])
        return min(max(self.total / self.count, low), high)

    def __add__(self, other: "NumberProfile") -> "NumberProfile":
        return NumberProfile(
            self.count + other.count,
            self.total + other.total,
            min(self.low, other.low),
            max(self.high, other.high),
            self.suspects + other.suspects,
        )


@dataclass(frozen=True)
class Profile:
    numbers: dict[str, NumberProfile]
    levels: dict[str, Counter[str]]  # by spelling


def profile(dataset: Dataset, roles: Roles) -> Profile:
    numbers = [*roles.numbers, dataset.rule.target]
    categories = [column for column in roles.features if column.name in roles.categories]
    whole = Profile(
        {c.name: NumberProfile() for c in numbers}, {c.name: Counter() for c in categories}
    )
    work = partial(_profile_part, numbers, categories, roles.logged)
    for part in dataset.map(work, "profiling", [column.name for column in roles.features]):
        for name, found in part.numbers.items():
            whole.numbers[name] += found
        for name, counts in part.levels.items():
            whole.levels[name].update(counts)
            if len(whole.levels[name]) > 4 * MOST_COUNTED:
                whole.levels[name] = Counter(dict(whole.levels[name].most_common(2 * MOST_COUNTED)))
    return whole


def _profile_part(
    numbers: list[Column], categories: list[Column], logged: set[str], rows: Rows
) -> Profile:
    batch, missing = rows.batch, rows.rule.missing
    training = np.flatnonzero(rows.labels != TEST)
    found = Profile({}, {})
    for column in numbers:
        log = column.name in logged
        values = number_values(batch, column.name, column.reading, log, missing)
        found.numbers[column.name] = _profile_number(values[training], log)
    for column in categories:
        found.levels[column.name] = _count_levels(
            batch.cells(column.name)[training], column, missing
        )
    return found


def as_code(value: float, log: bool) -> str | None:
    """The value as it was typed, if it is one that people use for "missing"."""
    text = f"{np.exp(value) if log else value:.12g}"
    return _DATE_CODES.get(value, text if _LIKE_CODE.fullmatch(text) else None)


def _profile_number(values: np.ndarray, log: bool) -> NumberProfile:
    total = float(values.sum())
    if np.isnan(total):
        values = values[~np.isnan(values)]
        total = float(values.sum())
    count, suspects = len(values), Counter[float]()
    low, high = float(values.min(initial=np.inf)), float(values.max(initial=-np.inf))
    for extreme in {low, high}:
        if as_code(extreme, log):
            suspects[extreme] = int(np.count_nonzero(values == extreme))
            values = values[values != extreme]
            low, high = float(values.min(initial=np.inf)), float(values.max(initial=-np.inf))
    return NumberProfile(count, total, low, high, suspects)


def _count_levels(cells: pl.Series, column: Column, missing: list[str]) -> Counter[str]:
    top = cells.value_counts().sort("count", "cell", descending=[True, False]).head(MOST_COUNTED)
    counts = Counter[str]()
    for level, count in zip(
        levels(top["cell"], column.level_reading, missing), top["count"], strict=True
    ):
        counts[level] += count
    return counts
