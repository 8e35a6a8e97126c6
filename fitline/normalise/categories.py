"""Which levels of each category get a term, and which is the baseline."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
lazy import polars as pl

from fitline import names
from fitline.effects.calendar import PERIODS, Period
from fitline.effects.features import MISSING, Calendar, Category
from fitline.effects.kinds import Levels
from fitline.effects.reading import UNKNOWN, level_codes
from fitline.errors import FitlineError
from fitline.normalise.params import baseline_readings
from fitline.normalise.roles import with_exact_levels
from fitline.table.cells.levels import level_keys
from fitline.table.summary import Column

RARE = 5  # a level with fewer training rows
WORTH_POOLING = 30  # rows, of all the rare levels together


@dataclass
class Counted:
    """A category's levels in the order of their terms, with their training rows."""

    name: str
    column: Column
    counts: dict[str, int]
    rows: int
    period: Period | None = None
    baseline: str | None = None  # if the user has named one
    pooled: int = 0
    merged: list[list[str]] = field(default_factory=list)  # spellings that count as one level

    @property
    def terms(self) -> int:
        return len(self.counts) - 1 + bool(self.pooled)

    def pool(self, levels: set[str]) -> None:
        """The baseline is pooled like any level, or predictions would depend on it."""
        self.counts = {level: n for level, n in self.counts.items() if level not in levels}
        self.pooled += len(levels)

    def pool_rare(self) -> None:
        rare = {level for level, count in self.counts.items() if count < RARE}
        if sum(self.counts[level] for level in rare) >= WORTH_POOLING:
            self.pool(rare)

    def feature(self) -> Category | Calendar:
        levels, column = list(self.counts), self.column
        if self.period:
            return Calendar(self.name, column.name, column.meaning, levels, 0, self.period)
        return Category(self.name, column.name, column.as_levels, levels, self.pooled)

    def effect(self) -> Levels:
        counts = list(self.counts.values())
        if self.pooled:
            counts.append(self.rows - sum(counts))
        shares = tuple(count / self.rows for count in counts)
        return Levels(self.name, tuple(self.feature().labels), shares, self._baseline_code())

    def _baseline_code(self) -> int:
        if self.baseline is not None:
            levels = list(self.counts)
            return levels.index(self.baseline) if self.baseline in levels else len(levels)
        # Not simply the most frequent, which would change with the seed when two are close.
        counts = list(self.counts.values())
        most = max(counts, default=0)
        return next((code for code, count in enumerate(counts) if 5 * count >= 4 * most), 0)


def of_column(column: Column, spellings: Counter[str], rows: int) -> Counted:
    """Each level is shown in its commonest spelling."""
    by_key = _by_key(column, spellings)
    if len(by_key.keys() - {""}) == 1 and column.meaning.spelling == "text":  # as in AA, Aa and aa
        column = with_exact_levels(column)
        by_key = _by_key(column, spellings)
    counts = {by_key[key][0]: sum(spellings[own] for own in by_key[key]) for key in sorted(by_key)}
    pooled = int(spellings.total() < rows)  # some were too rare even to count
    merged = [own for own in by_key.values() if len(own) > 1 and column.meaning.spelling == "text"]
    return Counted(column.name, column, counts, rows, pooled=pooled, merged=merged)


def _by_key(column: Column, spellings: Counter[str]) -> dict[str, list[str]]:
    """The spellings of each level, the commonest first."""
    by_use = sorted(spellings, key=lambda spelling: (-spellings[spelling], spelling))
    found: dict[str, list[str]] = {}
    for spelling, key in zip(by_use, level_keys(pl.Series(by_use), column.as_levels), strict=True):
        found.setdefault(key, []).append(spelling)
    return found


def of_period(name: str, column: Column, period: Period, tally: np.ndarray) -> Counted:
    labels = [*PERIODS[period], ""]
    counts = {label: int(count) for label, count in zip(labels, tally, strict=True) if count}
    return Counted(name, column, counts, int(tally.sum()), period)


def set_baselines(categories: dict[str, Counted], settings: list[str]) -> None:
    for setting in settings:
        splits = baseline_readings(setting)
        if not splits:
            raise FitlineError(f'baseline: "{setting}" must be COLUMN=LEVEL, such as region=west.')
        name, level = next((s for s in splits if names.matches(s[0], list(categories))), splits[0])
        category = categories[names.find(name, list(categories), "baseline", "category")]
        known = list(category.counts)
        typed = pl.Series(["" if level.strip() == MISSING else level])
        meaning, noun = category.column.as_levels, f"training level of {name} called"
        if not category.period and (code := level_codes(typed, known, meaning)[0]) != UNKNOWN:
            category.baseline = known[code]
        else:
            category.baseline = names.find(level, known, "baseline", noun)


def pool_to_fit(categories: list[Counted], excess: int) -> list[str]:
    """Pools the rarest levels until there are `excess` fewer terms. Returns the columns hit."""
    rarest = sorted(
        (count, index, level)
        for index, category in enumerate(categories)
        for level, count in category.counts.items()
    )
    chosen: dict[int, set[str]] = {}
    for _, index, level in rarest:
        if excess <= 0:
            break
        excess -= bool(index in chosen or categories[index].pooled)  # the first makes (other)
        chosen.setdefault(index, set()).add(level)
    hit = [index for index in sorted(chosen) if len(chosen[index]) > 1 or categories[index].pooled]
    for index in hit:
        categories[index].pool(chosen[index])
    return [categories[index].name for index in hit]
