"""New rows with a level, or a combination of values, that training never saw."""

import numpy as np

from fitline.effects.features import Inputs
from fitline.effects.matrix import LinearPredictor
from fitline.model.file import ModelFile

ROUNDING = 1e-3  # that a probe may give for a row like the training rows


class UnseenRows:
    def __init__(self, model: ModelFile, linear: LinearPredictor) -> None:
        design, self._linear, self._new_levels = model.encoding, linear, model.new_levels
        self._design = design
        self._levels = design.categories
        self._for_new = linear
        if model.new_levels:
            self._for_new = LinearPredictor(design, np.array(model.new_levels.weights))
        probes = model.combinations.probes if model.combinations else []
        self._probes = [LinearPredictor(design, np.array(probe)) for probe in probes]

    def has_unknown_level(self, inputs: Inputs, among: list[str] | None = None) -> np.ndarray:
        found = np.zeros(inputs.rows, bool)
        for name in among or self._levels:
            found |= inputs[name] == self._levels[name]
        return found

    def for_new_levels(self, inputs: Inputs, fit: np.ndarray) -> dict[str, np.ndarray]:
        """What an unknown level adds to the fit, by the columns that its category determines."""
        if not self._new_levels:
            return {}
        added, is_done = {}, np.zeros(inputs.rows, bool)
        for name in self._new_levels.categories:
            rows = np.flatnonzero(self.has_unknown_level(inputs, [name]) & ~is_done)
            added[name], is_done[rows] = np.zeros(inputs.rows), True
            added[name][rows] = self._for_new(inputs.take(rows)) - fit[rows]
        return added

    def doubt(self, inputs: Inputs) -> np.ndarray:
        """The variance that unknown levels add to each row's fit."""
        if not self._new_levels:
            return self._linear.doubt(inputs)
        is_new = self.has_unknown_level(inputs, self._new_levels.categories)
        of_new = self._for_new.doubt(inputs) + self._new_levels.variance
        return np.where(is_new, of_new, self._linear.doubt(inputs))

    def combinations(self, inputs: Inputs) -> np.ndarray | None:
        """Which rows have known levels that the training rows can't give a prediction for."""
        if not self._probes:
            return None
        fixed = self._design.null_fit(inputs)
        responses = np.abs([probe(inputs) - fixed for probe in self._probes])
        return (responses.max(axis=0) > ROUNDING) & ~self.has_unknown_level(inputs)
