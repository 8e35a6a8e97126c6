"""The main effects that the search offers each number."""

import numpy as np
from msgspec import structs

from fitline.effects.compose import curve, knots
from fitline.effects.design import Design
from fitline.effects.features import Inputs, Number
from fitline.effects.kinds import AnyEffect, Gap, Values
from fitline.split.kinds import Kind

TAIL = 0.01  # the share of rows at each end of a number, which are too few to be trusted
FEWEST_KNOTS, MOST_KNOTS = 6, 48
KNOTS_FOR_1000_ROWS = 24  # they grow with the cube root of the rows
FEWEST_VALUES, MOST_VALUES = 4, 100  # of a number that may be a code


def bounded(design: Design, inputs: Inputs, clips_tails: bool) -> Design:
    """The design made safe from an extreme cell, and with a term for every level."""
    ends = {number.name: _ends(number, inputs, clips_tails) for number in design.numbers}
    return structs.replace(design, effects=[effect.within(ends) for effect in design.effects])


def _ends(number: Number, inputs: Inputs, clips_tails: bool) -> tuple[float, float]:
    """Where a line turns flat: at its tails, or else one training range past each end."""
    assert number.range
    low, high = number.range
    if clips_tails and not number.is_date:  # new rows usually lie past a date's tail
        inner = np.quantile(inputs[number.name], [TAIL, 1 - TAIL], method="nearest")
        return (float(inner[0]), float(inner[1])) if inner[0] < inner[1] else (low, high)
    return low - (high - low), high + (high - low)


def may_bend(design: Design, kind: Kind) -> list[Number]:
    """In a forecast, time stays straight: its last bend would be held for ever."""
    if not kind.forecasts:
        return design.numbers
    order = kind.by and kind.by.name
    return [number for number in design.numbers if not number.is_date and number.column != order]


def offered_mains(design: Design, inputs: Inputs, kind: Kind, room: int) -> list[AnyEffect]:
    """Flags for gaps, curves, and terms for single values, within about `room` terms."""
    curved = {name for effect in design.effects for name in effect.features if effect.points(name)}
    numbers = [number for number in may_bend(design, kind) if number.name not in curved]
    effects = _gap_flags(design.numbers, inputs) + _curves(numbers, inputs, room)
    return effects + _single_values(numbers, inputs, room - sum(e.width for e in effects))


def _gap_flags(numbers: list[Number], inputs: Inputs) -> list[AnyEffect]:
    return [Gap(number.name) for number in numbers if inputs.gaps_of(number.name).any()]


def _curves(numbers: list[Number], inputs: Inputs, room: int) -> list[AnyEffect]:
    wanted = np.clip(KNOTS_FOR_1000_ROWS * np.cbrt(inputs.rows / 1000), FEWEST_KNOTS, MOST_KNOTS)
    count = max(min(int(wanted), room // (len(numbers) or 1)), 0)
    placed = [(number, knots(inputs[number.name], count, TAIL)) for number in numbers]
    return [curve(number, at, baseline=0) for number, at in placed if len(at) > 2]


def _single_values(numbers: list[Number], inputs: Inputs, room: int) -> list[AnyEffect]:
    """A few whole numbers may be codes, such as those of shops, whose order means nothing."""
    effects: list[AnyEffect] = []
    for number in numbers:
        values = np.unique(inputs[number.name][~inputs.gaps_of(number.name)])
        if FEWEST_VALUES <= len(values) <= min(MOST_VALUES, room) and not (values % 1).any():
            effects.append(Values(number.name, tuple(values.tolist()), tuple(number.shown(values))))
            room -= len(values)
    return effects
