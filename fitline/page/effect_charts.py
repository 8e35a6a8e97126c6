"""What drives the model."""

import numpy as np
from markupsafe import Markup
from matplotlib.axis import Axis
from matplotlib.ticker import FixedFormatter, FixedLocator, FuncFormatter

from fitline.effects.shapes import Scale, Shape
from fitline.evaluate.drawing import BLUE, GREY, short
from fitline.model.file import Strength
from fitline.model.wording import title
from fitline.page.charts import as_dates, new_axes, tick, to_svg

MOST_LEVELS = 24


def importance(effects: list[Strength], unit: str) -> Markup:
    axes = new_axes(9, 0.8 + 0.24 * len(effects))
    axes.barh(range(len(effects)), [effect.importance for effect in effects], color=BLUE)
    _label(axes.yaxis, [short(title(effect), 48) for effect in effects])
    axes.set(xlabel=f"standard deviation, in {short(unit, 60)}", ylim=(len(effects) - 0.4, -0.6))
    return to_svg(axes)


def effect(shape: Shape) -> Markup:
    if len(shape.scales) == 2:
        return _grid(shape)
    return _curve(shape) if shape.scales[0].number else _bars(shape)


def _curve(shape: Shape) -> Markup:
    axes = new_axes(3, 2.2)
    axes.axhline(0, color=GREY, linewidth=0.6)
    axes.plot(_places(axes.xaxis, shape.scales[0]), shape.heights, color=BLUE, linewidth=2)
    return to_svg(axes)


def _bars(shape: Shape) -> Markup:
    """Draws the levels with the largest effects, from high to low."""
    shown = np.arange(len(shape.heights))
    if len(shown) > MOST_LEVELS:
        shown = np.argsort(-np.abs(shape.heights))[:MOST_LEVELS]
        shown = shown[np.argsort(-shape.heights[shown])]
    axes = new_axes(3, max(2.2, 0.5 + 0.15 * len(shown)))
    axes.axvline(0, color=GREY, linewidth=0.6)
    axes.barh(range(len(shown)), shape.heights[shown], color=BLUE)
    _label(axes.yaxis, [short(shape.scales[0].labels[at], 16) for at in shown])
    axes.set_ylim(len(shown) - 0.4, -0.6)
    axes.locator_params("x", nbins=3)
    return to_svg(axes)


def _grid(shape: Shape) -> Markup:
    axes = new_axes()
    scales, heights = shape.scales, shape.heights
    if scales[1].number and not scales[0].number:  # levels read best down the side
        scales, heights = scales[::-1], heights.T
    reach = np.abs(heights).max() or 1
    x, y = _places(axes.xaxis, scales[0]), _places(axes.yaxis, scales[1])
    mesh = axes.pcolormesh(x, y, heights.T, cmap="RdBu_r", vmin=-reach, vmax=reach)
    axes.figure.colorbar(mesh, format=FuncFormatter(lambda value, _: tick(value)))
    axes.set(xlabel=short(scales[0].feature.name), ylabel=short(scales[1].feature.name))
    if not scales[0].number:
        axes.tick_params("x", labelrotation=90)
    return to_svg(axes)


def _places(axis: Axis, scale: Scale) -> np.ndarray:
    """Where the scale's values lie on the axis, which is labelled to suit."""
    if not scale.number:
        step = len(scale.labels) // 16 + 1
        _label(axis, [short(label, 14) for label in scale.labels[::step]], step)
        return scale.values
    if scale.number.is_date:
        as_dates(axis)
    return scale.number.back(scale.values)


def _label(axis: Axis, labels: list[str], step: int = 1) -> None:
    axis.set_major_locator(FixedLocator(range(0, step * len(labels), step)))
    axis.set_major_formatter(FixedFormatter(labels))
