"""The plots of how well a model predicts, on axes that the PNGs or the page provide.

A response names those that suit it. For a new one, add a function and name it in `PANELS`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

# First used inside `drawing`, which must be the one to import Matplotlib.
lazy from matplotlib.axes import Axes
lazy from matplotlib.ticker import MaxNLocator, StrMethodFormatter
lazy from scipy.special import ndtri

from fitline.evaluate.drawing import BLUE, GREY, ORANGE, short
from fitline.evaluate.groups import grouped
from fitline.evaluate.side import MOST_POINTS, Side
from fitline.fitting.response import Response

type Draw = Callable[[Axes, Side, Response], None]  # `type` puts off importing Matplotlib

DIAGONAL: dict[str, Any] = {"color": GREY, "linewidth": 1, "linestyle": "--"}
LONGEST_NAME = 60  # of the target, along an axis


class Panel(NamedTuple):
    draw: Draw
    title: str
    advice: str  # on how to read it


def _by_row(axes: Axes, side: Side, response: Response) -> None:
    points = side.sample(MOST_POINTS)
    _dots(axes, points["row"], points["actual"], "o", BLUE, "actual")
    _dots(axes, points["row"], points["predicted"], "x", ORANGE, "predicted")
    _along_the_rows(axes, side, short(response.target.outcome, LONGEST_NAME))


def _residuals_by_row(axes: Axes, side: Side, response: Response) -> None:
    points = side.sample(MOST_POINTS)
    residuals = points["actual"] - points["predicted"]
    _dots(axes, points["row"], residuals, "o", BLUE, "actual − predicted")
    axes.axhline(0, color="black", linewidth=1, label="zero")
    _along_the_rows(axes, side, f"residual of {short(response.target.outcome, LONGEST_NAME)}")


def _dots(axes: Axes, x: np.ndarray, y: np.ndarray, shape: str, colour: str, label: str) -> None:
    axes.plot(x, y, shape, color=colour, markersize=4.5 if len(x) < 600 else 2.5, label=label)


def _along_the_rows(axes: Axes, side: Side, label: str) -> None:
    sampled = f" ({MOST_POINTS:,} of {side.rows:,} shown)" if side.rows > MOST_POINTS else ""
    axes.set_xlabel(f"row{sampled}")
    axes.set_ylabel(label, fontsize=10 if len(label) < 48 else 8)
    axes.xaxis.set_label_coords(0.5, -0.08)
    axes.yaxis.set_label_coords(-0.085, 0.5)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))


def _against_actual(axes: Axes, side: Side, response: Response) -> None:
    points = side.sample(MOST_POINTS)
    _scatter(axes, points["actual"], points["predicted"], slope=1)
    axes.set(xlabel=f"actual {short(response.target.name)}", ylabel="predicted")


def _residuals(axes: Axes, side: Side, response: Response) -> None:
    points = side.sample(MOST_POINTS)
    _scatter(axes, points["predicted"], points["actual"] - points["predicted"], slope=0)
    axes.set(xlabel="predicted", ylabel="actual − predicted")


def _quantiles(axes: Axes, side: Side, response: Response) -> None:
    points = side.sample(MOST_POINTS)
    ordered = np.sort(points["actual"] - points["predicted"])
    normal = ordered.mean() + ordered.std() * ndtri((np.arange(len(points)) + 0.5) / len(points))
    _scatter(axes, normal, ordered, slope=1)
    axes.set(xlabel="if they were normal", ylabel="residuals, in order")


def _scatter(axes: Axes, x: np.ndarray, y: np.ndarray, slope: float) -> None:
    size = 4 if len(x) < 500 else 2.5
    axes.plot(x, y, "o", color=BLUE, markersize=size, alpha=0.5, markeredgewidth=0, label="a row")
    middle = float(np.mean(x))
    axes.axline((middle, slope * middle), slope=slope, color=GREY, linewidth=1)


def _calibration(axes: Axes, side: Side, response: Response) -> None:
    """Each group's actual mean against its predicted one."""
    groups, noun = grouped(side.sample(), response), response.mean_name
    axes.axline((0, 0), (1, 1), label="perfect", **DIAGONAL)
    axes.plot(groups.predicted, groups.actual, "o-", color=BLUE, label="a group of rows")
    top = 1.05 * np.max([groups.predicted, groups.actual]) or 1
    limits = -top / 50, top
    axes.set(xlim=limits, ylim=limits, xlabel=f"predicted {noun}", ylabel=f"actual {noun}")


def _roc(axes: Axes, side: Side, response: Response) -> None:
    axes.plot([0, 1], [0, 1], label="guessing", **DIAGONAL)
    if side.ranking and (curve := side.ranking.roc()):
        axes.plot(*curve, color=BLUE, linewidth=2, label=f"AUC {side.ranking.auc():.3f}")
    axes.set(xlabel="false positive rate", ylabel="true positive rate")


def _rows(axes: Axes, side: Side, response: Response) -> None:
    points = side.sample(MOST_POINTS)
    axes.axline((0, 0), slope=1, label="perfect", **DIAGONAL)
    style: dict[str, Any] = {"color": BLUE, "markersize": 3.5, "alpha": 0.5, "markeredgewidth": 0}
    axes.plot(points["predicted"], points["actual"], "o", label="a row", **style)
    axes.set(xlabel="predicted", ylabel="actual")


def _binned_residuals(axes: Axes, side: Side, response: Response) -> None:
    groups = grouped(side.sample(), response)
    axes.axhline(0, label="zero", **DIAGONAL)
    residuals, margins = groups.actual - groups.predicted, 2 * groups.standard_error
    label = "a group of rows, ± 2 standard errors"
    axes.errorbar(groups.predicted, residuals, margins, fmt="o", color=BLUE, label=label)
    axes.set(xlabel=f"predicted {response.mean_name}", ylabel="actual − predicted")


PANELS = {
    "by_row": Panel(_by_row, "Row by row", "Each cross should lie near its dot."),
    "residuals_by_row": Panel(
        _residuals_by_row, "Residuals, row by row", "A run on one side is a pattern that it misses."
    ),
    "against_actual": Panel(
        _against_actual,
        "Predicted against actual",
        "A perfect model would put every row on the diagonal.",
    ),
    "residuals": Panel(
        _residuals,
        "Residuals against predicted",
        "A bend is a pattern that it misses; a fan is uneven noise.",
    ),
    "quantiles": Panel(
        _quantiles, "QQ plot", "Ends that leave the line are unusually large errors."
    ),
    "calibration": Panel(
        _calibration,
        "Predicted against actual, in groups",
        "Each point is a group of rows with like predictions. It should lie near the diagonal.",
    ),
    "roc": Panel(
        _roc,
        "ROC curve",
        "The nearer it comes to the top left corner, the better the model ranks the rows.",
    ),
    "rows": Panel(
        _rows,
        "Predicted against actual, row by row",
        "The spread about the diagonal grows with the prediction.",
    ),
    "binned": Panel(
        _binned_residuals,
        "Residuals, in groups",
        "A bar of two standard errors should seldom miss the line.",
    ),
}
