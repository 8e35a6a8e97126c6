"""New rows past the training range of a searched model, whose effects go on as they end."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from fitline.effects.features import Inputs
from fitline.effects.kinds import Curve, columns_by_effect
from fitline.effects.matrix import LinearPredictor
from fitline.model.file import ModelFile
from fitline.params import LARGEST

STEPS = 100  # into which a curve is divided, to try how well it goes on within its own range
MOST_AHEAD = 40  # steps, which leaves some points to go on from after a run-up of half the curve


class Widening(NamedTuple):
    """How far each fit would move if effects stayed flat past their range, or all went on."""

    below: np.ndarray
    above: np.ndarray
    fall: np.ndarray  # how far going on ends below staying flat


class PastTheRange:
    def __init__(self, model: ModelFile, linear: LinearPredictor) -> None:
        design, self._linear = model.encoding, linear
        self._reaches = model.extrapolation.reaches if model.extrapolation else {}
        numbers = design.numbers if model.extrapolation else []
        self._ranges = {number.name: number.range for number in numbers if number.range}
        self._unclipped = linear
        self._curves_in_time: dict[Curve, np.ndarray] = {}  # with their heights at the knots
        if model.extrapolation:
            times = [name for name, reach in self._reaches.items() if reach == LARGEST]
            for effect, columns in columns_by_effect(design.effects).items():
                if isinstance(effect, Curve) and effect.run_ups and effect.feature in times:
                    self._curves_in_time[effect] = effect.table(np.take(model.weights, columns))
            design = structs.replace(design, effects=[e.unclipped() for e in design.effects])
            self._unclipped = LinearPredictor(design, np.array(model.weights))

    def trend(self, inputs: Inputs) -> np.ndarray | None:
        """What values past their training range, but within reach, add to each row's fit."""
        rows = self._outside(inputs, list(self._reaches))
        if not len(rows):
            return None
        added, some, values = np.zeros(inputs.rows), inputs.take(rows), {}
        for name, reach in self._reaches.items():
            low, high = self._ranges[name]
            inside = some[name].clip(low, high)
            is_wild = np.abs(some[name] - inside) > reach * (high - low)
            values[name] = np.where(is_wild, some[name], inside)
        added[rows] = self._linear(some) - self._linear(replace(some, values=some.values | values))
        return added

    def widening(self, inputs: Inputs) -> Widening:
        below, above, fall = np.zeros((3, inputs.rows))
        rows = self._outside(inputs, list(self._ranges))
        outside = inputs.take(rows)
        # Column by column, as one may go on while another stays flat.
        for name, ends in self._ranges.items():
            if len(own := self._outside(outside, [name])):
                some = outside.take(own)
                flat = replace(some, values=some.values | {name: some[name].clip(*ends)})
                stays = self._linear(flat) - self._linear(some)
                goes_on = stays + self._unclipped(some) - self._unclipped(flat)
                below[rows[own]] -= np.minimum(stays, goes_on).clip(max=0)
                above[rows[own]] += np.maximum(stays, goes_on).clip(0)
                fall[rows[own]] += (stays - goes_on).clip(0)
        return Widening(below, above, fall)

    def doubt(self, inputs: Inputs) -> np.ndarray:
        """The variance of each fit, should a curve in time turn as it did within its range."""
        variances = np.zeros(inputs.rows)
        for curve, heights in self._curves_in_time.items():
            if len(rows := self._outside(inputs, [curve.feature])):
                values = inputs[curve.feature][rows]
                distances = np.abs(values - values.clip(*self._ranges[curve.feature]))
                variances[rows] += np.interp(distances, *_errors_of_going_on(curve, heights))
        return variances

    def _outside(self, inputs: Inputs, names: list[str]) -> np.ndarray:
        is_outside = np.zeros(inputs.rows, bool)
        for name in names:
            low, high = self._ranges[name]
            is_outside |= (inputs[name] < low) | (inputs[name] > high)
        return np.flatnonzero(is_outside)


def _errors_of_going_on(curve: Curve, heights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Distances, and the mean squared error of going on so far from each earlier point."""
    assert curve.run_ups
    places, step = np.linspace(curve.knots[0], curve.knots[-1], STEPS + 1, retstep=True)
    path = np.interp(places, curve.knots, heights)
    run_up = min(round((curve.knots[-1] - curve.knots[curve.run_ups[1]]) / step), STEPS // 2)
    squares = []
    for ahead in range(MOST_AHEAD + 1):
        ends = np.arange(run_up, STEPS + 1 - ahead)
        slopes = (path[ends] - path[ends - run_up]) / run_up
        squares.append(np.mean((path[ends + ahead] - path[ends] - ahead * slopes) ** 2))
    return step * np.arange(MOST_AHEAD + 1), np.maximum.accumulate(squares)
