"""Making effects: a number's curve, and from the main effects all those of a design."""

from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from msgspec import structs

from fitline.effects.features import Number
from fitline.effects.kinds import AnyEffect, Curve, Levels, Line, Pair, Product

Main = Line | Levels | Curve


def composed(
    mains: list[Main], degree: int, pairs: list[tuple[Main, Main]], intercept: bool
) -> list[AnyEffect]:
    effects: list[AnyEffect] = [*(mains if intercept else _with_constant(mains))]
    lines = [main for main in mains if isinstance(main, Line)]
    for power in range(2, degree + 1):
        effects += map(Product, combinations_with_replacement(lines, power))
    taken = {frozenset(effect.features) for effect in effects}
    for effect in (_paired(one, other) for one, other in pairs):
        if frozenset(effect.features) not in taken:
            taken.add(frozenset(effect.features))
            effects.append(effect)
    return [effect for effect in effects if effect.width]


def _with_constant(mains: list[Main]) -> list[Main]:
    """Without an intercept the widest category keeps all its levels, which add up to one."""
    categories = [main for main in mains if isinstance(main, Levels)]
    widest = min(categories, key=lambda main: (-len(main.labels), main.feature), default=None)
    return [structs.replace(main, baseline=None) if main is widest else main for main in mains]


def _paired(one: Main, other: Main) -> Pair | Product:
    if isinstance(one, Line) and isinstance(other, Line):
        return Product((one, other))
    return Pair(one, other)


def knots(values: np.ndarray, count: int, tail: float = 0) -> np.ndarray:
    """Evenly spaced quantiles between the tails, or every value if there are no more."""
    ordered = np.sort(values)
    distinct = np.unique(ordered)
    if len(distinct) <= count:
        return distinct
    places = np.rint(np.linspace(tail, 1 - tail, count) * (len(ordered) - 1)).astype(int)
    return np.unique(ordered[places])


def curve(number: Number, at: np.ndarray, **shape: Any) -> Curve:
    return Curve(number.name, tuple(at.tolist()), tuple(number.shown(at)), **shape)
