"""Moving what a pair adds on average to the main effects of its two features.

A searched pair has a term for every cell, so it may hold much of a main effect, even of the
opposite sign. Once it is purified, a main effect is its feature's partial dependence: how the mean
fit changes if the feature is changed in every row. No row's fit changes.
"""

from dataclasses import dataclass

import numpy as np

from fitline.effects.design import Design
from fitline.effects.kinds import Pair, columns_by_effect


@dataclass(frozen=True)
class Purified:
    """The same fit with purified pairs. Axes that were no main effects end its design."""

    design: Design
    weights: np.ndarray
    sums: list[np.ndarray]  # for each added term, the columns of a pair that add up to it

    def gram(self, gram: np.ndarray) -> np.ndarray:
        """Extends the Gram matrix of the first design's [1 X] to this one's."""
        return self._with_sums(self._with_sums(gram).T)

    def _with_sums(self, matrix: np.ndarray) -> np.ndarray:
        return np.vstack([matrix, *(matrix[lines].sum(axis=0) for lines in self.sums)])


def purified(design: Design, weights: np.ndarray) -> Purified:
    """Averages each pair over each axis whose shares are known, and gives the other that mean."""
    columns = columns_by_effect(design.effects)
    by_effect = {effect: weights[at] for effect, at in columns.items()}
    sums: list[np.ndarray] = []
    for pair in (effect for effect in design.effects if isinstance(effect, Pair)):
        places = np.arange(pair.width).reshape(pair.first.width, pair.second.width)
        sides = (pair.first, pair.second, places), (pair.second, pair.first, places.T)
        for axis, other, cells in sides:
            if shares := other.shares_of_terms():
                marginal = by_effect[pair][cells] @ shares
                by_effect[pair][cells] -= marginal[:, None]
                if axis not in by_effect:
                    sums.extend(np.take(columns[pair], cells))
                by_effect[axis] = by_effect.get(axis, 0) + marginal
    moved = np.concatenate([weights[:1], *by_effect.values()])
    return Purified(design.with_effects(by_effect), moved, sums)
