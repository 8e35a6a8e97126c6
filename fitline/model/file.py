"""model.json. docs/model.md describes each key."""

import re

import msgspec
from msgspec import Struct

from fitline.effects.design import Category, Encoding
from fitline.errors import FitlineError

FORMAT = 1


class Estimate(Struct, frozen=True):
    name: str
    coefficient: float
    std_error: float | None
    p_value: float | None
    vif: float | None
    sd: float  # of the term over the training rows


class Training(Struct, frozen=True):
    rows: int
    rows_without_target: int
    solver: str
    scaler: str
    l2: float


class Interval(Struct, frozen=True):
    """Half-width = quantile · sd · √(1 + |inverse · x|²), for a row's ones and terms x."""

    coverage: float
    quantile: float
    sd: float
    inverse: list[list[float]]  # a lower triangle, row by row


class ModelFile(Struct, frozen=True):
    format: int
    target: str
    terms: list[Estimate]
    left_out: dict[str, str]
    notes: list[str]
    training: Training
    encoding: Encoding
    weights: list[float]  # of the ones and the centred terms, for the centred target
    interval: Interval | None

    def to_bytes(self) -> bytes:
        text = msgspec.json.format(msgspec.json.encode(self))
        head, key, triangle = text.rpartition(b'"inverse": [')
        # A row of the triangle on one line, or a wide model would have millions of lines.
        return head + key + re.sub(rb"\n {8}|\n {6}(?=\])", b"", triangle) + b"\n"

    @staticmethod
    def from_bytes(content: bytes, source: str) -> "ModelFile":
        try:
            version = msgspec.json.decode(content, type=_Version).format
            if version > FORMAT:
                raise FitlineError(
                    f"{source} has format {version}, and this fitline reads up to {FORMAT}. "
                    "Upgrade fitline."
                )
            model = msgspec.json.decode(content, type=ModelFile)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise _damaged(source, str(error)) from None
        if not model._fits_together():
            raise _damaged(source, "its terms, columns and weights disagree")
        return model

    def _fits_together(self) -> bool:
        encoding = self.encoding
        size = len(encoding.terms) + 1
        categories = {f.name: f for f in encoding.features if isinstance(f, Category)}
        codes = {
            ((name,), code) for name, f in categories.items() for code in range(len(f.levels) + 1)
        }
        numbers = set(encoding.centres)
        return (
            self.format >= 1
            and len(self.weights) == size
            and len(self.terms) == len(encoding.terms) + encoding.intercept
            and (
                not self.interval or list(map(len, self.interval.inverse)) == [*range(1, size + 1)]
            )
            and all(0 <= f.baseline < len(f.levels) for f in categories.values())
            and all(
                term.columns and numbers.issuperset(term.columns)
                if term.code is None
                else (term.columns, term.code) in codes
                for term in encoding.terms
            )
        )


class _Version(Struct):
    format: int


def _damaged(source: str, reason: str) -> FitlineError:
    return FitlineError(
        f"{source} is damaged, or is no fitline model ({reason}). Restore it from git, "
        "or run `dvc repro`."
    )
