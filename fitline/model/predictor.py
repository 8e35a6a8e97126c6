"""Predictions and intervals for some rows: the one way that a model is applied."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from fitline.algebra.block import Leverage
from fitline.algebra.conformal import Bins, margins_at
from fitline.algebra.triangle import from_rows
from fitline.effects.features import Inputs, read_inputs
from fitline.effects.matrix import DesignMatrix, LinearPredictor
from fitline.effects.shapes import Shape, shape
from fitline.errors import FitlineError
from fitline.fitting.response import HUGE
from fitline.model.file import ModelFile
from fitline.names import unique_names
from fitline.once import once
from fitline.table.part import Part

BASE, LIMIT = "(base)", "(limit)"


@dataclass(frozen=True)
class Predictions:
    inputs: Inputs
    fit: np.ndarray  # the sum of the effects
    prediction: np.ndarray  # in the target's own units


class Predictor:
    def __init__(self, model: ModelFile) -> None:
        self.model, self.design = model, model.encoding
        self._response = model.response
        self._linear = LinearPredictor(self.design, np.array(model.weights))
        self._matrix = DesignMatrix(self.design)

    @np.errstate(over="ignore", invalid="ignore")
    def __call__(self, part: Part) -> Predictions:
        inputs = read_inputs(self.design.features, part)
        fit = self._linear(inputs)
        prediction = self._response.predict(fit)
        if not (usable := np.abs(prediction) < HUGE).all():
            raise FitlineError(
                f"{part.where(int(usable.argmin()))}: the prediction overflows. "
                "Look for an extreme value in the row, or for a descent that stopped short."
            )
        return Predictions(inputs, fit, prediction)

    @np.errstate(over="ignore", invalid="ignore")
    def bounds(
        self, found: Predictions, rows: np.ndarray | slice = slice(None)
    ) -> tuple[np.ndarray, np.ndarray]:
        """Lower and upper, or NaN if the model has no interval."""
        interval, fit, prediction = self.model.interval, found.fit[rows], found.prediction[rows]
        if interval is None:
            return np.full_like(fit, np.nan), np.full_like(fit, np.nan)
        inputs = found.inputs.take(rows)
        stretch = np.ones(inputs.rows)
        if self._leverage:
            for own, block in self._matrix.blocks(inputs):
                stretch[own] += self._leverage(block)[0]
        unknown: np.ndarray | float = 0.0
        if any(found.inputs.unlisted.values()):
            quantile = NormalDist().inv_cdf((1 + interval.coverage) / 2)
            unknown = quantile**2 * self._linear.doubt(inputs)
        margins = margins_at(fit, Bins(interval.centres, interval.lower, interval.upper))
        below, above = (np.sqrt(margin**2 * stretch + unknown) for margin in margins)
        lower, upper = self._response.bounds(fit - below, fit + above)
        return np.minimum(lower, prediction), np.maximum(upper, prediction)

    def explain(self, found: Predictions) -> dict[str, np.ndarray]:
        """What each effect adds, measured from its mean over the training rows."""
        means = [effect.mean for effect in self.model.effects]
        offset = self._response.offset
        columns = [np.full_like(found.fit, self._linear.constant + offset + sum(means))]
        for chosen, mean in zip(self.design.groups().values(), means, strict=True):
            columns.append(self._linear.sum_of(chosen, found.inputs) - mean)
        if self.model.limits:
            moved = self._response.link(found.prediction) - found.fit - offset
            columns.append(np.where(np.isin(found.prediction, self.model.limits), moved, 0))
        return dict(zip(self.explained, columns, strict=True))

    @property
    def explained(self) -> list[str]:
        names = [BASE, *(effect.name for effect in self.model.effects)]
        return unique_names([*names, LIMIT] if self.model.limits else names)

    def shapes(self, names: list[str]) -> dict[str, Shape]:
        groups, means = self.design.groups(), {e.name: e.mean for e in self.model.effects}
        found = {n: shape(self.design, self._linear, groups[n], means[n]) for n in names}
        return {name: drawn for name, drawn in found.items() if drawn}

    @once
    def _leverage(self) -> Leverage | None:
        interval = self.model.interval
        if not interval or not interval.inverse:
            return None
        return Leverage(from_rows(interval.inverse), self._matrix.is_sparse)
