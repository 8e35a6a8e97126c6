"""One choice among coefficients that fit the training rows equally well.

Leaving a term out makes such a choice, but one that depends on the baseline and on the levels'
names. This one doesn't. It makes the interactions as small as it can, then each category's effects,
the widest first, and last the numbers'. So a town keeps only what its region doesn't explain.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from fitline.effects.design import Design
from fitline.effects.kinds import AnyEffect, Levels, Pair, columns_by_effect

FLAT = 1e-14  # the squared size of a change to an effect that is only rounding error


def canonical(
    design: Design, free_moves: np.ndarray, vectors: np.ndarray, together: Sequence[Levels] = ()
) -> np.ndarray:
    """Adds to each column of `vectors` the combination of `free_moves` that makes that choice.

    Both have a line for each column of [1 X]. A free move changes no training row's fit. The
    categories in `together` count as one, so that none is made small at any cost to another.
    """
    units = term_units(design)[:, None]
    moves, vectors = np.linalg.qr(free_moves * units)[0], vectors * units
    for contrasts in _by_priority(design, together):
        if not moves.size:
            break
        changes = contrasts(moves)
        _, sizes, axes = np.linalg.svd(np.linalg.qr(changes, mode="r"))
        felt = np.count_nonzero(sizes**2 > FLAT)
        steps = (changes @ axes[:felt].T).T @ contrasts(vectors) / sizes[:felt, None] ** 2
        vectors, moves = vectors - moves @ axes[:felt].T @ steps, moves @ axes[felt:].T
    return vectors / units


def term_units(design: Design) -> np.ndarray:
    """For each column of [1 X], the product of the spreads of the numbers that it multiplies."""
    spreads = {number.name: number.sd or 1.0 for number in design.numbers}
    lines = ([x.feature for x in term if x.centre is not None] for term in design.terms())
    return np.array([math.prod(spreads[name] for name in names) for names in lines], float)


def _by_priority(
    design: Design, together: Sequence[Levels]
) -> Iterator[Callable[[np.ndarray], np.ndarray]]:
    """Functions from coefficients to the contrasts that are to be small."""
    sizes = design.categories

    def priority(effect: AnyEffect) -> tuple[int, int, list[str]]:
        names = sorted(effect.features)
        return -len(names), -math.prod(sizes.get(name, 1) for name in names), names

    numbers: list[AnyEffect] = []
    for effect in sorted(design.effects, key=priority):
        if isinstance(effect, Pair | Levels):
            yield partial(contrasts_of, design, together if effect in together else [effect])
        else:
            numbers.append(effect)
    if numbers:
        yield partial(contrasts_of, design, numbers)


def contrasts_of(design: Design, effects: Sequence[AnyEffect], weights: np.ndarray) -> np.ndarray:
    """A main effect includes what its pairs add on average, which the baseline would shift."""
    own = {effect: weights[at] for effect, at in columns_by_effect(design.effects).items()}
    found = {effect.features: effect.contrasts(own[effect]) for effect in effects if effect.is_main}
    for pair in own:
        if isinstance(pair, Pair):
            for axis, marginal in pair.marginals(own[pair]).items():
                if axis.features in found:
                    found[axis.features] = found[axis.features] + axis.contrasts(marginal)
    others = [effect.contrasts(own[effect]) for effect in effects if not effect.is_main]
    return np.vstack([*found.values(), *others])
