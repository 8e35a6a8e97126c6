"""Predictions as users get them."""

import logging
from collections import Counter
from dataclasses import dataclass, field

import polars as pl

from fitline.model.predictor import Predictor
from fitline.names import counted, listed
from fitline.table.part import Batch

OUTPUT = ("prediction", "lower", "upper")
_FILLED = "Missing values took the training mean"
_UNLISTED = "Levels that the model doesn't list took the pooled term or the baseline"


@dataclass
class Substitutions:
    """What stood in for values that the model could not use, counted by column."""

    filled: Counter[str] = field(default_factory=Counter)
    unlisted: Counter[str] = field(default_factory=Counter)

    def __add__(self, other: "Substitutions") -> "Substitutions":
        return Substitutions(self.filled + other.filled, self.unlisted + other.unlisted)

    def log(self) -> None:
        for what, counts in ((_FILLED, self.filled), (_UNLISTED, self.unlisted)):
            if counts:
                where = (f"{name} ({counted(count, 'row')})" for name, count in counts.items())
                logging.getLogger("fitline").warning("%s: %s", what, listed(where))


def predict_batch(predictor: Predictor, batch: Batch) -> tuple[pl.DataFrame, Substitutions]:
    result = predictor(batch)
    frame = pl.DataFrame({name: getattr(result, name) for name in OUTPUT}, nan_to_null=True)
    return frame, Substitutions(result.matrix.filled, result.matrix.unlisted)
