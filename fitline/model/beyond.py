"""New rows past the training range of a searched model, whose effects go on as they end."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from fitline.effects.features import Inputs
from fitline.effects.matrix import LinearPredictor
from fitline.model.file import ModelFile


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
        if model.extrapolation:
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

    def _outside(self, inputs: Inputs, names: list[str]) -> np.ndarray:
        is_outside = np.zeros(inputs.rows, bool)
        for name in names:
            low, high = self._ranges[name]
            is_outside |= (inputs[name] < low) | (inputs[name] > high)
        return np.flatnonzero(is_outside)
