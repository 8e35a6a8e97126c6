"""What `train` gathers from the residuals of its rows.

Each part of the table gets an empty copy of each accumulator, and adds its rows to it. The
copies are then merged. A field that is no argument holds what has been gathered.
"""

from dataclasses import dataclass, field
from functools import partial
from typing import Self, override

import numpy as np

from fitline.algebra.block import Block, Products, Sparse
from fitline.algebra.totals import UnitTotals
from fitline.effects.design import Design
from fitline.effects.features import Inputs
from fitline.fitting.response import Response
from fitline.fitting.rows import Observations
from fitline.model.notes import FEW, OddRow, odd_cells
from fitline.split.dataset import Rows
from fitline.split.keys import ranks, sampled
from fitline.train.fold_models import FoldModels

CALIBRATION_ROWS, DESCRIBING_ROWS = 20_000, 5_000
HUGE_DISTANCE = 10  # Cook's, with the noise measured on the other rows
LARGE_SHARE = 0.1 / FEW  # of the RSS, from which a row may be one of the few that make most of it


@dataclass(frozen=True)
class Residuals:
    """The residuals of one block of training rows."""

    source: Rows
    rows: Observations
    block: Block  # of [1 X]
    fit: np.ndarray
    target: np.ndarray  # the working target, which is centred
    weights: np.ndarray  # the working weights
    values: np.ndarray  # the residuals e of the working target
    one_less_leverage: np.ndarray  # 0 for a row that is fitted exactly
    meat_rows: Block  # as Leverage gives them
    clusters: np.ndarray | None  # of every row of the source
    fold_models: FoldModels

    def named(self, row: int, error: float, design: Design, response: Response) -> OddRow:
        """One of the rows, as a note would name it."""
        one = self.rows.take(slice(row, row + 1))
        part, actual = self.source.part.take(self.source.places(one.positions)), one.actual[0]
        predicted = response.predict(self.fit[row])
        (cell,) = odd_cells(design, part, one.inputs, one.actual)
        return OddRow(float(error), float(actual), float(predicted), *cell)


@dataclass
class Accumulator:
    def add_block(self, residuals: Residuals) -> None:
        """Takes in one block."""

    def add_part(self, rows: Observations, models: FoldModels) -> None:
        """Takes in a whole part, which is quicker for one that needs only a few of its rows."""

    def merge(self, other: Self) -> None:
        raise NotImplementedError


class TooManyClustersError(Exception):
    pass


@dataclass
class RobustMeat(Accumulator):
    """The meat of HC3: Σ x·xᵀ·(w·e)² / (1 − leverage)², for the weights w."""

    residual_sd: float  # stands in where the fit is exact, as for a level's only row
    products: Products | None = field(init=False, default=None)

    @override
    def add_block(self, residuals: Residuals) -> None:
        divisors, weights = residuals.one_less_leverage, residuals.weights
        sizes = self.residual_sd * np.sqrt(weights)
        np.divide(weights * residuals.values, divisors, out=sizes, where=divisors > 0)
        self._plus(residuals.meat_rows.scaled(sizes).products())

    def merge(self, other: Self) -> None:
        if other.products:
            self._plus(other.products)

    def _plus(self, products: Products) -> None:
        self.products = self.products + products if self.products else products


@dataclass
class ClusterScores(Accumulator):
    """Each cluster's Σ x·w·e."""

    most: int
    totals: UnitTotals = field(init=False, default_factory=UnitTotals)

    @override
    def add_block(self, residuals: Residuals) -> None:
        assert residuals.clusters is not None
        clusters = residuals.clusters[residuals.source.places(residuals.rows.positions)]
        ids, places = np.unique(clusters, return_inverse=True)
        self._plus(ids, self._sums(residuals, places, len(ids)))

    def merge(self, other: Self) -> None:
        if len(other.totals.sums):
            self._plus(*other.totals.by_id())

    def _sums(self, residuals: Residuals, places: np.ndarray, count: int) -> np.ndarray:
        scores = residuals.meat_rows.scaled(residuals.weights * residuals.values)
        return scores.totals(places, count)

    def _plus(self, ids: np.ndarray, sums: np.ndarray) -> None:
        self.totals.add(ids, sums)
        if len(self.totals.sums) > self.most:
            raise TooManyClustersError


