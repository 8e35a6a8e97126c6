"""Which pairs of features would explain what is left, judged on coarse grids of the residuals."""

from dataclasses import dataclass
from itertools import combinations
from typing import cast

import numpy as np

from fitline.effects.design import Design
from fitline.effects.features import Number
from fitline.effects.kinds import Axis, Levels, Pair
from fitline.normalise.chosen import curve, knots
from fitline.normalise.search.candidate import Candidate
from fitline.normalise.search.mains import TAIL

STRONGEST = 25  # features
LEAST_GAIN = 1  # in log evidence
PAIRS_A_ROUND = 5
MOST_CELLS = 400  # of one pair
MOST_LEVELS = 100
_FINEST = 16
_PRIORS = np.geomspace(1e-4, 3, 10)[:, None]  # a cell's variance, beside that of the noise


@dataclass(frozen=True)
class _Binned:
    """A feature's rows in bins. Those of a number are in order, so neighbours can be merged."""

    bins: np.ndarray
    count: int
    number: Number | None
    levels: Levels | None


class Scout:
    def __init__(self, design: Design, start: Candidate) -> None:
        self._inputs = start.task.sample.inputs
        numbers = {
            number.name: number
            for number in design.numbers
            if number.name not in start.task.straight
        }
        levels = {
            name: e for name, e in categories_of(design, start).items() if e.width <= MOST_LEVELS
        }
        strengths = {name: _strength(start, name) for name in [*numbers, *levels]}
        self._binned = {
            name: self._bin(name, numbers.get(name), levels.get(name))
            for name in sorted(strengths, key=lambda name: -strengths[name])[:STRONGEST]
        }
        self._tried = {frozenset(effect.features) for effect in start.effects}

    def best(self, fitted: Candidate, room: int) -> list[Pair]:
        """The most promising of those not yet tried, within `room` terms."""
        weights = fitted.task.sample.weights
        residuals = (fitted.task.y - fitted.fit_values) / np.sqrt(fitted.evidence.noise)
        scores = weights * residuals.clip(-3, 3)  # one wild row is no interaction
        gains = {
            names: _gain(self._binned[names[0]], self._binned[names[1]], weights, scores)
            for names in combinations(self._binned, 2)
            if frozenset(names) not in self._tried
        }
        pairs = []
        for names in sorted(gains, key=lambda names: -gains[names])[:PAIRS_A_ROUND]:
            pair = self._pair(names, gains[names]) if gains[names] > LEAST_GAIN else None
            self._tried |= {frozenset(names)} if pair else set()
            if pair and pair.width <= min(room, MOST_CELLS):
                pairs.append(pair)
                room -= pair.width
        return pairs

    def _bin(self, name: str, number: Number | None, levels: Levels | None) -> _Binned:
        values = self._inputs[name]
        if levels:
            return _Binned(values, levels.width + 1, None, levels)
        ordered = np.sort(values)
        middles = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")
        return _Binned(middles * _FINEST // (2 * len(values) + 1), _FINEST, number, None)

    def _pair(self, names: tuple[str, str], gain: float) -> Pair | None:
        one, other = (self._binned[name] for name in names)
        levels = max((side.count for side in (one, other) if side.levels), default=1)
        size = int(min(np.clip(np.sqrt(gain), 6, _FINEST), max(MOST_CELLS / levels, 2)))
        axes = [self._axis(side, size) for side in (one, other)]
        return Pair(*axes) if all(axis.width > 1 for axis in axes) else None

    def _axis(self, side: _Binned, size: int) -> Axis:
        if side.levels:
            return side.levels
        assert side.number
        return curve(side.number, knots(self._inputs[side.number.name], size, TAIL), memory=0.5)


def categories_of(design: Design, fitted: Candidate) -> dict[str, Levels]:
    """The main effect of each feature that is no number."""
    mains = {effect.features: effect for effect in fitted.effects}
    names = (feature.name for feature in design.features if not isinstance(feature, Number))
    return {name: cast(Levels, mains[name,]) for name in names if (name,) in mains}


def _strength(fitted: Candidate, name: str) -> float:
    own = [index for index, effect in enumerate(fitted.effects) if effect.features == (name,)]
    return float(fitted.weighted.total(fitted.task.sample.inputs, own).std())


def _gain(one: _Binned, other: _Binned, weights: np.ndarray, scores: np.ndarray) -> float:
    """The most log evidence that a constant for each cell gains, on a fine or a coarser grid."""
    cells, shape = one.bins * other.count + other.bins, (one.count, other.count)
    grids = np.stack(
        [
            np.bincount(cells, values, one.count * other.count).reshape(shape)
            for values in (weights, scores)
        ]
    )
    best = 0.0
    for _ in range(4):
        counts, sums = grids.reshape(2, -1)
        gains = sums**2 * _PRIORS / (1 + counts * _PRIORS) - np.log1p(counts * _PRIORS)
        best = max(best, gains.sum(axis=1).max() / 2)
        if one.number:
            grids = grids[:, ::2] + grids[:, 1::2]
        if other.number:
            grids = grids[:, :, ::2] + grids[:, :, 1::2]
    return best
