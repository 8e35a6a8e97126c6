"""The design that the params ask for: a line or the levels of each column, and what is added."""

import math

import numpy as np

from fitline import names
from fitline.effects.compose import Main, composed, curve, knots
from fitline.effects.features import AnyFeature, Inputs, Number
from fitline.effects.kinds import AnyEffect, Line
from fitline.errors import FitlineError
from fitline.normalise.params import NormaliseParams
from fitline.params import LARGEST

MAX_TERMS = 2_500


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
    pairs = []
    for typed in params.pairs:
        one, other = (names.find(name, list(mains), "pairs", "feature") for name in typed)
        if one == other:
            raise FitlineError(f'pairs: "{one}" is paired with itself. For a bend, use `curves`.')
        pairs.append((mains[one], mains[other]))
    effects = composed(list(mains.values()), params.degree, pairs, params.intercept)
    check_size(sum(effect.width for effect in effects))
    if not effects and not params.intercept:
        raise FitlineError(
            "No feature is left, and with `intercept: false` there is nothing to fit."
        )
    return effects
