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
    """Its design ends with those axes of the pairs that were no main effects yet."""

    design: Design
    weights: np.ndarray
    sums: list[np.ndarray]  # for each added term, the columns of a pair that add up to it

    def gram(self, gram: np.ndarray) -> np.ndarray:
        """Extends the Gram matrix of the first design's [1 X] to this one's."""
        for _ in ("lines", "columns"):
            gram = np.vstack([gram, *(gram[columns].sum(axis=0) for columns in self.sums)]).T
        return gram


def purified(design: Design, weights: np.ndarray) -> Purified:
    columns = columns_by_effect(design.effects)
    own = {effect: weights[at] for effect, at in columns.items()}
    sums: list[np.ndarray] = []
    for pair in (effect for effect in design.effects if isinstance(effect, Pair)):
        places = np.arange(pair.width).reshape(pair.first.width, pair.second.width)
        sides = (pair.first, pair.second, places), (pair.second, pair.first, places.T)
        for axis, other, cells in sides:
            if shares := other.shares_of_terms():
                marginal = own[pair][cells] @ shares
                own[pair][cells] -= marginal[:, None]
                if axis not in own:
                    sums.extend(np.take(columns[pair], cells))
                own[axis] = own.get(axis, 0) + marginal
    return Purified(design.with_effects(own), np.concatenate([weights[:1], *own.values()]), sums)
