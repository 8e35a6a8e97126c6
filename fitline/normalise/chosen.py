"""The design that the params ask for: a line or the levels of each column, and what is added."""

import math
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from msgspec import structs

from fitline import names
from fitline.effects.features import AnyFeature, Inputs, Number
from fitline.effects.kinds import AnyEffect, Curve, Levels, Line, Pair, Product
from fitline.errors import FitlineError
from fitline.normalise.params import NormaliseParams
from fitline.params import LARGEST

MAX_TERMS = 2_500
Main = Line | Levels | Curve


def count_products(numbers: int, degree: int) -> int:
    return math.comb(numbers + degree, degree) - 1


def check_size(terms: int) -> None:
    if terms > MAX_TERMS:
        raise FitlineError(
            f"The model would have {terms:,} terms, and the limit is {MAX_TERMS:,}. "
            "Lower `degree`, take some off `pairs` or `categorical`, or `drop` some columns."
        )


def line(number: Number) -> Line:
    return Line(number.name, number.label, number.centre)


def knots(values: np.ndarray, count: int, tail: float = 0) -> np.ndarray:
    """At evenly spaced quantiles, or at every value if there are no more."""
    ordered = np.sort(values)
    distinct = np.unique(ordered)
    if len(distinct) <= count:
        return distinct
    places = np.rint(np.linspace(tail, 1 - tail, count) * (len(ordered) - 1)).astype(int)
    return np.unique(ordered[places])


def curve(number: Number, at: np.ndarray, **shape: Any) -> Curve:
    return Curve(number.name, tuple(at.tolist()), tuple(number.shown(at)), **shape)


def with_curves(
    mains: dict[str, Main], features: list[AnyFeature], curved: list[str], sample: Inputs
) -> dict[str, Main]:
    numbers = {feature.name: feature for feature in features if isinstance(feature, Number)}
    count = int(np.clip(np.cbrt(sample.rows), 3, 9))  # few, as they may get no penalty
    curves = {}
    for typed in curved:
        name = names.find(
            typed, list(numbers), "curves", "number or date among the features called"
        )
        at = knots(sample[name], count)
        if len(at) > 2:
            curves[name] = curve(numbers[name], at, baseline=0, ends=(-LARGEST, LARGEST))
    return mains | curves


def chosen_effects(mains: dict[str, Main], params: NormaliseParams) -> list[AnyEffect]:
    effects: list[AnyEffect] = list(mains.values())
    if not params.intercept:  # all the levels of one category add up to a constant
        first = next((index for index, e in enumerate(effects) if isinstance(e, Levels)), None)
        if first is not None:
            effects[first] = structs.replace(effects[first], baseline=None)
    lines = [main for main in mains.values() if isinstance(main, Line)]
    for degree in range(2, params.degree + 1):
        effects += map(Product, combinations_with_replacement(lines, degree))
    if params.degree > 1:
        # Levels have no products, so they must not be the reason that a number is left out.
        effects.sort(key=lambda effect: isinstance(effect, Levels))
    taken = {frozenset(effect.features) for effect in effects}
    for pair in params.pairs:
        effect = _pair(*(mains[names.find(name, list(mains), "pairs", "feature")] for name in pair))
        if frozenset(effect.features) not in taken:
            taken.add(frozenset(effect.features))
            effects.append(effect)
    effects = [effect for effect in effects if effect.width]
    check_size(sum(effect.width for effect in effects))
    if not effects and not params.intercept:
        raise FitlineError(
            "No feature is left, and with `intercept: false` there is nothing to fit."
        )
    return effects


def _pair(one: Main, other: Main) -> Pair | Product:
    if one == other:
        raise FitlineError(
            f'pairs: "{one.feature}" is paired with itself. For a bend, use `curves`.'
        )
    if isinstance(one, Line) and isinstance(other, Line):
        return Product((one, other))
    return Pair(one, other)
