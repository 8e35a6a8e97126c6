"""Predictions and intervals for some rows: the one way that a model is applied."""

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np

from fitline.algebra.block import Leverage
from fitline.algebra.conformal import Bins, margins_at
from fitline.algebra.triangle import from_rows
from fitline.effects.design import Design
from fitline.effects.features import Inputs, read_inputs
from fitline.effects.matrix import BLOCK_CELLS, DesignMatrix, LinearPredictor, averaged_block
from fitline.effects.purify import purified
from fitline.effects.shapes import Shape, shape
from fitline.errors import FitlineError
from fitline.fitting.response import HUGE
from fitline.model.beyond import PastTheRange
from fitline.model.file import ModelFile
from fitline.model.unseen_rows import UnseenRows
from fitline.names import unique_names
from fitline.past.origins import Origins
from fitline.table.part import Part

BASE, LIMIT = "(base)", "(limit)"


@dataclass(frozen=True)
class Predictions:
    inputs: Inputs
    fit: np.ndarray  # the sum of the effects
    prediction: np.ndarray  # in the target's own units
    for_new_levels: dict[str, np.ndarray]  # what the fit has for them, by category
    is_unseen: np.ndarray | None  # has a combination of values that training never saw
    origins: Origins | None = None  # in a forecast


class Predictor:
    def __init__(self, model: ModelFile) -> None:
        self.model, self.design = model, model.encoding
        self._response = model.response
        self._linear = LinearPredictor(self.design, np.array(model.weights))
        self._matrix = DesignMatrix(self.design)
        self._beyond = PastTheRange(model, self._linear)
        self._unseen = UnseenRows(model, self._linear)

    @np.errstate(over="ignore", invalid="ignore")
    def __call__(self, part: Part) -> Predictions:
        inputs = read_inputs(self.design.inputs, part)
        fit = self._linear(inputs)
        for_new_levels = self._unseen.for_new_levels(inputs, fit)
        fit = sum(for_new_levels.values(), fit)
        prediction = self._response.predict(fit, self._beyond.trend(inputs))
        if not (usable := np.abs(prediction) < HUGE).all():
            raise FitlineError(
                f"{part.where(int(usable.argmin()))}: the prediction overflows. "
                "Look for an extreme value in the row, or for a descent that stopped short."
            )
        is_unseen = self._unseen.combinations(inputs)
        return Predictions(inputs, fit, prediction, for_new_levels, is_unseen)

    @np.errstate(over="ignore", invalid="ignore")
    def bounds(
        self, found: Predictions, rows: np.ndarray | slice = slice(None)
    ) -> tuple[np.ndarray, np.ndarray]:
        """Lower and upper, or NaN if the model has no interval."""
        interval, fit, prediction = self.model.interval, found.fit[rows], found.prediction[rows]
        if interval is None:
            return np.full_like(fit, np.nan), np.full_like(fit, np.nan)
        inputs = found.inputs.take(rows)
        has_unknown_levels = any(found.inputs.unlisted.values())
        leverages = self._leverages(inputs, has_unknown_levels and interval.averages_levels)
        stretch = interval.noise + leverages
        doubt = self._unseen.doubt(inputs) if has_unknown_levels else 0.0
        if self.model.combinations and found.is_unseen is not None:
            doubt = doubt + found.is_unseen[rows] * self.model.combinations.variance
        if self.model.extrapolation:
            doubt = doubt + self._beyond.doubt(inputs)
        unknown = NormalDist().inv_cdf((1 + interval.coverage) / 2) ** 2 * doubt
        margins = margins_at(fit, Bins(interval.centres, interval.lower, interval.upper))
        below, above = (np.sqrt(margin**2 * stretch + unknown) for margin in margins)
        fall: np.ndarray | float = 0
        if self.model.extrapolation:
            past = self._beyond.widening(inputs)
            below, above, fall = below + past.below, above + past.above, past.fall
        lower, upper = self._response.bounds(fit - below, fit + above, fall)
        return np.minimum(lower, prediction), np.maximum(upper, prediction)

    def explain(self, found: Predictions) -> dict[str, np.ndarray]:
        """What each effect adds, measured from its mean over the training rows."""
        return dict(zip(self.explained, self._contributions(found), strict=True))

    def _contributions(self, found: Predictions) -> list[np.ndarray]:
        design, linear = self._as_described
        effects, groups = self.model.effects, design.groups()
        correction = self._response.log_correction
        base = linear.constant + correction + sum(effect.mean for effect in effects)
        columns = [np.full_like(found.fit, base)]
        if design.exposure:
            columns.append(found.inputs[design.exposure.name])
        for effect in effects:
            own = linear.sum_of(groups[effect.name], found.inputs) - effect.mean
            columns.append(own + found.for_new_levels.get(effect.name, 0))
        if self.model.limits:
            corrected = found.fit + correction
            with np.errstate(over="ignore"):
                is_limited = found.prediction != self._response.inverse_link(corrected)
            moved = self._response.link(found.prediction) - corrected
            columns.append(np.where(is_limited, moved, 0))
        return columns

    @property
    def explained(self) -> list[str]:
        names = [BASE, self.design.exposure.label] if self.design.exposure else [BASE]
        names += [effect.name for effect in self.model.effects]
        return unique_names([*names, LIMIT] if self.model.limits else names)

    def shapes(self, names: list[str]) -> dict[str, Shape]:
        design, linear = self._as_described
        groups, effects = design.groups(), {e.name: e for e in self.model.effects}
        found = {
            name: shape(design, linear, groups[name], effect.mean, effect.between)
            for name, effect in zip(names, map(effects.__getitem__, names), strict=True)
        }
        return {name: drawn for name, drawn in found.items() if drawn}

    @cached_property
    def _as_described(self) -> tuple[Design, LinearPredictor]:
        """The same fit, divided as the model's `effects` are."""
        if not self.model.purifies_pairs:
            return self.design, self._linear
        pure = purified(self.design, np.array(self.model.weights))
        return pure.design, LinearPredictor(pure.design, pure.weights)

    def _leverages(self, inputs: Inputs, averages_levels: bool) -> np.ndarray:
        leverages = np.zeros(inputs.rows)
        if self._root is None:
            return leverages
        for own, block in self._matrix.blocks(inputs):
            leverages[own] = self._leverage(block)[0]
        if averages_levels:
            unknown = np.flatnonzero(self._unseen.has_unknown_level(inputs))
            blocks = len(unknown) * self.design.width // BLOCK_CELLS + 1
            for rows in np.array_split(unknown, blocks):
                columns = averaged_block(self.design, inputs.take(rows)).columns
                leverages[rows] = np.sum((self._root @ columns) ** 2, axis=0)
        return leverages

    @cached_property
    def _root(self) -> np.ndarray | None:
        interval = self.model.interval
        return from_rows(interval.inverse) if interval and interval.inverse else None

    @cached_property
    def _leverage(self) -> Leverage:
        assert self._root is not None
        return Leverage(self._root, self._matrix.is_sparse)
