"""A trained model, applied to new rows."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import polars as pl
from msgspec import structs

from fitline.base import names, paths
from fitline.base.errors import FitlineError
from fitline.base.params import Read
from fitline.base.passes import map_parts
from fitline.cells.batch import Batch
from fitline.cells.values import floats, simplified
from fitline.reading.columns import decide
from fitline.reading.header import unique_names
from fitline.reading.source import Source, part_rows
from fitline.reading.tally import examine
from fitline.records.encoding import Number
from fitline.records.model import Estimate, ModelFile
from fitline.records.table import Column
from fitline.scoring.predictor import Predictor

Frame = TypeVar("Frame")
OUTPUT = ("prediction", "lower", "upper")


@dataclass
class Substitutions:
    """What stood in for values that the model could not use, counted by column."""

    filled: Counter[str] = field(default_factory=Counter)
    unlisted: Counter[str] = field(default_factory=Counter)

    def __add__(self, other: "Substitutions") -> "Substitutions":
        return Substitutions(self.filled + other.filled, self.unlisted + other.unlisted)

    def log(self) -> None:
        for counts, what in (
            (self.filled, "Missing values took the training mean"),
            (
                self.unlisted,
                "Levels that the model doesn't list took the pooled term or the baseline",
            ),
        ):
            if counts:
                where = (
                    f"{name} ({names.counted(count, 'row')})" for name, count in counts.items()
                )
                logging.getLogger("fitline").warning("%s: %s", what, names.listed(where))


class Model:
    """`Model.load("model/model.json").predict(frame)`"""

    def __init__(self, file: ModelFile) -> None:
        self.file = file

    @classmethod
    def load(cls, path: str | PathLike[str] = paths.MODEL) -> "Model":
        if not Path(path).is_file():
            raise FitlineError(f"There is no model at {path}. Run `dvc repro`, or give its path.")
        return cls(ModelFile.from_bytes(Path(path).read_bytes(), str(path)))

    @property
    def target(self) -> str:
        return self.file.target

    @property
    def terms(self) -> list[Estimate]:
        return self.file.terms

    @property
    def columns(self) -> list[str]:
        """Those that a table needs for prediction."""
        return self.file.encoding.columns

    def predict(self, table: Frame) -> Frame:
        """A Polars or pandas frame, like `table`, with `prediction`, `lower` and `upper`."""
        given: Any = table
        if (not isinstance(given, pl.DataFrame) and not hasattr(given, "iloc")) or len(
            given.shape
        ) != 2:
            raise TypeError(
                f"predict takes a Polars or pandas DataFrame, not {type(table).__name__}"
            )
        present = unique_names([str(name) for name in given.columns])
        needed = self.match(present, "The table").values()
        # With a column of its own, the frame has a height even if the model needs no other.
        cells = {name: _column(given, present.index(name)) for name in needed or present[:1]}
        frame = pl.DataFrame(cells)
        predictor = self.predictor(present, Batch(frame, "the table", 0, "row"), Read())
        size = part_rows(frame.width or 1)
        batches = [
            Batch(frame.slice(at, size), "the table", at, "row")
            for at in range(0, frame.height or 1, size)
        ]
        results = list(
            map_parts(lambda batch: predict_batch(predictor, batch), batches, "predicting")
        )
        sum((found for _, found in results), Substitutions()).log()
        result: Any = pl.concat(frame for frame, _ in results)
        if isinstance(given, pl.DataFrame):
            return result
        return type(given)({name: result[name].to_numpy() for name in OUTPUT}, index=given.index)

    def predictor(
        self, present: Sequence[str], sample: Batch, read: Read, source: Source | None = None
    ) -> Predictor:
        """For a table with these columns. The sample shows how it spells numbers and dates."""
        found = self.match(present, sample.source)
        encoding = self.file.encoding
        encoding = structs.replace(encoding, missing=encoding.missing + read.missing)
        known = {found[f.name]: f.reading for f in encoding.features if f.reading != "text"}
        tallies = {name: examine(sample, name, encoding.missing)[0] for name in known}
        decided = {column.name: column for column in decide(tallies, read, source, known)}
        columns = {name: decided.get(own, Column(own, "text")) for name, own in found.items()}
        for feature in encoding.features:
            if isinstance(feature, Number):
                columns[feature.name].check()
                _check_percent(feature, columns[feature.name], sample, encoding.missing)
        return Predictor(structs.replace(self.file, encoding=encoding.reading(columns)))

    def match(self, present: Sequence[str], source: str) -> dict[str, str]:
        """The table's own name for each column that the model needs."""
        # A name that is exactly one feature's can't also stand for another: X is not x.
        spare = [name for name in present if name not in self.columns]
        found = {
            name: name if name in present else names.matches(name, spare) for name in self.columns
        }
        if lacking := [name for name, own in found.items() if not own]:
            raise FitlineError(
                f"{source} lacks {names.counted(len(lacking), 'column')} that the model needs: "
                f"{names.listed(lacking, 50)}. It has: {names.listed(present, 20)}."
            )
        return {
            name: name if name in present else names.find(name, spare, source) for name in found
        }


def _check_percent(feature: Number, column: Column, sample: Batch, missing: list[str]) -> None:
    """We read 12% as 12, and a workbook stores it as 0.12."""
    if feature.percent == column.percent:
        return
    sizes = np.abs(floats(sample.cells(column.name), column.reading, missing))
    sizes, usual = sizes[sizes > 0], np.exp(feature.fill) if feature.log else abs(feature.fill)
    if len(sizes) and (
        sizes.max() < min(usual / 10, 1)
        if feature.percent
        else sizes.mean() > 10 * usual and usual < 1
    ):
        raise FitlineError(
            f'{sample.source}: column "{column.name}" is about 100 times off the training values, '
            f"whose mean is {usual:.3g}. A cell such as 12% is read as 12, not as 0.12."
        )


def predict_batch(predictor: Predictor, batch: Batch) -> tuple[pl.DataFrame, Substitutions]:
    result = predictor(batch)
    frame = pl.DataFrame(
        [pl.Series(name, getattr(result, name), nan_to_null=True) for name in OUTPUT]
    )
    return frame, Substitutions(result.matrix.filled, result.matrix.unlisted)


def _column(table: Any, index: int) -> pl.Series:
    if isinstance(table, pl.DataFrame):
        return simplified(table.to_series(index))
    cells = table.iloc[:, index]
    if isinstance(cells.dtype, np.dtype) and cells.dtype != object:
        return simplified(pl.Series(cells.to_numpy()))
    # Polars converts pandas' own types only through PyArrow, which may not be installed.
    values = cells.astype(object).where(cells.notna(), None).tolist()
    if all(type(value) in (int, float, type(None)) for value in values):
        return simplified(pl.Series(values, strict=False))
    return pl.Series([value if value is None else str(value) for value in values], dtype=pl.String)
