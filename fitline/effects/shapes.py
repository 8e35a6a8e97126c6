"""An effect's shape: what it adds to a prediction, over the values of its features."""

from dataclasses import dataclass

import numpy as np

from fitline.effects.design import Design
from fitline.effects.features import AnyFeature, Inputs, Number
from fitline.effects.kinds import AnyEffect
from fitline.effects.matrix import LinearPredictor

POINTS = 25


@dataclass(frozen=True)
class Scale:
    """The values of one feature at which a shape is given."""

    feature: AnyFeature
    values: np.ndarray
    labels: list[str]

    @property
    def number(self) -> Number | None:
        return self.feature if isinstance(self.feature, Number) else None


@dataclass(frozen=True)
class Shape:
    scales: list[Scale]
    heights: np.ndarray  # with an axis for each scale

    @property
    def slope(self) -> float | None:
        """The rise for each 1 more of a single number, at its mean."""
        number = self.scales[0].number
        if len(self.scales) > 1 or number is None or len(self.heights) < 2:
            return None
        values = self.scales[0].values
        return float(np.interp(number.fill, values, np.gradient(self.heights, values)))

    @property
    def is_straight(self) -> bool:
        if self.slope is None:
            return False
        bends = self.heights - self.slope * (self.scales[0].values - self.scales[0].values[0])
        return bool(np.ptp(bends) <= 0.02 * np.ptp(self.heights))


def shape(
    design: Design, predictor: LinearPredictor, chosen: list[int], mean: float
) -> Shape | None:
    """The shape of some effects of the same one or two features, less their mean."""
    effects = [design.effects[index] for index in chosen]
    if len(effects[0].features) > 2:
        return None
    features = {feature.name: feature for feature in design.features}
    scales = [_scale(features[name], effects) for name in effects[0].features]
    grids = np.meshgrid(*(scale.values for scale in scales), indexing="ij")
    values = {scale.feature.name: grid.ravel() for scale, grid in zip(scales, grids, strict=True)}
    heights = predictor.sum_of(chosen, Inputs(grids[0].size, values)) - mean
    return Shape(scales, heights.reshape(grids[0].shape))


def _scale(feature: AnyFeature, effects: list[AnyEffect]) -> Scale:
    if not isinstance(feature, Number):
        return Scale(feature, np.arange(len(feature.labels)), feature.labels)
    values = np.unique([point for effect in effects for point in effect.points(feature.name)])
    if not len(values):
        low, high = feature.range or (-np.inf, np.inf)
        reach = max(3 * feature.sd, 1)  # both values of a 0 or 1
        low, high = max(low, feature.fill - reach), min(high, feature.fill + reach)
        values = np.unique(np.linspace(low, high, POINTS))
    return Scale(feature, values, feature.shown(values))
