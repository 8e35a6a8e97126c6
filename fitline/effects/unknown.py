"""How much a row's fit would differ between the levels that an unknown one stands for."""

from collections import defaultdict
from itertools import product

import numpy as np

from fitline.effects.features import Inputs
from fitline.effects.kinds import AnyEffect, Axis, Levels, Pair

Part = tuple[np.ndarray, Axis | None]  # a table with a line for each level, and its other axis


def variance_of_unknown(tables: list[tuple[AnyEffect, np.ndarray]], inputs: Inputs) -> np.ndarray:
    """The variance that unknown levels add to each row's fit, given each effect's table."""
    variance = np.zeros(inputs.rows)
    for levels, parts in _by_category(tables).items():
        rows = np.flatnonzero(inputs[levels.feature] == len(levels.labels))
        if len(rows):
            variance[rows] += _over_levels(np.array(levels.shares), parts, inputs.take(rows))
    return variance


def _by_category(tables: list[tuple[AnyEffect, np.ndarray]]) -> dict[Levels, list[Part]]:
    """A category's own effect and its pairs count together, as the baseline shifts between them."""
    found: dict[Levels, list[Part]] = defaultdict(list)
    for effect, table in tables:
        sides: list[tuple[AnyEffect, Part]] = [(effect, (table[:, None], None))]
        if isinstance(effect, Pair):
            grid = table.reshape(len(effect.first.term_of_node()), -1)
            sides = [(effect.first, (grid, effect.second)), (effect.second, (grid.T, effect.first))]
        for axis, part in sides:
            if isinstance(axis, Levels):
                found[axis.within({})].append(part)
    return found


def _over_levels(shares: np.ndarray, parts: list[Part], inputs: Inputs) -> np.ndarray:
    """Each row's variance over the levels, by the covariance of the nodes that it touches."""
    joined = np.hstack([table for table, _ in parts])
    deviations = joined[:-1] - joined[-1]  # the last line is their average
    covariance = deviations.T @ (shares[:, None] * deviations)
    entries, start = [], 0
    for table, other in parts:
        touched = zip(*other.touched(inputs), strict=True) if other else [(0, 1.0)]
        entries += [(start + node, amount) for node, amount in touched]
        start += table.shape[1]
    variance = np.zeros(inputs.rows)
    for (node, amount), (other_node, other_amount) in product(entries, repeat=2):
        variance += amount * other_amount * covariance[node, other_node]
    return variance
