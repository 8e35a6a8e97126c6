"""A chart as SVG that can stand inside a page."""

import io
from typing import cast

from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter, MaxNLocator


def new_axes(width: float = 4.4, height: float = 3.3) -> Axes:
    axes = Figure((width, height), layout="constrained").subplots()
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=9)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
        axis.set_major_formatter(FuncFormatter(lambda value, _: tick(value)))
    return axes


def tick(value: float) -> str:
    return EngFormatter(sep="")(value) if 1e5 <= abs(value) < 1e9 else f"{round(value, 12):.6g}"


def short(text: str, most: int = 28) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def to_svg(axes: Axes) -> Markup:
    """Its text stays text, which Matplotlib escapes and the browser finds a font for."""
    file = io.StringIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "fitline"}):
        metadata = dict.fromkeys(["Date", "Creator", "Format", "Type"])
        cast(Figure, axes.figure).savefig(file, format="svg", metadata=metadata)
    return Markup(file.getvalue()[file.getvalue().index("<svg") :])
