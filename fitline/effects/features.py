"""How each column is read, as learnt from the training rows: as numbers, or as codes of levels."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from msgspec import Struct

from fitline.effects.calendar import PERIODS, Period, local_times, period_places
from fitline.effects.labels import Labels, target_values
from fitline.effects.reading import UNKNOWN, level_codes, number_values
from fitline.errors import FitlineError
from fitline.table.cells.values import as_text, wall_times
from fitline.table.part import Part
from fitline.table.summary import DATES, Meaning

MISSING, OTHER = "(missing)", "(other)"


@dataclass
class Inputs:
    """The features of some rows. A level that training never saw has the code after the last."""

    rows: int
    values: dict[str, np.ndarray] = field(default_factory=dict)
    gaps: dict[str, np.ndarray] = field(default_factory=dict)  # where a number was filled in
    unlisted: Counter[str] = field(default_factory=Counter)  # levels with no term of their own

    def __getitem__(self, name: str) -> np.ndarray:
        return self.values[name]

    def take(self, rows: np.ndarray | slice) -> Inputs:
        count = len(range(self.rows)[rows] if isinstance(rows, slice) else rows)
        values = {name: array[rows] for name, array in self.values.items()}
        return Inputs(count, values, {name: array[rows] for name, array in self.gaps.items()})

    def gaps_of(self, name: str) -> np.ndarray:
        return self.gaps.get(name, np.zeros(self.rows, bool))

    @staticmethod
    def joined(some: Sequence[Inputs]) -> Inputs:
        with_gaps = dict.fromkeys(name for inputs in some for name in inputs.gaps)
        return Inputs(
            sum(inputs.rows for inputs in some),
            {name: np.concatenate([inputs[name] for inputs in some]) for name in some[0].values},
            {name: np.concatenate([inputs.gaps_of(name) for inputs in some]) for name in with_gaps},
        )


class Feature(Struct, frozen=True, tag=str.lower, tag_field="role"):
    name: str
    column: str  # as the table at hand spells it
    meaning: Meaning

    def read(self, part: Part, into: Inputs) -> None:
        raise NotImplementedError


class Number(Feature, frozen=True):
    """Its figures are those of the logarithm, if it is logged."""

    log: bool = False
    shift: float = 0.0  # added before the logarithm: 1 for a column with zeros
    fill: float = 0.0  # the training mean, which stands in for a missing value
    centre: float = 0.0  # subtracted before anything else, so that an offset costs no digits
    filled: int = 0  # training rows that took the fill
    sd: float = 0.0
    range: tuple[float, float] | None = None

    @property
    def label(self) -> str:
        if not self.log:
            return self.name
        return f"log(1+{self.name})" if self.shift else f"log({self.name})"

    @property
    def is_date(self) -> bool:
        return self.meaning.spelling in DATES

    def read(self, part: Part, into: Inputs) -> None:
        values, has_gaps = number_values(part, self.column, self.meaning)
        if self.log and (values <= -self.shift).any():
            raise no_logarithm(part, self.column, values, values <= -self.shift)
        values = self.forward(values)
        if has_gaps:
            into.gaps[self.name] = np.isnan(values)
            values = np.where(into.gaps[self.name], self.fill, values)
        into.values[self.name] = values

    def forward(self, values: np.ndarray) -> np.ndarray:
        if not self.log:
            return values
        return np.log1p(values) if self.shift else np.log(values)

    def back(self, values: np.ndarray) -> np.ndarray:
        """The values in the column's own units."""
        if not self.log:
            return values
        return np.expm1(values) if self.shift else np.exp(values)

    def shown(self, values: np.ndarray) -> list[str]:
        if self.is_date:
            days = values if np.ptp(values) < 30 else np.rint(values)
            return as_text(wall_times(days, self.meaning.zone).dt.round("1m")).to_list()
        return [f"{value:.6g}" for value in self.back(values)]


class Target(Number, frozen=True, tag="number"):
    """Its `centre` is on the scale of the fit, such as log odds."""

    family: str = "normal"
    labels: Labels | None = None
    is_relative: bool = False  # in a forecast, its figures are those of its change from the level

    @property
    def outcome(self) -> str:
        """What is predicted, such as "price" or "churn = yes"."""
        return f"{self.name} = {self.labels.positive}" if self.labels else self.name

    def values(self, part: Part) -> np.ndarray:
        return target_values(part, self.column, self.meaning, self.labels)


class Exposure(Number, frozen=True):
    """A number that predictions are proportional to. It is read as its logarithm."""

    def read(self, part: Part, into: Inputs) -> None:
        values, _ = number_values(part, self.column, self.meaning)
        if not (usable := values > 0).all():
            row = int(usable.argmin())
            value = "no value" if np.isnan(values[row]) else f"{values[row]:g}"
            raise FitlineError(
                f'{part.where(row)}: column "{self.column}" has {value}, and an exposure must be '
                "above 0. Mend the cell, or remove the row."
            )
        into.values[self.name] = np.log(values)


class Lag(Number, frozen=True):
    """A figure of the target's own past, which a forecast adds to a part under this name."""

    def read(self, part: Part, into: Inputs) -> None:
        into.values[self.name] = part.array(self.name).astype(float)


class Category(Feature, frozen=True):
    levels: list[str]  # "" is the level of missing values
    pooled: int = 0  # how many more levels share the code after the last of `levels`

    @property
    def labels(self) -> list[str]:
        own = [level or MISSING for level in self.levels]
        return [*own, OTHER] if self.pooled else own

    def read(self, part: Part, into: Inputs) -> None:
        codes = self._codes(part)
        into.unlisted[self.name] = int(np.count_nonzero(codes == UNKNOWN))
        into.values[self.name] = np.where(codes == UNKNOWN, len(self.levels), codes)

    def _codes(self, part: Part) -> np.ndarray:
        return level_codes(part.cells(self.column), self.levels, self.meaning)


class Calendar(Category, frozen=True):
    """A part of a date, such as its weekday, on the clocks of its zone or of its own offset."""

    period: Period = "weekday"

    def _codes(self, part: Part) -> np.ndarray:
        known = {level: code for code, level in enumerate(self.levels)}
        codes = np.array([known.get(level, UNKNOWN) for level in [*PERIODS[self.period], ""]])
        return codes[period_places(local_times(part, self.column, self.meaning), self.period)]


AnyFeature = Number | Lag | Category | Calendar


def read_inputs(features: Iterable[Feature], part: Part) -> Inputs:
    inputs = Inputs(part.rows)
    for feature in features:
        feature.read(part, inputs)
    return inputs


def no_logarithm(part: Part, column: str, values: np.ndarray, bad: np.ndarray) -> FitlineError:
    row = int(bad.argmax())
    return FitlineError(
        f'{part.where(row)}: column "{column}" has {values[row]:g}, which has no logarithm. '
        "Mend the cell, or train with the column off `log`."
    )
