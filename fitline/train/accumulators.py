"""What `train` gathers from the residuals of its rows.

Each part of the table gets an empty copy of each accumulator, and adds its rows to it. The
copies are then merged. A field that is no argument holds what has been gathered.
"""

from dataclasses import dataclass, field
from typing import Self, override

import numpy as np

from fitline.algebra.block import Block, Products, Sparse
from fitline.algebra.totals import UnitTotals
from fitline.effects.features import Inputs
from fitline.fitting.rows import Observations
from fitline.split.dataset import Rows
from fitline.split.keys import ranks, sampled
from fitline.train.fold_models import FoldModels

CALIBRATION_ROWS, DESCRIBING_ROWS = 20_000, 5_000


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
