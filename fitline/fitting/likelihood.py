"""A generalised linear model's pass: its deviance at some coefficients, and its working squares."""

from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any, NamedTuple

import numpy as np

from fitline.algebra.block import Block, Leverage
from fitline.algebra.squares import Squares
from fitline.effects.design import Design
from fitline.effects.matrix import DesignMatrix
from fitline.fitting.condense import as_squares, condensed, sums_by_fold
from fitline.fitting.response import Generalised, Response
from fitline.fitting.rows import Observations, TrainingRows


class Linearised(NamedTuple):
    """The model at some coefficients. Least squares on `folds` gives Newton's next ones."""

    coefficients: np.ndarray  # of [1 X]
    folds: list[Squares]
    deviance: float
    rss: float  # in the target's own units


class NullModel(NamedTuple):
    """Sums over the rows when every coefficient is 0, so that the fit is the target's centre."""

    rows: int
    deviance: float
    weight: float  # the working weights' total

    @staticmethod
    def of(design: Design, response: Generalised, rows: Observations) -> NullModel:
        means = response.inverse_link(_null_fits(design, rows))
        deviance = rows.weights @ response.deviances(rows.actual, means)
        return NullModel(rows.inputs.rows, deviance, rows.weights @ response.slope(means))

    def scaled_to(self, rows: int) -> NullModel:
        """An estimate from a sample, which is enough for a yardstick."""
        return NullModel(rows, self.deviance * rows / self.rows, self.weight * rows / self.rows)


@dataclass(frozen=True)
class Likelihood:
    rows: TrainingRows
    design: Design
    response: Generalised
    as_grams: bool
    null: NullModel
    imaginary: Leverage | None = None  # gives each row's share of some imaginary, average rows

    @staticmethod
    def of(sample: Observations, design: Design, response: Response, as_grams: bool) -> Likelihood:
        assert isinstance(response, Generalised)
        null = NullModel.of(design, response, sample)
        return Likelihood(sample, design, response, as_grams, null)

    def at(self, coefficients: np.ndarray) -> Linearised:
        """One pass. The deviance is no finite number if a prediction overflows."""
        matrix = DesignMatrix(self.design)
        step = _Step(
            self.design, matrix, self.response, coefficients, self.as_grams, self.imaginary
        )
        with np.errstate(over="ignore", invalid="ignore"):
            sums = sums_by_fold(self.rows.map_folds(step.of_rows, "fitting"))
        condensed = {fold: own.condensed for fold, own in sums.items()}
        return Linearised(
            coefficients,
            folds=as_squares(condensed, self.design.width, self.as_grams),
            deviance=sum(own.deviance for own in sums.values()),
            rss=sum(own.rss for own in sums.values()),
        )


def _null_fits(design: Design, rows: Observations) -> np.ndarray:
    return np.zeros(rows.inputs.rows) + design.null_fit(rows.inputs)


@dataclass(frozen=True)
class _Sums:
    condensed: Any  # the working rows, as `condense.condensed` gives them
    deviance: float
    rss: float

    def __add__(self, other: _Sums) -> _Sums:
        condensed = self.condensed + other.condensed
        return _Sums(condensed, self.deviance + other.deviance, self.rss + other.rss)


@dataclass(frozen=True)
class _Step:
    """What a worker needs to make the working rows for one step of Newton's method."""

    design: Design
    matrix: DesignMatrix
    response: Generalised
    coefficients: np.ndarray
    as_grams: bool
    imaginary: Leverage | None

    @np.errstate(all="ignore")  # a step that overflows is halved
    def of_rows(self, rows: Observations) -> _Sums:
        blocks = self.matrix.blocks(rows.inputs, rows.actual)
        return reduce(add, (self._of_block(block, rows.take(own)) for own, block in blocks))

    def _of_block(self, block: Block, rows: Observations) -> _Sums:
        fit = block.times(np.append(self.coefficients, 0)) + self.design.null_fit(rows.inputs)
        means = self.response.inverse_link(fit)
        rss = rows.weights @ (rows.actual - means) ** 2
        actual, weights = self._with_imaginary_rows(block, rows)
        deviance = weights @ self.response.deviances_at(actual, fit, means)
        target, weights = self.response.linearised(actual, weights, fit, means)
        block.weigh(target - self.design.offset(rows.inputs), np.sqrt(weights))
        return _Sums(condensed(block, self.as_grams), float(deviance), float(rss))

    def _with_imaginary_rows(
        self, block: Block, rows: Observations
    ) -> tuple[np.ndarray, np.ndarray]:
        """The target and the weight of each row, pooled with its share of the imaginary ones."""
        if not self.imaginary:
            return rows.actual, rows.weights
        shares = self.imaginary(block)[0]
        average = self.response.inverse_link(_null_fits(self.design, rows))
        return (rows.actual + shares * average) / (1 + shares), rows.weights * (1 + shares)
