"""Predictions and intervals for some rows: the one way that a model is applied."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from fitline.algebra.block import Leverage
from fitline.algebra.triangle import from_rows
from fitline.effects.features import Inputs, read_inputs
from fitline.effects.matrix import Matrix, Weighted
from fitline.effects.shapes import Shape, shape
from fitline.errors import FitlineError
from fitline.model.file import ModelFile
from fitline.names import unique_names
from fitline.once import once
from fitline.table.part import Part

BASE, LIMIT = "(base)", "(limit)"


@dataclass(frozen=True)
class Predictions:
    inputs: Inputs
    fit: np.ndarray  # the sum of the effects, in logs for a logged target
    prediction: np.ndarray  # in the target's own units


class Predictor:
    def __init__(self, model: ModelFile) -> None:
        self.model, self.design = model, model.encoding
        self._weighted = Weighted(self.design.effects, np.array(model.weights))
        self._matrix = Matrix(self.design.effects)

    @np.errstate(over="ignore", invalid="ignore")
    def __call__(self, part: Part) -> Predictions:
        inputs = read_inputs(self.design.features, part)
        target = self.design.target
        fit = self._weighted.total(inputs) + target.centre
        prediction = self._limited(target.back(fit + np.log(self.model.scale)))
        if not (usable := np.abs(prediction) < 1e150).all():  # its square must be a float too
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
        stretch = 1 + (leverages(self._matrix, self._leverage, inputs) if self._leverage else 0)
        unknown = 0.0
        if any(found.inputs.unlisted.values()):
            unknown = NormalDist().inv_cdf((1 + interval.coverage) / 2) ** 2 * self._weighted.doubt(
                inputs
            )
        below, above = (
            np.sqrt(np.interp(fit, interval.centres, margins) ** 2 * stretch + unknown)
            for margins in (interval.lower, interval.upper)
        )
        lower, upper = map(self.design.target.back, (fit - below, fit + above))
        if self.model.limits and self.model.limits[0] == 0:
            lower = lower.clip(0)
        return np.minimum(lower, prediction), np.maximum(upper, prediction)

    def explain(self, found: Predictions) -> dict[str, np.ndarray]:
        """What each effect adds, measured from its mean over the training rows."""
        model, target = self.model, self.design.target
        means = [effect.mean for effect in model.effects]
        lift = np.log(model.scale)
        columns = [
            np.full_like(found.fit, self._weighted.constant + target.centre + lift + sum(means))
        ]
        for chosen, mean in zip(self.design.groups().values(), means, strict=True):
            columns.append(self._weighted.total(found.inputs, chosen) - mean)
        if model.limits:
            is_limited = np.isin(found.prediction, model.limits)
            columns.append(
                np.where(is_limited, target.forward(found.prediction) - found.fit - lift, 0)
            )
        return dict(zip(self.explained, columns, strict=True))

    @property
    def explained(self) -> list[str]:
        names = [BASE, *(effect.name for effect in self.model.effects)]
        return unique_names([*names, LIMIT] if self.model.limits else names)

    def shapes(self, names: list[str]) -> dict[str, Shape]:
        groups, means = self.design.groups(), {e.name: e.mean for e in self.model.effects}
        found = {
            name: shape(self.design, self._weighted, groups[name], means[name]) for name in names
        }
        return {name: drawn for name, drawn in found.items() if drawn}

    def _limited(self, values: np.ndarray) -> np.ndarray:
        return values.clip(*self.model.limits) if self.model.limits else values

    @once
    def _leverage(self) -> Leverage | None:
        interval = self.model.interval
        if not interval or not interval.inverse:
            return None
        return Leverage(from_rows(interval.inverse), self._matrix.is_sparse)


def leverages(matrix: Matrix, leverage: Leverage, inputs: Inputs) -> np.ndarray:
    found = np.empty(inputs.rows)
    for rows, block in matrix.blocks(inputs):
        found[rows], _ = leverage(block)
    return found
