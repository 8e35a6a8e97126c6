"""Applying a forecast: its fit is a change, which each row's own past turns into a prediction."""

from dataclasses import replace
from typing import override

import numpy as np

from fitline.model.file import ModelFile
from fitline.model.predictor import LIMIT, Predictions, Predictor
from fitline.names import unique_names
from fitline.split.dataset import Dataset
from fitline.table.part import Part
lazy from fitline.past.past import Past
lazy from fitline.split.changes import past_of

LEVEL = "recent level"


class Forecaster(Predictor):
    """A row with no past, as a series' first is, gets NaN."""

    def __init__(self, model: ModelFile, past: Past) -> None:
        super().__init__(model)
        assert model.forecast
        self.past, self._forecast = past, model.forecast

    @override
    def __call__(self, part: Part) -> Predictions:
        cells = self.past.history.cells_of(part, self._forecast.horizon)
        found = super().__call__(self.past.with_lags(part, cells))
        origins = self.past.origins.take(cells)
        return replace(found, prediction=origins.value(found.fit), origins=origins)

    @override
    def bounds(
        self, found: Predictions, rows: np.ndarray | slice = slice(None)
    ) -> tuple[np.ndarray, np.ndarray]:
        assert found.origins
        interval, origins, fit = self.model.interval, found.origins.take(rows), found.fit[rows]
        if interval is None:
            return super().bounds(found, rows)
        # Until a series has shown its noise, how far it has moved so far stands in.
        noise = np.where(np.isnan(origins.noise), origins.largest_lag, origins.noise)
        noise = np.maximum(noise, self._forecast.new_noise * origins.is_new)
        stretch = np.hypot(noise, interval.least_noise) * origins.gap**interval.growth
        (below,), (above,) = interval.lower, interval.upper
        lower, upper = origins.value(fit + below * stretch), origins.value(fit + above * stretch)
        # The margins suit all series alike, but 0 may be a slow seller's most common target.
        is_often_zero = origins.zero_share > (1 - interval.coverage) / 2
        return np.where(is_often_zero, lower.clip(max=0), lower), upper

    @override
    def explain(self, found: Predictions) -> dict[str, np.ndarray]:
        """The level, and what each effect adds to it, in the target's own units."""
        assert found.origins
        level = found.origins.level
        scale = np.where(found.origins.has_past, found.origins.scale, np.nan)
        added = [scale * share for share in self._contributions(found)]
        raised = found.prediction - (level + scale * found.fit)
        return dict(zip(self.explained, [level, *added, raised], strict=True))

    @property
    @override
    def explained(self) -> list[str]:
        return unique_names([LEVEL, *super().explained, LIMIT])


def predictor_on(dataset: Dataset, model: ModelFile) -> Predictor:
    """For the rows of a split, which hold a forecast's past too."""
    past = past_of(dataset, model.forecast.horizon) if model.forecast else None
    return predictor_for(model, past)


def predictor_for(model: ModelFile, past: Past | None) -> Predictor:
    return Forecaster(model, past) if past else Predictor(model)
