"""The terms that the baselines would have, so that a penalty can treat them like any level."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from fitline.effects.design import Design
from fitline.effects.kinds import AnyEffect, Levels, Pair, Term, columns_by_effect
from fitline.effects.units import key

Sum = list[tuple[Term, int]]  # terms, each with its sign


def baseline_terms(design: Design) -> np.ndarray:
    """A column for each such term: the combination of the columns of [1 X y] that gives it."""
    places = {key(term): place for place, term in enumerate(design.terms())}
    sums = [own for effect in design.effects for own in _baseline_sums(effect)]
    matrix = np.zeros((design.width + 1, len(sums)))
    for column, own in enumerate(sums):
        for term, sign in own:
            matrix[places[key(term)], column] = sign
    if not design.intercept:  # the ones are then the sum of the widest category's levels
        for effect, columns in columns_by_effect(design.effects).items():
            if isinstance(effect, Levels) and effect.baseline is None:
                matrix[columns] += matrix[0]
                matrix[0] = 0
    return matrix


def _baseline_sums(effect: AnyEffect) -> Iterator[Sum]:
    """A baseline is 1 less the other levels. In a pair, it meets each node of the other effect."""
    if isinstance(effect, Levels) and effect.baseline is not None:
        yield [((), 1), *((term, -1) for term in effect.terms())]
    if isinstance(effect, Pair):
        first, second = effect.first, effect.second
        second_baselines = list(_baseline_sums(second))
        cells = [
            *product(_baseline_sums(first), _own_sums(second) + second_baselines),
            *product(_own_sums(first), second_baselines),
        ]
        for one, other in cells:
            yield [(a + b, sign_a * sign_b) for (a, sign_a), (b, sign_b) in product(one, other)]


def _own_sums(effect: AnyEffect) -> list[Sum]:
    return [[(term, 1)] for term in effect.terms()]
