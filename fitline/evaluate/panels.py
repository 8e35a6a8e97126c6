"""The plots of a generalised model, each on axes that the PNGs or the page provide."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes

from fitline.evaluate.drawing import BLUE, GREY
from fitline.evaluate.groups import Groups, grouped
from fitline.evaluate.ranking import Ranking
from fitline.evaluate.side import MOST_POINTS, Side
from fitline.fitting.response import Response

DIAGONAL: dict[str, Any] = {"color": GREY, "linewidth": 1, "linestyle": "--"}


def panels_of(side: Side, response: Response) -> dict[str, Callable[[Axes], None]]:
    """What draws each panel, by its name: two on the fit, and then one on the residuals."""
    groups, noun = grouped(side.sample(), response), response.mean_name
    name, second = "rows", partial(_rows, side.sample(MOST_POINTS))
    if response.is_probability:
        name, second = "roc", partial(_roc, side.ranking)
    return {
        "calibration": partial(_calibration, groups, noun),
        name: second,
        "binned": partial(_binned_residuals, groups, noun),
    }


def _calibration(groups: Groups, noun: str, axes: Axes) -> None:
    """Each group's actual mean against its predicted one. `noun` is what such a mean is called."""
    axes.axline((0, 0), (1, 1), label="perfect", **DIAGONAL)
    axes.plot(groups.predicted, groups.actual, "o-", color=BLUE, label="a group of rows")
    top = 1.05 * np.max([groups.predicted, groups.actual], initial=0) or 1
    limits = -top / 50, top
    axes.set(xlim=limits, ylim=limits, xlabel=f"predicted {noun}", ylabel=f"actual {noun}")


def _roc(ranking: Ranking | None, axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], label="guessing", **DIAGONAL)
    if ranking and (curve := ranking.roc()):
        axes.plot(*curve, color=BLUE, linewidth=2, label=f"AUC {ranking.auc():.3f}")
    axes.set(xlabel="false positive rate", ylabel="true positive rate")


def _rows(points: np.ndarray, axes: Axes) -> None:
    axes.axline((0, 0), slope=1, label="perfect", **DIAGONAL)
    style: dict[str, Any] = {"color": BLUE, "markersize": 3.5, "alpha": 0.5, "markeredgewidth": 0}
    axes.plot(points["predicted"], points["actual"], "o", label="a row", **style)
    axes.set(xlabel="predicted", ylabel="actual")


def _binned_residuals(groups: Groups, noun: str, axes: Axes) -> None:
    axes.axhline(0, label="zero", **DIAGONAL)
    residuals, margins = groups.actual - groups.predicted, 2 * groups.standard_error
    label = "a group of rows, ± 2 standard errors"
    axes.errorbar(groups.predicted, residuals, margins, fmt="o", color=BLUE, label=label)
    axes.set(xlabel=f"predicted {noun}", ylabel="actual − predicted")
