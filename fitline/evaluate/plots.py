"""The three PNGs, and the points for DVC's plots."""

import io
from dataclasses import dataclass
from typing import cast

import numpy as np

# First used inside `drawing`, which must be the one to import Matplotlib.
lazy from matplotlib.axes import Axes
lazy from matplotlib.backends.backend_agg import FigureCanvasAgg
lazy from matplotlib.figure import Figure
lazy from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from fitline.evaluate.drawing import BLUE, ORANGE, drawing
from fitline.evaluate.entry import Evaluation
from fitline.evaluate.groups import grouped
from fitline.evaluate.panels import panels_of
from fitline.evaluate.side import MOST_POINTS, Side
from fitline.fitting.response import Response

SIZE = 9, 4.8  # in inches


@dataclass(frozen=True)
class PlotFiles:
    points: bytes
    train: bytes
    test: bytes
    residuals: bytes
    notes: list[str]


def plot_files(evaluation: Evaluation) -> PlotFiles:
    model = evaluation.model
    target = model.encoding.target.outcome
    target = target if len(target) <= 60 else target[:59] + "…"
    with drawing(target) as warned:
        if model.response.is_linear:
            train = _fit(evaluation.train, "training", target)
            test = _fit(evaluation.test, "test", target)
            residuals = _residuals(evaluation.test, target)
        else:
            train = _grouped_fit(evaluation.train, f"{target}, training rows", model.response)
            test = _grouped_fit(evaluation.test, f"{target}, test rows", model.response)
            residuals = _grouped_residuals(evaluation.test, target, model.response)
    notes = []
    if any("Glyph" in str(warning.message) for warning in warned):
        notes.append(f"Note: no installed font has all of {target}, so the plots show boxes.")
    return PlotFiles(points_csv(evaluation), train, test, residuals, notes)


def points_csv(evaluation: Evaluation) -> bytes:
    """Each point is a row, or for probabilities a group of so many rows."""
    side, response = evaluation.shown, evaluation.model.response
    if response.is_probability:
        groups = grouped(side.sample(), response)
        first, points = "rows", list(zip(groups.rows, groups.actual, groups.predicted, strict=True))
    else:
        first, points = "row", side.sample(MOST_POINTS)[["row", "actual", "predicted"]].tolist()
    lines = [
        f"{row},{actual:.7g},{predicted:.7g},{actual - predicted:.7g}\n"
        for row, actual, predicted in points
    ]
    return "".join([f"{first},actual,predicted,residual\n", *lines]).encode()


def _grouped_fit(side: Side, title: str, response: Response) -> bytes:
    figure = _figure(title)
    first, second, _ = panels_of(side, response).values()
    first(_panel(figure, 0.1, 0.38, side))
    second(_panel(figure, 0.6, 0.38, side))
    return _png(figure.axes[0])


def _grouped_residuals(side: Side, target: str, response: Response) -> bytes:
    axes = _panel(_figure(f"Residuals of {target}, test rows"), 0.1, 0.88, side)
    panels_of(side, response)["binned"](axes)
    return _png(axes)


def _figure(title: str) -> Figure:
    figure = Figure(SIZE, dpi=100)
    figure.suptitle(title, x=0.1, ha="left")
    return figure


def _panel(figure: Figure, start: float, width: float, side: Side, height: float = 0.73) -> Axes:
    # Fixed margins and places: working them out would draw each figure several times.
    axes = figure.add_axes((start, 0.11, width, height))
    axes.spines[["top", "right"]].set_visible(False)
    if not side.rows:
        axes.text(0.5, 0.6, "There are no test rows.", ha="center", transform=axes.transAxes)
    return axes


def _fit(side: Side, which: str, target: str) -> bytes:
    points = side.sample(MOST_POINTS)
    axes = _axes(side, f"Actual and predicted values, {which} rows", target)
    _dots(axes, points["row"], points["actual"], "o", BLUE, "actual")
    _dots(axes, points["row"], points["predicted"], "x", ORANGE, "predicted")
    return _png(axes)


def _residuals(side: Side, target: str) -> bytes:
    points = side.sample(MOST_POINTS)
    axes = _axes(side, "Residuals, test rows", f"residual of {target}")
    residuals = points["actual"] - points["predicted"]
    _dots(axes, points["row"], residuals, "o", BLUE, "actual − predicted")
    axes.axhline(0, color="black", linewidth=1, label="zero")
    return _png(axes)


def _dots(axes: Axes, x: np.ndarray, y: np.ndarray, shape: str, colour: str, label: str) -> None:
    axes.plot(x, y, shape, color=colour, markersize=4.5 if len(x) < 600 else 2.5, label=label)


def _axes(side: Side, title: str, label: str) -> Axes:
    axes = _panel(Figure(SIZE, dpi=100), 0.1, 0.88, side, height=0.78)
    sampled = f" ({MOST_POINTS:,} of {side.rows:,} shown)" if side.rows > MOST_POINTS else ""
    axes.set_title(title, loc="left", y=1.04)
    axes.set_xlabel(f"row{sampled}")
    axes.set_ylabel(label, fontsize=10 if len(label) < 48 else 8)
    axes.xaxis.set_label_coords(0.5, -0.08)
    axes.yaxis.set_label_coords(-0.085, 0.5)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    return axes


def _png(axes: Axes) -> bytes:
    """The whole figure that these axes are in."""
    figure, buffer = cast(Figure, axes.figure), io.BytesIO()
    for each in figure.axes:
        each.legend(loc="lower right", bbox_to_anchor=(1, 1.01), ncols=2, frameon=False)
    canvas = FigureCanvasAgg(figure)
    canvas.print_png(buffer, metadata={"Software": None}, pil_kwargs={"compress_level": 3})
    return buffer.getvalue()
