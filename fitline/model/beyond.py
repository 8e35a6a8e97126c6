"""New rows past the training range of a searched model, whose effects go on as they end."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from fitline.effects.features import Inputs
from fitline.effects.matrix import LinearPredictor
from fitline.model.file import ModelFile


class Beyond:
    def __init__(self, model: ModelFile, linear: LinearPredictor) -> None:
        design, self._linear = model.encoding, linear
        self._trends = model.extrapolation.trends if model.extrapolation else []
        numbers = design.numbers if model.extrapolation else []
        self._ranges = {number.name: number.range for number in numbers if number.range}
        self._unclipped = linear
        if model.extrapolation:
            design = structs.replace(design, effects=[e.unclipped() for e in design.effects])
            self._unclipped = LinearPredictor(design, np.array(model.weights))

    def trend(self, inputs: Inputs) -> np.ndarray | None:
        """What time past its training range adds to each row's fit."""
        rows = self._outside(inputs, self._trends)
        if not len(rows):
            return None
        added, some = np.zeros(inputs.rows), inputs.take(rows)
        added[rows] = self._linear(some) - self._linear(self._clipped(some, self._trends))
        return added

    def reach(self, inputs: Inputs) -> np.ndarray:
        """How far below and above each fit it would be, if effects stayed flat or all went on."""
        reach, rows = np.zeros((2, inputs.rows)), self._outside(inputs, list(self._ranges))
        outside = inputs.take(rows)
        # Column by column, as one may go on while another stays flat.
        for name in self._ranges:
            if len(own := self._outside(outside, [name])):
                some = outside.take(own)
                flat = self._clipped(some, [name])
                stays = self._linear(flat) - self._linear(some)
                goes_on = stays + self._unclipped(some) - self._unclipped(flat)
                reach[:, rows[own]] += np.sort([stays, goes_on, np.zeros(len(own))], axis=0)[::2]
        return reach

    def _outside(self, inputs: Inputs, names: list[str]) -> np.ndarray:
        is_outside = np.zeros(inputs.rows, bool)
        for name in names:
            low, high = self._ranges[name]
            is_outside |= (inputs[name] < low) | (inputs[name] > high)
        return np.flatnonzero(is_outside)

    def _clipped(self, inputs: Inputs, names: list[str]) -> Inputs:
        clipped = {name: inputs[name].clip(*self._ranges[name]) for name in names}
        return replace(inputs, values=inputs.values | clipped)