@dataclass
class ClusterShares(ClusterScores):
    """Each cluster's Σ a², where a is a row's part in a coefficient: an entry of (XᵀX)⁻¹Xᵀ.

    For the other columns, a wide category's, that would take too long. A level's coefficient rests
    mostly on its own rows, so x stands in for a.
    """

    columns: list[int]  # of [1 X]
    bread: np.ndarray  # has a line for each of them

    def _sums(self, residuals: Residuals, places: np.ndarray, count: int) -> np.ndarray:
        rows = residuals.meat_rows.scaled(np.sqrt(residuals.weights))
        sums = np.zeros((count, self.bread.shape[1]))
        if isinstance(rows, Sparse):
            sums = rows.squared().totals(places, count)
        sums[:, self.columns] = rows.mapped(self.bread).squared().totals(places, count)
        return sums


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
        named = partial(residuals.named, design=self.design, response=self.response)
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
            self.extreme.append(residuals.named(row, deviances[row], self.design, self.response))

    def merge(self, other: Self) -> None:
        self.deviance += other.deviance
        self.extreme += other.extreme


@dataclass
class Calibration(Accumulator):
    """The fit and the residual of a sample of the rows, under models that never saw them."""

    rows: int
    samples: list[np.ndarray] = field(init=False, default_factory=list)

    @override
    def add_part(self, rows: Observations, models: FoldModels) -> None:
        chosen = np.flatnonzero(sampled(ranks(rows.positions), CALIBRATION_ROWS, self.rows))
        sample = rows.take(chosen[models.is_typical[rows.folds[chosen]]])
        for own, block in models.matrix.blocks(sample.inputs):
            some = sample.take(own)
            fit = models.fits(block, some)
            errors = models.response.link(some.actual) - fit
            stretch = np.sqrt(1 + models.leverages(block, some.folds))
            self.samples.append(np.stack([ranks(some.positions), fit, errors / stretch]))

    def shuffled(self) -> tuple[np.ndarray, np.ndarray]:
        """The fits and the residuals. In the table's order, equal fits may be sorted by target."""
        row_ranks, fits, residuals = np.hstack(self.samples)
        order = np.argsort(row_ranks)
        return fits[order], residuals[order]

    def merge(self, other: Self) -> None:
        self.samples += other.samples


@dataclass
class HeldOutErrors(Accumulator):
    """The squared errors, in the target's own units, of the models that never saw each row."""

    sse: float = field(init=False, default=0.0)

    @np.errstate(over="ignore", invalid="ignore")
    @override
    def add_block(self, residuals: Residuals) -> None:
        rows, models = residuals.rows, residuals.fold_models
        predicted = models.response.predict(models.fits(residuals.block, rows))
        weights = rows.weights * models.exists.take(rows.folds)
        self.sse += float(weights @ (rows.actual - predicted) ** 2)

    def merge(self, other: Self) -> None:
        self.sse += other.sse


@dataclass
class UnweightedRss(Accumulator):
    """A new row comes without a weight, so its interval counts every row alike."""

    rss: float = field(init=False, default=0.0)

    @override
    def add_block(self, residuals: Residuals) -> None:
        self.rss += float((residuals.weights / residuals.rows.weights) @ residuals.values**2)

    def merge(self, other: Self) -> None:
        self.rss += other.rss


@dataclass
class Sample(Accumulator):
    """The features of some rows, which show where to describe an effect."""

    rows: int
    inputs: list[Inputs] = field(init=False, default_factory=list)
    weights: list[np.ndarray] = field(init=False, default_factory=list)  # the working weights

    @override
    def add_block(self, residuals: Residuals) -> None:
        is_chosen = sampled(ranks(residuals.rows.positions), DESCRIBING_ROWS, self.rows)
        self.inputs.append(residuals.rows.inputs.take(np.flatnonzero(is_chosen)))
        self.weights.append(residuals.weights[is_chosen])

    def merge(self, other: Self) -> None:
        self.inputs += other.inputs
        self.weights += other.weights
