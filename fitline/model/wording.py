"""A model's terms and effects in words."""

import numpy as np
from tabulate import tabulate

from fitline.effects.shapes import Scale, Shape
from fitline.model.file import ModelFile, Strength
from fitline.model.predictor import Predictor
from fitline.names import counted


def strongest(model: ModelFile) -> list[Strength]:
    return sorted(model.effects, key=lambda effect: -effect.importance)


def coefficients_table(model: ModelFile) -> list[str]:
    rows = [
        [f"{t.coefficient:.6g}", *map(_brief, (t.std_error, t.p_value, t.vif)), t.name]
        for t in model.terms
    ]
    return _table(["coefficient", "std error", "p", "VIF", "term"], rows)


def effects_table(model: ModelFile, most: int) -> list[str]:
    shown = strongest(model)[:most]
    shapes = Predictor(model).shapes([effect.name for effect in shown])
    words = {name: f": {in_words(shape)}" for name, shape in shapes.items()}
    labels = {effect.name: effect.name + words.get(effect.name, "") for effect in shown}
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
    if shape.is_straight:
        return f"{_signed(shape.slope or 0)} {_per(shape.scales[0])}"
    words = f"from {_at(shape, shape.heights.argmin())} to {_at(shape, shape.heights.argmax())}"
    if shape.slope is None:
        return words
    return f"bends, {words}; {_signed(shape.slope)} {_per(shape.scales[0])} at its mean"


def _at(shape: Shape, place: np.intp) -> str:
    places = zip(shape.scales, np.unravel_index(place, shape.heights.shape), strict=True)
    labels = " and ".join(scale.labels[at] for scale, at in places)
    return f"{_signed(shape.heights.flat[place])} at {labels}"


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
