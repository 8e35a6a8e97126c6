"""The main effects that the search offers each number."""

from typing import Any

import numpy as np
from msgspec import structs

from fitline.effects.compose import curve, knots
from fitline.effects.design import Design
from fitline.effects.features import Inputs, Lag, Number
from fitline.effects.kinds import ENDLESS, AnyEffect, Curve, Ends, Gap, Values
from fitline.params import LARGEST
from fitline.split.kinds import Kind

TAIL = 0.01  # the share of rows at each end of a number, which are too few to be trusted
HEAVY = 1.5  # a tail's length past the 10% or 90% point, as a multiple of the gap between those
RUN_UP = 0.2  # the least share of a curve's knots and of its length that gives its last slope
DAYS_A_YEAR = 365.25
FEWEST_KNOTS, MOST_KNOTS = 6, 48
KNOTS_FOR_1000_ROWS = 24  # they grow with the cube root of the rows
TREND_KNOTS = 4  # so few that they follow no season
FEWEST_VALUES, MOST_VALUES = 4, 100  # of a number that may be a code


def heavy_tails(numbers: list[Number], inputs: Inputs) -> Ends:
    """Where the heavy tails start, for each number that has one. A light side has no end."""
    found = {}
    for number in numbers:
        assert number.range
        shares = [TAIL, 0.1, 0.9, 1 - TAIL]
        low, *body, high = np.quantile(inputs[number.name], shares, method="nearest").tolist()
        reach = HEAVY * (body[1] - body[0])
        ends = (
            low if body[0] - number.range[0] > reach else -LARGEST,
            high if number.range[1] - body[1] > reach else LARGEST,
        )
        if low < high and ends != ENDLESS:
            found[number.name] = ends
    return found


def bounded(design: Design, ends: Ends) -> Design:
    """The design with its numbers clipped at these ends, and with a term for every level."""
    ends = {number.name: ends.get(number.name, ENDLESS) for number in design.numbers}
    return structs.replace(design, effects=[effect.within(ends) for effect in design.effects])


def going_on(number: Number, at: np.ndarray, tails: Ends, **shape: Any) -> Curve:
    """A curve that goes on as it ends. In a heavy tail it is flat, and leaves that to the line."""
    low, high = tails.get(number.name, ENDLESS)
    ends = float(at[0]) if low > -LARGEST else low, float(at[-1]) if high < LARGEST else high
    season = DAYS_A_YEAR if number.is_date else None
    return curve(number, at, ends=ends, run_ups=_run_ups(at, season), **shape)


def _run_ups(at: np.ndarray, season: float | None) -> tuple[int, int]:
    return _run_up(at, season), len(at) - 1 - _run_up(-at[::-1], season)


def _run_up(at: np.ndarray, season: float | None) -> int:
    """The first knot that is far enough from the start: two close ones would give any slope."""
    by_distance = np.searchsorted(at, at[0] + RUN_UP * (at[-1] - at[0]))
    knot = max(round(RUN_UP * (len(at) - 1)), int(by_distance), 1)
    if season is None:
        return knot
    # The curve may follow the seasons, which cancel out only over whole years.
    whole_seasons = season * np.ceil((at[knot] - at[0]) / season)
    return max(int(np.abs(at - at[0] - whole_seasons).argmin()), knot)


def may_bend(design: Design, kind: Kind) -> list[Number]:
    """Under an ordered split, time gets no fine curve or pair, as a season would pass for trend.

    Nor does a lag, whose bends take long to try and seldom hold on later rows.
    """
    times = _times(design, kind)
    return [own for own in design.numbers if own not in times and not isinstance(own, Lag)]


def _times(design: Design, kind: Kind) -> list[Number]:
    """The numbers that measure time under an ordered split."""
    if not kind.is_ordered:
        return []
    order = kind.by and kind.by.name
    return [number for number in design.numbers if number.is_date or number.column == order]


def offered_mains(
    design: Design, inputs: Inputs, kind: Kind, tails: Ends, room: int
) -> list[AnyEffect]:
    """Flags for gaps, curves, and terms for single values, within about `room` terms."""
    numbers = _uncurved(design, may_bend(design, kind))
    effects = _gap_flags(design.numbers, inputs) + _curves(numbers, inputs, tails, room)
    return effects + _single_values(numbers, inputs, room - sum(e.width for e in effects))


def trend_curves(design: Design, inputs: Inputs, kind: Kind) -> list[AnyEffect]:
    """A coarse curve for each number that measures time under an ordered split."""
    in_use = {effect.features for effect in design.effects}
    times = [number for number in _times(design, kind) if (number.name,) in in_use]
    placed = [(time, knots(inputs[time.name], TREND_KNOTS)) for time in _uncurved(design, times)]
    return [
        curve(time, at, ends=ENDLESS, run_ups=_run_ups(at, season=None), baseline=0)
        for time, at in placed
        if len(at) > 2
    ]


def _uncurved(design: Design, numbers: list[Number]) -> list[Number]:
    curved = {name for effect in design.effects for name in effect.features if effect.points(name)}
    return [number for number in numbers if number.name not in curved]


def _gap_flags(numbers: list[Number], inputs: Inputs) -> list[AnyEffect]:
    return [Gap(number.name) for number in numbers if inputs.gaps_of(number.name).any()]


def _curves(numbers: list[Number], inputs: Inputs, tails: Ends, room: int) -> list[AnyEffect]:
    wanted = np.clip(KNOTS_FOR_1000_ROWS * np.cbrt(inputs.rows / 1000), FEWEST_KNOTS, MOST_KNOTS)
    count = max(min(int(wanted), room // (len(numbers) or 1)), 0)
    placed = [(number, knots(inputs[number.name], count, TAIL)) for number in numbers]
    return [going_on(number, at, tails, baseline=0) for number, at in placed if len(at) > 2]


def _single_values(numbers: list[Number], inputs: Inputs, room: int) -> list[AnyEffect]:
    """A few whole numbers may be codes, such as those of shops, whose order means nothing."""
    effects: list[AnyEffect] = []
    for number in numbers:
        values = np.unique(inputs[number.name][~inputs.gaps_of(number.name)])
        if FEWEST_VALUES <= len(values) <= min(MOST_VALUES, room) and not (values % 1).any():
            effects.append(Values(number.name, tuple(values.tolist()), tuple(number.shown(values))))
            room -= len(values)
    return effects
