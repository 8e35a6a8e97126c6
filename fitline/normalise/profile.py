"""The first pass over the training rows: the mean of each number, the counts of each level."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import partial, reduce

import numpy as np
lazy import polars as pl

from fitline.effects.calendar import PERIODS, local_times, period_places
from fitline.effects.features import Number, no_logarithm, read_inputs
from fitline.effects.reading import number_values
from fitline.errors import FitlineError
from fitline.fitting.response import FAMILIES, family_of
from fitline.fitting.rows import is_fitted
from fitline.normalise.roles import Roles
from fitline.normalise.rounding import rounding_error
from fitline.split.dataset import Dataset, Rows
from fitline.split.keys import FOLDS
from fitline.table.cells.levels import distinct_keys, levels
from fitline.table.summary import Column

MOST_COUNTED = 10_000  # levels of one column, which is far more than can get terms
_DATE_CODES = {2932896.0: "9999-12-31", -25567.0: "1900-01-01"}  # by days since 1970
_LIKE_CODE = re.compile(r"-?9{2,}(\.9+)?|-9|-1|-[1-9]0{2,}|-?(77+|88+)[78]")


@dataclass(frozen=True)
class Moments:
    count: int = 0
    mean: float = 0.0
    spread: float = 0.0  # the sum of squares about the mean
    weight: float = 0.0
    weighted_mean: float = 0.0

    @staticmethod
    def of(values: np.ndarray, weights: np.ndarray | None) -> Moments:
        if not len(values):
            return Moments()
        # Measured from the first value, so that a constant's mean is exactly that constant.
        shifted = values - values[0]
        mean = shifted.mean()
        spread = shifted @ shifted - len(values) * mean**2
        weight = len(values) if weights is None else weights.sum()
        weighted = mean if weights is None else weights @ shifted / weight
        return Moments(
            count=len(values),
            mean=float(values[0] + mean),
            spread=float(spread),
            weight=float(weight),
            weighted_mean=float(values[0] + weighted),
        )

    def __add__(self, other: Moments) -> Moments:
        if not self.count or not other.count:
            return self if self.count else other
        count, shift = self.count + other.count, other.mean - self.mean
        spread = self.spread + other.spread + shift * shift * self.count * other.count / count
        mean, weight = self.mean + shift * other.count / count, self.weight + other.weight
        weighted_shift = (other.weighted_mean - self.weighted_mean) * other.weight / weight
        return Moments(count, mean, spread, weight, self.weighted_mean + weighted_shift)

    @property
    def sd(self) -> float:
        return float(np.sqrt(max(self.spread, 0) / (self.count or 1)))


@dataclass(frozen=True)
class NumberProfile:
    moments: dict[float | None, Moments]  # of x, and of log(shift + x) by the shift
    low: float  # of the values that aren't suspects
    high: float
    suspects: Counter[float]  # extremes that look like codes for "missing"

    @property
    def range(self) -> tuple[float, float]:
        return min([self.low, *self.suspects]), max([self.high, *self.suspects])

    @property
    def is_constant(self) -> bool:
        return self.range[0] == self.range[1]

    def __add__(self, other: NumberProfile) -> NumberProfile:
        return NumberProfile(
            {shift: own + other.moments[shift] for shift, own in self.moments.items()},
            min(self.low, other.low),
            max(self.high, other.high),
            self.suspects + other.suspects,
        )


@dataclass
class Profile:
    fold_rows: np.ndarray
    weight: float
    exposure: float  # the weighted total, in which a row with none counts as 1
    numbers: dict[str, NumberProfile] = field(default_factory=dict)
    levels: dict[str, Counter[str]] = field(default_factory=dict)  # by spelling
    periods: dict[tuple[str, str], np.ndarray] = field(default_factory=dict)  # by date and period
    without_cluster: Counter[str] = field(default_factory=Counter)  # rows, by the column
    roundings: dict[str, float] = field(default_factory=dict)  # as the first rows show them

    @property
    def rows(self) -> int:
        return int(self.fold_rows.sum())

    @property
    def mean_weight(self) -> float:
        return float(self.weight / self.rows)

    @property
    def constants(self) -> set[str]:
        """The columns that have one value in every training row."""
        numbers = {
            name
            for name, found in self.numbers.items()
            if found.is_constant and found.moments[None].count == self.rows
        }
        return numbers | {name for name, counts in self.levels.items() if len(counts) == 1}

    def merge(self, other: Profile) -> Profile:
        self.fold_rows, self.weight = self.fold_rows + other.fold_rows, self.weight + other.weight
        self.exposure += other.exposure
        self.without_cluster += other.without_cluster
        self.roundings = other.roundings | self.roundings
        for name, found in other.numbers.items():
            self.numbers[name] += found
        for key, tally in other.periods.items():
            self.periods[key] += tally
        for name, counts in other.levels.items():
            self.levels[name].update(counts)
            if len(self.levels[name]) > 4 * MOST_COUNTED:
                self.levels[name] = Counter(dict(self.levels[name].most_common(2 * MOST_COUNTED)))
        return self


def profile(dataset: Dataset, roles: Roles, complete: list[Number], logged: set[str]) -> Profile:
    """`logged` may hold more than the roles do: those whose logarithm may yet be wanted."""
    work = partial(_profile_part, roles, complete, logged)
    columns = [
        column.name for column in (*roles.features, roles.errors_by, roles.exposure) if column
    ]
    found = reduce(Profile.merge, dataset.map(work, "profiling", columns))
    if not found.rows:
        raise FitlineError(
            "`incomplete: skip` leaves no training row. `drop` the columns with most gaps."
        )
    return found


@np.errstate(over="ignore", invalid="ignore", divide="ignore")  # what overflows is named later
def _profile_part(roles: Roles, complete: list[Number], logged: set[str], rows: Rows) -> Profile:
    chosen = np.flatnonzero(is_fitted(rows, complete))
    part = rows.part.take(chosen)
    fold_rows = np.bincount(rows.labels[chosen], minlength=FOLDS)
    weights = rows.weights_of(chosen)
    found = Profile(fold_rows, weights.sum(), exposure=weights.sum())
    _check_targets(rows)
    if roles.exposure:  # it is read for the test rows too, so that a bad cell is named early
        logs = read_inputs([roles.exposure], rows.part)[roles.exposure.name]
        found.exposure = weights @ np.exp(logs[chosen])
    for column in [*roles.numbers, rows.split.target]:
        if column == rows.split.target:
            values, has_gaps = rows.target[chosen], False
        else:
            values, has_gaps = number_values(part, column.name, column.meaning)
        if column.name in roles.logged and (values < 0).any():
            raise no_logarithm(part, column.name, values, values < 0)
        known = ~np.isnan(values) if has_gaps else slice(None)
        own_weights, log = weights[known] if rows.is_weighted else None, column.name in logged
        found.numbers[column.name] = _profile_number(values[known], own_weights, log)
        if rows.place.start == 0 and not column.is_date:
            found.roundings[column.name] = rounding_error(values[known])
        if periods := roles.calendar.get(column.name):
            times = local_times(part, column.name, column.meaning)
            for period in periods:
                places, count = period_places(times, period), len(PERIODS[period]) + 1
                found.periods[column.name, period] = np.bincount(places, minlength=count)
    for column in roles.features:
        if column.name in roles.categories:
            found.levels[column.name] = _count_levels(part.cells(column.name), column)
    if (by := roles.errors_by or rows.split.kind.no_feature) and by.gaps:
        keys, places = distinct_keys(part.cells(by.name), by.as_levels)
        found.without_cluster[by.name] = int((keys == "").to_numpy()[places].sum())
    return found


def _check_targets(rows: Rows) -> None:
    family = family_of(rows.split.family)
    least = FAMILIES[family].least_target
    if (is_low := rows.target < least).any():
        row = int(is_low.argmax())
        raise FitlineError(
            f'{rows.part.where(row)}: column "{rows.split.target.name}" has {rows.target[row]:g}, '
            f"and under `family: {family}` a target must be {least:g} or more. "
            "Mend the cell, or set `family: normal`."
        )


def as_code(value: float) -> str | None:
    """The value as it was typed, if it is one that people use for "missing"."""
    text = f"{value:.12g}"
    return _DATE_CODES.get(value, text if _LIKE_CODE.fullmatch(text) else None)


def _profile_number(values: np.ndarray, weights: np.ndarray | None, log: bool) -> NumberProfile:
    moments: dict[float | None, Moments] = {None: Moments.of(values, weights)}
    if log:
        moments[0] = Moments.of(np.log(values), weights)
        moments[1] = Moments.of(np.log1p(values), weights)
    suspects = Counter[float]()
    low, high = float(values.min(initial=np.inf)), float(values.max(initial=-np.inf))
    for extreme in {low, high}:
        if as_code(extreme):
            suspects[extreme] = int(np.count_nonzero(values == extreme))
            values = values[values != extreme]
            low, high = float(values.min(initial=np.inf)), float(values.max(initial=-np.inf))
    return NumberProfile(moments, low, high, suspects)


def _count_levels(cells: pl.Series, column: Column) -> Counter[str]:
    top = cells.value_counts().sort("count", "cell", descending=[True, False]).head(MOST_COUNTED)
    counts = Counter[str]()
    shown = levels(top["cell"], column.as_levels).to_list()
    for level, count in zip(shown, top["count"].to_list(), strict=True):
        counts[level] += count
    return counts
