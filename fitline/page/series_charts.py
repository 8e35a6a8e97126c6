"""The charts of a forecast."""

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from fitline.evaluate.drawing import BLUE, GREY, ORANGE, short
from fitline.page.charts import as_dates, new_axes, to_svg
from fitline.page.series import Timeline
from fitline.past.horizon import Horizon


def timeline(shown: Timeline, horizon: Horizon, target: str) -> Markup:
    axes = new_axes(9, 3.2)
    axes.plot(*shown.actual, ".-", color=BLUE, linewidth=1.2, markersize=3, label="actual")
    if shown.tested.size:
        times, predicted, lower, upper = shown.tested
        axes.vlines(times, lower, upper, color=GREY, linewidth=2.5, alpha=0.25)
        axes.plot(times, predicted, "x", color=GREY, markersize=4, label="forecast of a test row")
    if shown.future.size:
        times, predicted, lower, upper = shown.future
        axes.plot(times, predicted, ".-", color=ORANGE, linewidth=1.5, label="forecast")
        width = 0 if len(times) > 1 else 6  # one step alone has no area
        axes.fill_between(times, lower, upper, color=ORANGE, alpha=0.25, lw=width, label="interval")
    if horizon.time.is_date:
        as_dates(axes.xaxis)
    axes.set(xlabel=short(horizon.time.name), ylabel=short(target))
    return _with_legend(axes)


def error_by_step(sums: np.ndarray, naive: str, horizon: Horizon) -> Markup:
    axes, steps = new_axes(), np.flatnonzero(sums["rows"])
    for key, label, colour in ((naive, f"repeating the {naive}", GREY), ("model", "model", BLUE)):
        rmse = np.sqrt(sums[key][steps] / sums["rows"][steps])
        axes.plot(steps + 1, rmse, ".-", color=colour, label=label)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    axes.set(xlabel=f"{horizon.clock.noun}s ahead", ylabel="RMSE", ylim=(0, None))
    return _with_legend(axes)


def _with_legend(axes: Axes) -> Markup:
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4, frameon=False)
    return to_svg(axes)
