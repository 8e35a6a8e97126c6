"""The accumulators that find the few training rows which decide a fit, for a note to name."""

from dataclasses import dataclass, field
from functools import partial
from typing import Self, override

import numpy as np

from fitline.effects.design import Design
from fitline.fitting.response import Response
from fitline.model.notes import FEW, OddRow, odd_cells
from fitline.train.accumulators import Accumulator, Residuals

HUGE_DISTANCE = 10  # Cook's, with the noise measured on the other rows
LARGE_SHARE = 0.1 / FEW  # of the RSS, from which a row may be one of the few that make most of it


@dataclass
class Influence(Accumulator):
    """The first rows with a huge Cook's distance, and those furthest from the fit or the mean."""

    design: Design
    response: Response
    rss: float
    tss: float  # the working target's sum of squares about its mean
    rows: int
    used_freedom: float
    influential: dict[int, OddRow] = field(init=False, default_factory=dict)  # by position
    worst: list[OddRow] = field(init=False, default_factory=list)
    extreme: list[OddRow] = field(init=False, default_factory=list)  # `error` is from the mean

    @override
    def add_block(self, residuals: Residuals) -> None:
        named = partial(_named, self.design, self.response, residuals)
        squares, one_less_h = residuals.weights * residuals.values**2, residuals.one_less_leverage
        # The distance grows with the residual and the leverage, so their extremes clear a block.
        least = one_less_h.min(keepdims=True)
        has_exact_row = least == 0  # which would hide the greatest leverage of the others
        if has_exact_row or self._is_huge(squares.max(keepdims=True), least):
            for row in np.flatnonzero(self._is_huge(squares, one_less_h))[:FEW].tolist():
                position = int(residuals.rows.positions[row])
                self.influential[position] = named(row, squares[row])
        if self.response.needs_newton:
            return  # its working target is far out for any rare event, so see ExtremeCounts
        large = np.flatnonzero(squares > LARGE_SHARE * self.rss)
        self.worst += [named(row, squares[row]) for row in large.tolist()]
        mean = self.design.target.fill - self.design.target.centre
        deviations = residuals.rows.weights * (residuals.target - mean) ** 2
        far = np.flatnonzero(deviations > LARGE_SHARE * self.tss)
        self.extreme += [named(row, deviations[row]) for row in far.tolist()]

    def merge(self, other: Self) -> None:
        self.influential = dict(sorted((self.influential | other.influential).items())[:FEW])
        self.worst += other.worst
        self.extreme += other.extreme

    def _is_huge(self, squares: np.ndarray, one_less_h: np.ndarray) -> np.ndarray:
        """Whether Cook's distance is huge. It never is for a row that is fitted exactly."""
        rss_saved = squares / np.where(one_less_h > 0, one_less_h, np.inf)  # without the row
        others_rss = np.maximum(self.rss - rss_saved, 1e-12 * self.rss)
        noise = others_rss / (self.rows - self.used_freedom - 1)
        # Cook's distance is rss_saved · h / (1 − h) / (used freedom · noise), for the leverage h.
        limit = HUGE_DISTANCE * self.used_freedom * noise
        return rss_saved * (1 - one_less_h) > limit * one_less_h


@dataclass
class ExtremeCounts(Accumulator):
    """The rows with most of the null model's deviance. Even a fit that follows them is ruined."""

    design: Design
    response: Response
    deviance: float = field(init=False, default=0.0)
    extreme: list[OddRow] = field(init=False, default_factory=list)  # `error` is its deviance

    @override
    def add_block(self, residuals: Residuals) -> None:
        rows = residuals.rows
        means = self.response.inverse_link(np.atleast_1d(self.design.null_fit(rows.inputs)))
        deviances = rows.weights * self.response.deviances(rows.actual, means)
        self.deviance += float(deviances.sum())
        large = np.flatnonzero(deviances > LARGE_SHARE * self.deviance)
        for row in large[np.argsort(-deviances[large])[:FEW]].tolist():
            self.extreme.append(_named(self.design, self.response, residuals, row, deviances[row]))

    def merge(self, other: Self) -> None:
        self.deviance += other.deviance
        self.extreme += other.extreme


def _named(
    design: Design, response: Response, residuals: Residuals, row: int, error: float
) -> OddRow:
    source, one = residuals.source, residuals.rows.take(slice(row, row + 1))
    part, actual = source.part.take(source.places(one.positions)), float(one.actual[0])
    predicted = float(response.predict(residuals.fit[row]))
    (cell,) = odd_cells(design, part, one.inputs, one.actual)
    return OddRow(float(error), actual, predicted, *cell)
