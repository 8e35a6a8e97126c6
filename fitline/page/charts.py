"""Charts as SVG that can stand inside a page, and those of how well the model predicts."""

import io
from typing import cast

import numpy as np
from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import (
    EngFormatter,
    FixedFormatter,
    FixedLocator,
    FuncFormatter,
    MaxNLocator,
    PercentFormatter,
)

from fitline.evaluate.drawing import BLUE, GREY, ORANGE, short
from fitline.evaluate.entry import Evaluation
from fitline.evaluate.panels import PANELS, Panel
from fitline.evaluate.side import Side
from fitline.fitting.response import Response
from fitline.table.summary import Column

MOST_MOMENTS = 400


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


def to_svg(axes: Axes) -> Markup:
    """Its text stays text, which Matplotlib escapes and the browser finds a font for."""
    file = io.StringIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "fitline"}):
        metadata = dict.fromkeys(["Date", "Creator", "Format", "Type"])
        cast(Figure, axes.figure).savefig(file, format="svg", metadata=metadata)
    return Markup(file.getvalue()[file.getvalue().index("<svg") :])


def errors(side: Side, response: Response) -> dict[Panel, Markup]:
    charts = {}
    for name in response.plots.page:
        panel, axes = PANELS[name], new_axes()
        panel.draw(axes, side, response)
        charts[panel] = to_svg(axes)
    return charts


def coverage(shares: dict[str, float], promised: float) -> Markup:
    axes = new_axes()
    bars = axes.bar(range(len(shares)), list(shares.values()), color=BLUE)
    labels = [f"{share:.0%}" for share in shares.values()]
    axes.bar_label(bars, labels, label_type="center", color="white")
    axes.axhline(promised, color=ORANGE)
    axes.xaxis.set_major_locator(FixedLocator(range(len(shares))))
    axes.xaxis.set_major_formatter(FixedFormatter(list(shares)))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(ylim=(0, 1), xlabel="fifth of the predictions", ylabel="rows inside their interval")
    return to_svg(axes)


def forecast(evaluation: Evaluation, by: Column | None) -> Markup:
    axes = new_axes(9, 3.6)
    outcome = evaluation.model.encoding.target.outcome
    past, future = evaluation.train.sample(), evaluation.test.sample()
    past = past[past["moment"] >= future["moment"].min() - 1.5 * np.ptp(future["moment"])]
    if len(past):
        axes.plot(*_by_moment(past, "actual"), color=GREY, linewidth=1, label="training rows")
    moments, lower, upper = _by_moment(future, "lower", "upper")
    if evaluation.model.interval:
        axes.fill_between(moments, lower, upper, color=ORANGE, alpha=0.25, lw=0, label="interval")
    axes.plot(*_by_moment(future, "actual"), color=BLUE, linewidth=1.2, label="actual")
    axes.plot(*_by_moment(future, "predicted"), color=ORANGE, linewidth=1.5, label="forecast")
    if by and by.is_date:
        as_dates(axes.xaxis)
    axes.set(xlabel=short(by.name) if by else "row", ylabel=short(outcome))
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4, frameon=False)
    return to_svg(axes)


def _by_moment(points: np.ndarray, *keys: str) -> list[np.ndarray]:
    """The means over the rows of each moment; of many moments, over each day or each stretch."""
    moments = points["moment"]
    stretches = MOST_MOMENTS * (moments - moments.min()) / (np.ptp(moments) or 1)
    for coarser in (np.floor(moments), np.floor(stretches)):
        if len(np.unique(moments)) > MOST_MOMENTS and len(np.unique(coarser)) > MOST_MOMENTS / 20:
            moments = coarser
    places = np.unique(moments, return_inverse=True)[1]
    return [np.bincount(places, points[key]) / np.bincount(places) for key in ("moment", *keys)]


def as_dates(axis: Axis) -> None:
    """Matplotlib counts days from 1970 too."""
    locator = AutoDateLocator(minticks=3, maxticks=6)
    axis.set_major_locator(locator)
    axis.set_major_formatter(ConciseDateFormatter(locator))
