"""Screening for interactions: which pairs of features would explain a candidate's residuals.

Fitting every pair would take too long. So each is scored on a grid of bins, by the evidence that a
constant for each cell would gain.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import cast

import numpy as np
from msgspec import structs

from fitline.effects.compose import knots
from fitline.effects.design import Design
from fitline.effects.features import Number
from fitline.effects.kinds import Axis, Curve, Levels, Pair
from fitline.fitting.search.candidate import Candidate
from fitline.fitting.search.mains import TAIL, going_on, may_bend

STRONGEST = 25  # features, whose pairs are screened
PAIRS_A_ROUND = 5
LEAST_GAIN = 1  # in log evidence
MOST_CELLS = 400  # of one pair
MOST_LEVELS = 100  # of a category in a pair
FINEST_BINS, GRIDS = 16, 4  # each further grid has half as many bins of a number
FEWEST_KNOTS, MOST_KNOTS = 6, 16
WILD = 3  # standard deviations, at which a residual is clipped: one wild row is no interaction
MEMORY = 0.5  # as Curve.memory, so that a pair fades where no rows lie
_CELL_VARIANCES = np.geomspace(1e-4, 3, 10)[:, None]  # to try as a prior, in noise variances


@dataclass(frozen=True)
class _Binned:
    """Each row's bin of one feature. A number's are in order, so neighbours can be merged."""

    bins: np.ndarray
    count: int
    source: Number | Levels


class PairScreen:
    def __init__(self, start: Candidate, categories: dict[str, Levels]) -> None:
        self._inputs = start.task.sample.inputs
        self._tails = start.task.tails
        sources: dict[str, Number | Levels] = {
            number.name: number for number in may_bend(start.design, start.task.kind)
        }
        sources |= {name: e for name, e in categories.items() if e.width <= MOST_LEVELS}
        strongest = sorted(sources, key=lambda name: -_importance(start, name))[:STRONGEST]
        self._binned = {name: _binned(self._inputs[name], sources[name]) for name in strongest}
        self._tried = {frozenset(effect.features) for effect in start.design.effects}

    def best(self, candidate: Candidate, room: int) -> list[Pair]:
        """The most promising of the pairs not yet tried, within `room` terms."""
        weights, scores = _scores(candidate)
        gains = {
            (one, other): _gain(self._binned[one], self._binned[other], weights, scores)
            for one, other in combinations(self._binned, 2)
            if frozenset([one, other]) not in self._tried
        }
        pairs = []
        # A town and its size may gain the same. Names then decide, and not rounding errors.
        ranked = sorted(gains, key=lambda names: (-round(gains[names], 6), sorted(names)))
        for names in ranked[:PAIRS_A_ROUND]:
            if gains[names] <= LEAST_GAIN:
                break
            first, second = self._axes(names, gains[names])
            if min(first.width, second.width) > 1:
                self._tried.add(frozenset(names))
                if first.width * second.width <= min(room, MOST_CELLS):
                    pairs.append(Pair(first, second))
                    room -= pairs[-1].width
        return pairs

    def _axes(self, names: tuple[str, str], gain: float) -> list[Axis]:
        """The more a pair promises, the more knots its numbers get."""
        sides = [self._binned[name] for name in names]
        levels = max(1 if isinstance(side.source, Number) else side.count for side in sides)
        count = int(min(np.clip(np.sqrt(gain), FEWEST_KNOTS, MOST_KNOTS), MOST_CELLS / levels))
        sources = (side.source for side in sides)
        return [self._curve(own, count) if isinstance(own, Number) else own for own in sources]

    def _curve(self, number: Number, count: int) -> Curve:
        at = knots(self._inputs[number.name], count, TAIL)
        curve = going_on(number, at, self._tails, memory=MEMORY)
        if len(at) < 2:  # it varies only in its tails, so it has no part in a pair
            return curve
        nodes, amounts = curve.touched(self._inputs)
        shares = np.bincount(nodes.ravel(), amounts.ravel(), len(at)) / self._inputs.rows
        return structs.replace(curve, shares=tuple(shares.tolist()))


def categories_of(design: Design) -> dict[str, Levels]:
    """The main effect of each feature that is no number."""
    mains = {effect.features: effect for effect in design.effects}
    names = (feature.name for feature in design.features if not isinstance(feature, Number))
    return {name: cast(Levels, mains[name,]) for name in names if (name,) in mains}


def _importance(candidate: Candidate, name: str) -> float:
    """The standard deviation of a feature's main effects."""
    own = [i for i, effect in enumerate(candidate.design.effects) if effect.features == (name,)]
    return float(candidate.predictor.sum_of(own, candidate.task.sample.inputs).std())


def _binned(values: np.ndarray, source: Number | Levels) -> _Binned:
    if not isinstance(source, Number):
        return _Binned(values, source.width + 1, source)
    ordered = np.sort(values)
    twice_the_rank = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")
    return _Binned(twice_the_rank * FINEST_BINS // (2 * len(values) + 1), FINEST_BINS, source)


def _scores(candidate: Candidate) -> tuple[np.ndarray, np.ndarray]:
    """Each row's weight, and its weighted residual in standard deviations of the noise."""
    sample = candidate.task.sample
    fit = candidate.predictor(sample.inputs)
    residuals, variances = candidate.task.response.pearson(sample.actual, fit)
    standardised = (residuals / np.sqrt(candidate.posterior.noise_variance)).clip(-WILD, WILD)
    variances = variances / variances.mean()
    weights, scores = sample.weights * variances, sample.weights * np.sqrt(variances) * standardised
    # Clipping a rare event moves the mean, which every pair would then seem to explain.
    return weights, scores - weights * scores.sum() / weights.sum()


def _gain(one: _Binned, other: _Binned, weights: np.ndarray, scores: np.ndarray) -> float:
    """The most log evidence that a constant for each cell gains, on any grid and prior."""
    cells, size = one.bins * other.count + other.bins, one.count * other.count
    by_cell = np.stack([np.bincount(cells, weights, size), np.bincount(cells, scores, size)])
    grid, best = by_cell.reshape(2, one.count, other.count), 0.0
    for _ in range(GRIDS):
        rows, sums = grid.reshape(2, -1)
        fit = sums**2 * _CELL_VARIANCES / (1 + rows * _CELL_VARIANCES)
        complexity = np.log1p(rows * _CELL_VARIANCES)
        best = max(best, np.sum(fit - complexity, axis=1).max() / 2)
        if isinstance(one.source, Number):
            grid = grid[:, ::2] + grid[:, 1::2]
        if isinstance(other.source, Number):
            grid = grid[:, :, ::2] + grid[:, :, 1::2]
    return best
