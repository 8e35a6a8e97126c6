"""A generalised linear model's pass: its deviance at some coefficients, and its working squares."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from fitline.algebra.block import Block, Leverage
from fitline.algebra.squares import Squares
from fitline.effects.design import Design
from fitline.effects.matrix import DesignMatrix
from fitline.fitting.condense import Condensed, condensed, squares_by_fold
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
        means = _null_means(design, response, rows)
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
        return Likelihood(
            sample, design, response, as_grams, NullModel.of(design, response, sample)
        )

    def at(self, coefficients: np.ndarray) -> Linearised:
        """One pass. The deviance is no finite number if a prediction overflows."""
        working = _WorkingRows(self.design, self.response, coefficients, self.imaginary)
        work, sums = partial(working.condensed, as_grams=self.as_grams), np.zeros(2)

        def results() -> Iterator[tuple[int, Condensed]]:
            for fold, (squares, own_sums) in self.rows.map_folds(work, "fitting"):
                sums[:] += own_sums
                yield fold, squares

        with np.errstate(over="ignore", invalid="ignore"):
            folds = squares_by_fold(results(), self.design.width, self.as_grams)
        return Linearised(coefficients, folds, *sums.tolist())


def _null_means(design: Design, response: Generalised, rows: Observations) -> np.ndarray:
    fit = np.full(rows.inputs.rows, design.target.centre) + design.offset(rows.inputs)
    return response.inverse_link(fit)


class _WorkingRows:
    """The rows of [1 X y] for one step of Newton's method."""

    def __init__(
        self,
        design: Design,
        response: Generalised,
        coefficients: np.ndarray,
        imaginary: Leverage | None,
    ) -> None:
        self._design, self._response, self._imaginary = design, response, imaginary
        self._matrix, self._coefficients = DesignMatrix(design), np.append(coefficients, 0)

    def condensed(self, rows: Observations, as_grams: bool) -> tuple[Condensed, np.ndarray]:
        """Their squares, and their deviance and RSS."""
        sums = np.zeros(2)
        blocks = self._matrix.blocks(rows.inputs, rows.actual)
        with np.errstate(all="ignore"):  # a step that overflows is halved
            weighed = (self._weighed(block, rows.take(own), sums) for own, block in blocks)
            return condensed(weighed, as_grams), sums

    def _weighed(self, block: Block, rows: Observations, sums: np.ndarray) -> Block:
        response, offset = self._response, self._design.offset(rows.inputs)
        fit = block.times(self._coefficients) + (response.target.centre + offset)
        actual, weights, means = rows.actual, rows.weights, response.inverse_link(fit)
        sums += weights @ response.deviances(actual, means), weights @ (actual - means) ** 2
        if self._imaginary:
            shares = weights * self._imaginary(block)[0]
            average = _null_means(self._design, response, rows)
            # A deviance is linear in the target, up to a constant, so a 0 and a 1 give any other.
            of_0, of_1 = (response.deviances(np.full_like(means, y), means) for y in (0, 1))
            sums[0] += shares @ (of_0 + average * (of_1 - of_0))
            actual = (weights * actual + shares * average) / (weights + shares)
            weights = weights + shares
        target, weights = response.linearised(actual, weights, fit, means)
        block.weigh(target - offset, np.sqrt(weights))
        return block
