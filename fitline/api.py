"""The public `fitline.Model`."""

import re
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TypeVar

import polars as pl

from fitline.errors import FitlineError
from fitline.load.header import by_position
from fitline.load.source import Wanted, part_rows
from fitline.model.file import Estimate, ModelFile
from fitline.model.matching import match_columns, predictor_for
from fitline.model.output import Substitutions, predict_batch
from fitline.params import Read
from fitline.project import paths
from fitline.table import frames
from fitline.table.part import Batch
from fitline.table.passes import map_parts

Frame = TypeVar("Frame")
_SOURCE = "The table"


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
        present = frames.column_names(table)
        positions = self.file.encoding.positions
        if positions and all(re.fullmatch(r"(column_)?\d+", name) for name in present):
            present = by_position(
                len(present), Wanted(self.columns, self.target, positions), _SOURCE
            )
        found = match_columns(self.columns, present, _SOURCE)
        # Without any column, the frame would forget how many rows it has.
        needed = found.values() or present[:1]
        frame = frames.to_polars(table, {name: present.index(name) for name in needed})
        size = part_rows(frame.width or 1)
        starts = range(0, frame.height or 1, size)
        batches = [Batch(frame.slice(start, size), _SOURCE, start, "row") for start in starts]
        predictor = predictor_for(self.file, found, batches[0], Read())
        results = list(map_parts(partial(predict_batch, predictor), batches, "predicting"))
        sum((substitutions for _, substitutions in results), Substitutions()).log()
        return frames.like(table, pl.concat(predictions for predictions, _ in results))
