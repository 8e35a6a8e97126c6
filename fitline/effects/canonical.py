"""One choice among coefficients that fit the training rows equally well.

Leaving a term out makes such a choice, but one that depends on the baseline and on the levels'
names. This one doesn't. It makes the interactions as small as it can, then the categories' effects,
then those of each category that others determine, the widest first, and last the numbers'. So a
town keeps only what its region doesn't explain.
"""

import math
from collections.abc import Iterator, Sequence, Set

import numpy as np

from fitline.effects.design import Design
from fitline.effects.kinds import AnyEffect, Axis, Levels, Pair, columns_by_effect

FLAT = 1e-14  # the squared size of a change to an effect that is only rounding error
LEAST_SPREAD = 0.03  # of a category, as a share of the largest, so that a move stays above FLAT

Turn = list[AnyEffect]  # effects that are made small together
Contrasts = list[np.ndarray]  # of each of some effects


def canonical(
    design: Design, free_moves: np.ndarray, vectors: np.ndarray, left_out: Set[int]
) -> np.ndarray:
    """Makes that choice for the coefficients, which are the first column of `vectors`.

    The same linear map is applied to the other columns. Each array has a line for each column of
    [1 X]. A free move changes no training row's fit. `left_out` has the columns that a fit with no
    penalty does without.
    """
    units = term_units(design)[:, None]
    moves, vectors = np.linalg.qr(free_moves * units)[0], vectors * units
    for effects in _by_priority(design, left_out):
        if not moves.size:
            break
        changes = contrasts_of(design, effects, moves)
        contrasts = contrasts_of(design, effects, vectors)
        are_categories = len(effects) > 1 and isinstance(effects[0], Levels)
        weights = _category_weights(changes, contrasts) if are_categories else np.ones(len(effects))
        by_line = np.repeat(weights, [len(own) for own in changes])[:, None]
        steps, unfelt = _least_squares(by_line * np.vstack(changes), by_line * np.vstack(contrasts))
        vectors, moves = vectors - moves @ steps, moves @ unfelt
    return vectors / units


def _least_squares(changes: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The steps with which changes·steps is nearest the targets, and those that change nothing."""
    _, singular, axes = np.linalg.svd(np.linalg.qr(changes, mode="r"))
    felt, unfelt = np.split(axes.T, [np.count_nonzero(singular**2 > FLAT)], axis=1)
    along = changes @ felt
    return felt @ (along.T @ targets / np.sum(along**2, axis=0)[:, None]), unfelt


def _category_weights(changes: Contrasts, contrasts: Contrasts) -> np.ndarray:
    """Weights up to 1, inverse to the spread of each category that no move can take away.

    As with random effects, what two rare levels only show together then goes mostly to the category
    whose other levels differ more.
    """
    of_coefficients, spreads = [own[:, :1] for own in contrasts], []
    for change, own in zip(changes, of_coefficients, strict=True):
        steps, _ = _least_squares(change, own)
        spreads.append(np.linalg.norm(own - change @ steps))
    rounding_error = np.sqrt(FLAT) * np.linalg.norm(np.vstack(of_coefficients))
    least = max(LEAST_SPREAD * max(spreads), rounding_error) or 1
    return least / np.maximum(spreads, least)


def term_units(design: Design) -> np.ndarray:
    """For each column of [1 X], the product of the spreads of the numbers that it multiplies."""
    spreads = {number.name: number.sd or 1.0 for number in design.numbers}
    lines = ([x.feature for x in term if x.centre is not None] for term in design.terms())
    return np.array([math.prod(spreads[name] for name in names) for names in lines], float)


def _by_priority(design: Design, left_out: Set[int]) -> list[Turn]:
    """The groups of effects to make small, in order.

    The estimated categories share one turn. Otherwise a chance tie between rare levels would shrink
    the first at any cost to the next.
    """
    level_counts, columns = design.categories, columns_by_effect(design.effects)

    def widest_first(effect: AnyEffect) -> tuple[int, list[str]]:
        names = sorted(effect.features)
        return -math.prod(level_counts.get(name, 1) for name in names), names

    effects = sorted(design.effects, key=widest_first)
    pairs: list[Turn] = [[effect] for effect in effects if isinstance(effect, Pair)]
    categories: Turn = [effect for effect in effects if isinstance(effect, Levels)]
    estimated = [effect for effect in categories if set(columns[effect]) - left_out]
    determined = [[effect] for effect in categories if effect not in estimated]
    numbers: Turn = [effect for effect in effects if not isinstance(effect, Pair | Levels)]
    return [turn for turn in [*pairs, estimated, *determined, numbers] if turn]


def contrasts_of(design: Design, effects: Sequence[AnyEffect], weights: np.ndarray) -> Contrasts:
    """A main effect includes what its pairs add on average, which the baseline would shift."""
    columns = columns_by_effect(design.effects)
    found = {effect: effect.contrasts(weights[columns[effect]]) for effect in effects}
    # By feature, since through the origin a category may have a baseline only in its pairs.
    mains = {effect.features: effect for effect in effects if effect.is_main}
    for axis, marginal in marginals(design, weights):
        if main := mains.get(axis.features):
            found[main] += axis.contrasts(marginal)
    return list(found.values())


def marginals(design: Design, weights: np.ndarray) -> Iterator[tuple[Axis, np.ndarray]]:
    """The weights that each pair adds to each of its two effects, on average over the other."""
    for effect, columns in columns_by_effect(design.effects).items():
        if isinstance(effect, Pair):
            yield from effect.marginals(weights[columns]).items()
