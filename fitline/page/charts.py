"""How well the model predicts."""

import numpy as np
from markupsafe import Markup
from matplotlib.axis import Axis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import FixedFormatter, FixedLocator, PercentFormatter
from scipy.special import ndtri

from fitline.evaluate.drawing import BLUE, GREY, ORANGE
from fitline.evaluate.entry import Evaluation
from fitline.page.svg import new_axes, short, to_svg
from fitline.table.summary import Column

MOST_MOMENTS = 400


def _scatter(x: np.ndarray, y: np.ndarray, x_label: str, y_label: str, slope: float) -> Markup:
    axes = new_axes()
    axes.plot(
        x, y, "o", color=BLUE, markersize=4 if len(x) < 500 else 2.5, alpha=0.5, markeredgewidth=0
    )
    middle = float(np.mean(x))
    axes.axline((middle, slope * middle), slope=slope, color=GREY, linewidth=1)
    axes.set(xlabel=x_label, ylabel=y_label)
    return to_svg(axes)


def against_actual(points: np.ndarray, target: str) -> Markup:
    return _scatter(
        points["actual"], points["predicted"], f"actual {short(target)}", "predicted", 1
    )


def residuals(points: np.ndarray) -> Markup:
    return _scatter(
        points["predicted"],
        points["actual"] - points["predicted"],
        "predicted",
        "actual − predicted",
        0,
    )


def quantiles(points: np.ndarray) -> Markup:
    errors = np.sort(points["actual"] - points["predicted"])
    normal = errors.mean() + errors.std() * ndtri((np.arange(len(errors)) + 0.5) / len(errors))
    return _scatter(normal, errors, "if the residuals were normal", "residuals, in order", 1)


def coverage(shares: dict[str, float], promised: float) -> Markup:
    axes = new_axes()
    bars = axes.bar(range(len(shares)), list(shares.values()), color=BLUE)
    axes.bar_label(
        bars, [f"{share:.0%}" for share in shares.values()], label_type="center", color="white"
    )
    axes.axhline(promised, color=ORANGE)
    axes.xaxis.set_major_locator(FixedLocator(range(len(shares))))
    axes.xaxis.set_major_formatter(FixedFormatter(list(shares)))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(ylim=(0, 1), xlabel="fifth of the predictions", ylabel="rows inside their interval")
    return to_svg(axes)


def forecast(evaluation: Evaluation, by: Column | None) -> Markup:
    axes = new_axes(9, 3.6)
    past, future = evaluation.train.sample(), evaluation.test.sample()
    past = past[past["moment"] >= future["moment"].min() - 1.5 * np.ptp(future["moment"])]
    if len(past):
        axes.plot(*_by_moment(past, "actual"), color=GREY, linewidth=1, label="training rows")
    moments, lower, upper = _by_moment(future, "lower", "upper")
    axes.fill_between(
        moments,
        lower,
        upper,
        color=ORANGE,
        alpha=0.25,
        linewidth=0,
        label="interval",
    )
    axes.plot(*_by_moment(future, "actual"), color=BLUE, linewidth=1.2, label="actual")
    axes.plot(*_by_moment(future, "predicted"), color=ORANGE, linewidth=1.5, label="forecast")
    if by and by.is_date:
        as_dates(axes.xaxis)
    axes.set(xlabel=short(by.name) if by else "row", ylabel=short(evaluation.model.target))
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4, frameon=False)
    return to_svg(axes)


def _by_moment(points: np.ndarray, *keys: str) -> list[np.ndarray]:
    """The means over the rows of each moment; of many moments, over each day or each stretch."""
    moments = points["moment"]
    for coarser in (
        np.floor(moments),
        np.floor(MOST_MOMENTS * (moments - moments.min()) / (np.ptp(moments) or 1)),
    ):
        if len(np.unique(moments)) > MOST_MOMENTS and len(np.unique(coarser)) > MOST_MOMENTS / 20:
            moments = coarser
    places = np.unique(moments, return_inverse=True)[1]
    return [np.bincount(places, points[key]) / np.bincount(places) for key in ("moment", *keys)]


def as_dates(axis: Axis) -> None:
    """Matplotlib counts days from 1970 too."""
    locator = AutoDateLocator(minticks=3, maxticks=6)
    axis.set_major_locator(locator)
    axis.set_major_formatter(ConciseDateFormatter(locator))
