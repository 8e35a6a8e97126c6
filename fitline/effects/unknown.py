"""How much a row's fit would differ between the levels that an unknown one stands for."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from fitline.effects.features import Inputs
from fitline.effects.kinds import AnyEffect, Axis, Levels, Pair


class _Side(NamedTuple):
    """An effect, as one of its categories sees it."""

    levels: Levels
    table: np.ndarray  # levels × the other axis's nodes
    other_axis: Axis | None


def variance_of_unknown(tables: list[tuple[AnyEffect, np.ndarray]], inputs: Inputs) -> np.ndarray:
    """The variance that unknown levels add to each row's fit, given each effect's table.

    A category's own effect and its pairs count together, as the baseline shifts between them.
    """
    by_category = defaultdict(list)
    for effect, table in tables:
        for side in _sides(effect, table):
            by_category[side.levels.feature].append(side)
    variance = np.zeros(inputs.rows)
    for name, sides in by_category.items():
        rows = np.flatnonzero(inputs[name] == len(sides[0].levels.labels))
        if len(rows):
            variance[rows] += _over_levels(sides, inputs.take(rows))
    return variance


def _sides(effect: AnyEffect, table: np.ndarray) -> Iterator[_Side]:
    if isinstance(effect, Levels):
        yield _Side(effect, table[:, None], None)
    if isinstance(effect, Pair):
        grid = table.reshape(len(effect.first.term_of_node()), -1)
        if isinstance(effect.first, Levels):
            yield _Side(effect.first, grid, effect.second)
        if isinstance(effect.second, Levels):
            yield _Side(effect.second, grid.T, effect.first)


def _over_levels(sides: list[_Side], inputs: Inputs) -> np.ndarray:
    """Each row's variance over the levels, by the covariance of the nodes that it touches."""
    joined = np.hstack([side.table for side in sides])
    deviations = joined[:-1] - joined[-1]  # an unknown level's node has their average
    covariance = (deviations.T * sides[0].levels.shares) @ deviations
    entries, start = [], 0
    for _, table, other_axis in sides:
        touched = zip(*other_axis.touched(inputs), strict=True) if other_axis else [(0, 1.0)]
        entries += [(start + node, amount) for node, amount in touched]
        start += table.shape[1]
    variance = np.zeros(inputs.rows)
    for (node, amount), (other_node, other_amount) in product(entries, repeat=2):
        variance += amount * other_amount * covariance[node, other_node]
    return variance
