"""An effect's shape: what it adds to a prediction, over the values of its features."""

from collections.abc import Iterable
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

    def label(self, value: float) -> str:
        if not self.number:
            return self.labels[int(value)]
        return self.number.shown(np.append(self.values, value))[-1]


@dataclass(frozen=True)
class Shape:
    scales: list[Scale]
    heights: np.ndarray  # with an axis for each scale
    marks: np.ndarray  # two points where there are rows, or none, with a value for each scale
    marked: np.ndarray  # the heights there


def shape(
    design: Design,
    predictor: LinearPredictor,
    chosen: list[int],
    mean: float,
    between: list[list[float]],
) -> Shape | None:
    """The shape of some effects of the same one or two features, less their mean."""
    effects = [design.effects[index] for index in chosen]
    if len(effects[0].features) > 2:
        return None
    features = {feature.name: feature for feature in design.features}
    scales = [_scale(features[name], effects) for name in effects[0].features]

    def heights(columns: Iterable[np.ndarray]) -> np.ndarray:
        values = {
            scale.feature.name: column.ravel().astype(scale.values.dtype)
            for scale, column in zip(scales, columns, strict=True)
        }
        return predictor.sum_of(chosen, Inputs(len(values[scales[0].feature.name]), values)) - mean

    grids = np.meshgrid(*(scale.values for scale in scales), indexing="ij")
    marks = np.reshape(between, (-1, len(scales)))
    return Shape(scales, heights(grids).reshape(grids[0].shape), marks, heights(marks.T))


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
