"""The main effects that the search offers each feature."""

import numpy as np

from fitline.effects.design import Design
from fitline.effects.features import Inputs, Number
from fitline.effects.kinds import AnyEffect, Gap, Values
from fitline.normalise.chosen import curve, knots

TAIL = 0.01
MOST_VALUES = 100


def bounded(design: Design, inputs: Inputs, clipped: bool) -> list[AnyEffect]:
    """The given effects, made safe from an extreme cell, and with a term for every level."""
    numbers = {number.name: number for number in design.numbers}
    ends = {name: _ends(number, inputs, clipped) for name, number in numbers.items()}
    return [effect.within(ends) for effect in design.effects]


def _ends(number: Number, inputs: Inputs, clipped: bool) -> tuple[float, float]:
    """The thin tails cut off, or one training range past each end. A trend is never cut."""
    assert number.range
    low, high = number.range
    if clipped and not number.is_date:
        inner = np.quantile(inputs[number.name], [TAIL, 1 - TAIL], method="nearest")
        return (float(inner[0]), float(inner[1])) if inner[0] < inner[1] else (low, high)
    return low - (high - low), high + (high - low)


def bends(design: Design, inputs: Inputs, room: int, straight: set[str]) -> list[AnyEffect]:
    """Curves, terms for single values and flags for gaps, within `room` terms."""
    curved = {name for effect in design.effects for name in effect.features if effect.points(name)}
    numbers = [number for number in design.numbers if number.name not in curved | straight]
    count = int(
        min(
            np.clip(24 * np.cbrt(inputs.rows / 1000), 6, 48),
            room / (len(numbers) or 1),
        )
    )
    effects: list[AnyEffect] = [Gap(n.name) for n in design.numbers if inputs.gaps_of(n.name).any()]
    for number in numbers if count > 2 else ():
        if len(at := knots(inputs[number.name], count, TAIL)) > 2:
            effects.append(curve(number, at, baseline=0))
    room -= sum(effect.width for effect in effects)
    for number in numbers:
        values = np.unique(inputs[number.name][~inputs.gaps_of(number.name)])
        if 3 < len(values) <= min(MOST_VALUES, room) and not (values % 1).any():
            effects.append(Values(number.name, tuple(values.tolist()), tuple(number.shown(values))))
            room -= len(values)
    return effects
