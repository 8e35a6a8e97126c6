"""How columns become terms, as learnt from the training rows."""

from collections.abc import Iterable, Mapping

from msgspec import Struct, structs

from fitline.names import setting
from fitline.params import Scaler
from fitline.table.summary import Column, Reading, kin

INTERCEPT = "(intercept)"
DROPPED = "named in drop"  # a reason for leaving a column out


def drop_setting(left_out: Mapping[str, str], more: Iterable[str]) -> str:
    """The user's `drop` with more columns in it, for a note to suggest."""
    return setting("drop", [*(name for name, why in left_out.items() if why == DROPPED), *more])


class Number(Struct, frozen=True, tag="number", tag_field="role"):
    name: str
    reading: Reading
    log: bool
    fill: float  # stands in for a missing value
    centre: float  # subtracted before anything else, so that an offset costs no digits
    filled: int = 0  # training rows that took the fill
    unit: str = ""

    @property
    def label(self) -> str:
        return f"log({self.name})" if self.log else self.name


class Category(Struct, frozen=True, tag="category", tag_field="role"):
    name: str
    reading: Reading
    levels: list[str]  # "" is the level of missing values
    baseline: int
    pooled: int  # how many more levels share the code after the last of `levels`

    @property
    def fallback(self) -> int:
        """The code of a level that isn't listed."""
        return len(self.levels) if self.pooled else self.baseline


class Term(Struct, frozen=True, omit_defaults=True):
    """A product of centred numbers, or 1 where a category has this code."""

    name: str
    columns: tuple[str, ...]
    code: int | None = None


class Encoding(Struct, frozen=True):
    target: Number
    features: list[Number | Category]
    terms: list[Term]
    intercept: bool
    missing: list[str]
    positions: int | None  # for a table with no header, how many cells a row has

    @property
    def columns(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def names(self) -> list[str]:
        """Of all that has a coefficient."""
        return [INTERCEPT] * self.intercept + [term.name for term in self.terms]

    @property
    def centres(self) -> dict[str, float]:
        return {f.name: f.centre for f in self.features if isinstance(f, Number)}

    def keeping(self, indices: Iterable[int]) -> "Encoding":
        """With just these terms, and the columns that they need."""
        terms = [self.terms[index] for index in indices]
        needed = {column for term in terms for column in term.columns}
        features = [feature for feature in self.features if feature.name in needed]
        return structs.replace(self, terms=terms, features=features)

    def reading(self, columns: Mapping[str, Column]) -> "Encoding":
        """For another table, which may spell each feature's name, numbers and dates its own way."""
        features = []
        for feature in self.features:
            column = columns[feature.name]
            reading = column.reading if column.reading in kin(feature.reading) else feature.reading
            features.append(structs.replace(feature, name=column.name, reading=reading))
        terms = [
            structs.replace(term, columns=tuple(columns[name].name for name in term.columns))
            for term in self.terms
        ]
        return structs.replace(self, terms=terms, features=features)


class Prepared(Struct, frozen=True):
    """All that `train` needs beside the triangles.

    The lists of floats follow a triangle's columns: the ones, each term, the target.
    A scaled value is (centred value - offset) / scale.
    """

    encoding: Encoding
    scaler: Scaler
    offsets: list[float]
    scales: list[float]
    sizes: list[float]  # norms before centring, to which rounding error is proportional
    fold_rows: list[int]
    rows_without_target: int
    left_out: dict[str, str]
    notes: list[str]
