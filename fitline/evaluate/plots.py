"""The three PNGs, and the points for DVC's plots."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

# First used inside `drawing`, which must be the one to import Matplotlib.
lazy from matplotlib.backends.backend_agg import FigureCanvasAgg
lazy from matplotlib.figure import Figure

from fitline.evaluate.drawing import drawing, short
from fitline.evaluate.entry import Evaluation
from fitline.evaluate.groups import grouped
from fitline.evaluate.panels import LONGEST_NAME, PANELS
from fitline.evaluate.side import MOST_POINTS, Side
from fitline.fitting.response import Response

SIZE = 9, 4.8  # in inches
LEFT, RIGHT, BOTTOM, TOP, GAP = 0.1, 0.98, 0.11, 0.84, 0.12  # of the panels, as shares of that
LONGEST_IN_TITLE = 45


@dataclass(frozen=True)
class PlotFiles:
    points: bytes
    train: bytes
    test: bytes
    residuals: bytes
    notes: list[str]


def plot_files(evaluation: Evaluation) -> PlotFiles:
    response = evaluation.model.response
    target, plots = short(response.target.outcome, LONGEST_NAME), response.plots
    with drawing(target) as warned:
        name = short(response.target.outcome, LONGEST_IN_TITLE)
        fit = f"Actual and predicted {name}"
        train = _drawn(f"{fit}, training rows", plots.fit, evaluation.train, response)
        test = _drawn(f"{fit}, test rows", plots.fit, evaluation.test, response)
        title = f"Residuals of {name}, test rows"
        residuals = _drawn(title, [plots.residuals], evaluation.test, response)
    notes = []
    if any("Glyph" in str(warning.message) for warning in warned):
        notes.append(f"Note: no installed font has all of {target}, so the plots show boxes.")
    return PlotFiles(points_csv(evaluation), train, test, residuals, notes)


def points_csv(evaluation: Evaluation) -> bytes:
    """Each point is a row, or a group of so many rows."""
    side, response = evaluation.shown, evaluation.model.response
    if response.plots.points == "groups":
        groups = grouped(side.sample(), response)
        first, points = "rows", list(zip(groups.rows, groups.actual, groups.predicted, strict=True))
    else:
        first, points = "row", side.sample(MOST_POINTS)[["row", "actual", "predicted"]].tolist()
    lines = [
        f"{row},{actual:.7g},{predicted:.7g},{actual - predicted:.7g}\n"
        for row, actual, predicted in points
    ]
    return "".join([f"{first},actual,predicted,residual\n", *lines]).encode()


def _drawn(title: str, panels: Sequence[str], side: Side, response: Response) -> bytes:
    figure = Figure(SIZE, dpi=100)
    figure.suptitle(title, x=LEFT, ha="left")
    # Fixed margins and places: working them out would draw each figure several times.
    step = (RIGHT - LEFT + GAP) / len(panels)
    for place, name in enumerate(panels):
        axes = figure.add_axes((LEFT + place * step, BOTTOM, step - GAP, TOP - BOTTOM))
        axes.spines[["top", "right"]].set_visible(False)
        if side.rows:
            PANELS[name].draw(axes, side, response)
            axes.legend(loc="lower right", bbox_to_anchor=(1, 1.01), ncols=2, frameon=False)
        else:
            axes.set(xticks=[], yticks=[])
            axes.text(0.5, 0.5, "There are no test rows.", ha="center", transform=axes.transAxes)
    return _png(figure)


def _png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    canvas = FigureCanvasAgg(figure)
    canvas.print_png(buffer, metadata={"Software": None}, pil_kwargs={"compress_level": 3})
    return buffer.getvalue()
