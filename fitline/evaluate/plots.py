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
from fitline.evaluate.side import Side

MOST_POINTS = 2_000


@dataclass(frozen=True)
class PlotFiles:
    points: bytes
    train: bytes
    test: bytes
    residuals: bytes
    notes: list[str]


def plot_files(evaluation: Evaluation) -> PlotFiles:
    target = evaluation.model.target
    target = target if len(target) <= 60 else target[:59] + "…"
    with drawing(target) as warned:
        train = _fit(evaluation.train, "training", target)
        test = _fit(evaluation.test, "test", target)
        residuals = _residuals(evaluation.test, target)
    notes = []
    if any("Glyph" in str(warning.message) for warning in warned):
        notes.append(f"Note: no installed font has all of {target}, so the plots show boxes.")
    return PlotFiles(points_csv(evaluation), train, test, residuals, notes)


def points_csv(evaluation: Evaluation) -> bytes:
    points = evaluation.shown.sample(MOST_POINTS)[["row", "actual", "predicted"]]
    lines = [
        f"{row},{actual:.7g},{predicted:.7g},{actual - predicted:.7g}\n"
        for row, actual, predicted in points.tolist()
    ]
    return "".join(["row,actual,predicted,residual\n", *lines]).encode()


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
    # Fixed margins and places: working them out would draw each figure several times.
    axes = Figure((9, 4.8), dpi=100).add_axes((0.1, 0.11, 0.88, 0.78))
    sampled = f" ({MOST_POINTS:,} of {side.rows:,} shown)" if side.rows > MOST_POINTS else ""
    axes.set_title(title, loc="left", y=1.04)
    axes.set_xlabel(f"row{sampled}")
    axes.set_ylabel(label, fontsize=10 if len(label) < 48 else 8)
    axes.xaxis.set_label_coords(0.5, -0.08)
    axes.yaxis.set_label_coords(-0.085, 0.5)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.spines[["top", "right"]].set_visible(False)
    if not side.rows:
        axes.text(0.5, 0.6, "There are no test rows.", ha="center", transform=axes.transAxes)
    return axes


def _png(axes: Axes) -> bytes:
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1.01), ncols=2, frameon=False)
    buffer = io.BytesIO()
    canvas = FigureCanvasAgg(cast(Figure, axes.figure))
    canvas.print_png(buffer, metadata={"Software": None}, pil_kwargs={"compress_level": 3})
    return buffer.getvalue()
