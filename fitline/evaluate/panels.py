"""The plots of how well a model predicts, on axes that the PNGs or the page provide.

A response names those that suit it. For a new one, add a function and name it in `PANELS`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

# First used inside `drawing`, which must be the one to import Matplotlib.
lazy from matplotlib.axes import Axes
lazy from matplotlib.ticker import MaxNLocator, StrMethodFormatter
lazy from scipy.special import ndtri

from fitline.evaluate.drawing import BLUE, GREY, ORANGE, short
from fitline.evaluate.groups import grouped
from fitline.evaluate.side import MOST_POINTS, Side
from fitline.fitting.response import Response

type Panel = Callable[[Axes, Side, Response], None]
DIAGONAL: dict[str, Any] = {"color": GREY, "linewidth": 1, "linestyle": "--"}
LONGEST_NAME = 60  # of the target, along an axis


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
    axes.plot(x, y, "o", color=BLUE, markersize=size, alpha=0.5, markeredgewidth=0)
    middle = float(np.mean(x))
    axes.axline((middle, slope * middle), slope=slope, color=GREY, linewidth=1)


def _calibration(axes: Axes, side: Side, response: Response) -> None:
    """Each group's actual mean against its predicted one."""
    groups, noun = grouped(side.sample(), response), response.mean_name
    axes.axline((0, 0), (1, 1), label="perfect", **DIAGONAL)
    axes.plot(groups.predicted, groups.actual, "o-", color=BLUE, label="a group of rows")
    top = 1.05 * np.max([groups.predicted, groups.actual], initial=0) or 1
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


PANELS: dict[str, Panel] = {
    "by_row": _by_row,
    "residuals_by_row": _residuals_by_row,
    "against_actual": _against_actual,
    "residuals": _residuals,
    "quantiles": _quantiles,
    "calibration": _calibration,
    "roc": _roc,
    "rows": _rows,
    "binned": _binned_residuals,
}
