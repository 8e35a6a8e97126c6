"""Predictions and intervals for a batch of rows: the one way that a model is applied."""

from dataclasses import dataclass

import numpy as np

from fitline.effects.design import Encoding
from fitline.effects.inputs import Matrix
from fitline.errors import FitlineError
from fitline.model.file import ModelFile
from fitline.table.part import Batch


@dataclass(frozen=True)
class Predictions:
    """In the target's own units. A bound is NaN where there is none."""

    prediction: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    matrix: Matrix


class Predictor:
    def __init__(self, model: ModelFile) -> None:
        self.encoding: Encoding = model.encoding
        self._weights = np.array(model.weights)
        self._inverse = np.zeros((len(self._weights),) * 2)
        self._width = np.nan
        if model.interval:
            self._inverse[np.tril_indices_from(self._inverse)] = np.concatenate(
                model.interval.inverse
            )
            self._width = model.interval.quantile * model.interval.sd

    @np.errstate(over="ignore", invalid="ignore")
    def __call__(self, batch: Batch, bounded: np.ndarray | None = None) -> Predictions:
        """`bounded` says which rows need an interval, which is the dearer part. By default, all."""
        matrix = Matrix(self.encoding, batch)
        centred, margin = np.empty(batch.frame.height), np.full(batch.frame.height, np.nan)
        for rows, block in matrix.blocks():
            terms = block[:-1]
            centred[rows] = self._weights @ terms
            chosen = slice(None) if bounded is None else bounded[rows]
            reach = self._inverse @ terms[:, chosen]
            margin[rows][chosen] = self._width * np.sqrt(1 + np.einsum("ij,ij->j", reach, reach))
        prediction = centred + self.encoding.target.centre
        columns = prediction, prediction - margin, prediction + margin
        prediction, lower, upper = map(np.exp, columns) if self.encoding.target.log else columns
        if not (usable := np.abs(prediction) < 1e150).all():  # its square must be a float too
            raise FitlineError(
                f"{batch.where(int(usable.argmin()))}: the prediction overflows. "
                "Look for an extreme value in the row, or for a descent that stopped short."
            )
        return Predictions(prediction, lower, upper, matrix)
