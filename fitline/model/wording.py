"""A model's terms and effects in words."""

import numpy as np
from tabulate import tabulate

from fitline.effects.design import Design
from fitline.effects.shapes import Scale, Shape
from fitline.fitting.response import response_of
from fitline.model.file import ModelFile, Strength
from fitline.model.predictor import Predictor
from fitline.names import counted, listed

BEND, TURN = 0.03, 0.5  # as shares of an effect's change: the least that is worth saying


def strongest(model: ModelFile) -> list[Strength]:
    return sorted(model.effects, key=lambda effect: -effect.importance)


def title(effect: Strength) -> str:
    return f"{effect.name}, net of {listed(effect.cancels, 3)}" if effect.cancels else effect.name


def family_in_words(design: Design) -> list[str]:
    return response_of(design.target).in_words(design.exposure.name if design.exposure else None)


def coefficients_table(model: ModelFile) -> list[str]:
    rows = [
        [f"{t.coefficient:.6g}", *map(_brief, (t.std_error, t.p_value, t.vif)), t.name]
        for t in model.terms
    ]
    return _table(["coefficient", "std error", "p", "VIF", "term"], rows)


def effects_table(model: ModelFile, most: int) -> list[str]:
    shown = strongest(model)[:most]
    shapes = Predictor(model).shapes([effect.name for effect in shown if not effect.cancels])
    words = {name: f": {in_words(shape)}" for name, shape in shapes.items()}
    labels = {effect.name: title(effect) + words.get(effect.name, "") for effect in shown}
    rows = [[figure(e.importance), _brief(e.p_value), labels[e.name]] for e in shown]
    unit = f", in {model.response.fit_unit}" if model.response.fit_unit else ""
    lines = _table(["importance", "p", f"effect{unit}"], rows)
    if rest := len(model.effects) - len(shown):
        lines.append(f"and {counted(rest, 'weaker effect')}; see `fitline summary`")
    return lines


def _brief(value: float | None) -> str:
    return "" if value is None else f"{value:.3g}"


def _table(headers: list[str], rows: list[list[str]]) -> list[str]:
    """Figures, and then text. A column with nothing in it is left out."""
    if not rows:
        return []
    columns = {name: cells for name, *cells in zip(headers, *rows, strict=True) if any(cells)}
    aligns = ["right"] * (len(columns) - 1) + ["left"]
    return tabulate(columns, "keys", "plain", colalign=aligns, disable_numparse=True).splitlines()


def in_words(shape: Shape) -> str:
    """A number's effect between its 10% and 90% points, and any other's lowest and highest."""
    scale, *others = shape.scales
    if others and len(shape.marks):
        low, high = (_at(shape, *mark) for mark in zip(shape.marks, shape.marked, strict=True))
        return f"from {low} to {high}"
    if others or len(scale.values) < 2:
        return "see its plot"
    if scale.number:
        return _along_a_number(shape)
    ends = shape.heights.argmin(), shape.heights.argmax()
    low, high = (_at(shape, scale.values[[end]], shape.heights[end]) for end in ends)
    return f"from {low} to {high}"


def _along_a_number(shape: Shape) -> str:
    (scale,), heights = shape.scales, shape.heights
    (start, end), (first, last) = scale.values[[0, -1]], heights[[0, -1]]
    if len(shape.marks):
        (start, end), (first, last) = shape.marks[:, 0], shape.marked
    slope = (last - first) / (end - start)
    is_inside = (start <= scale.values) & (scale.values <= end)
    bends = heights - first - slope * (scale.values - start)
    is_on_line = np.abs(bends) <= BEND * abs(last - first)
    low, high = scale.label(start), scale.label(end)
    if is_on_line[is_inside].all():
        where = "" if is_on_line.all() else f", while it is between {low} and {high}"
        return f"{_signed(slope)} {_per(scale)}{where}"
    words = f"{_signed(last - first)} as it goes from {low} to {high}"
    overshoots = np.maximum(heights - max(first, last), min(first, last) - heights) * is_inside
    if overshoots[turn := overshoots.argmax()] > TURN * abs(last - first):
        words += f", by way of {_signed(heights[turn] - first)} at {scale.labels[turn]}"
    return words


def _at(shape: Shape, point: np.ndarray, height: float) -> str:
    labels = (scale.label(value) for scale, value in zip(shape.scales, point, strict=True))
    return f"{_signed(height)} at {' and '.join(labels)}"


def figure(value: float) -> str:
    """Three digits or more, and no exponent where a reader would stumble over one."""
    return f"{value:,.0f}" if 99.95 <= abs(value) < 1e15 else f"{value:.3g}"


def _signed(value: float) -> str:
    return figure(value) if value < 0 else f"+{figure(abs(value))}"


def _per(scale: Scale) -> str:
    assert scale.number
    if scale.number.log:
        return f"for 1 more of {scale.number.label}"
    return "a day" if scale.number.is_date else "for 1 more"
