"""Quantiles of held-out residuals, for each range of predictions."""

from typing import NamedTuple

import numpy as np

from fitline.algebra.order import stable_order

MOST_BINS = 20


class Bins(NamedTuple):
    centres: list[float]
    lower: list[float]
    upper: list[float]


def binned_quantiles(
    predictions: np.ndarray,
    residuals: np.ndarray,
    coverage: float,
    bottom: float = -np.inf,
    most_bins: int = MOST_BINS,
) -> Bins | None:
    """None if there are too few residuals for quantiles so far out.

    No row can fall below a lower margin that is under `bottom`, as no count is below 0. The upper
    margin then gets both tails.
    """
    tail, rows = (1 - coverage) / 2, len(residuals)
    count = int(min(max(np.sqrt(rows) / 5, 1), most_bins, (rows + 1) * tail + 1e-9))
    if not count:
        return None
    order = stable_order(predictions)
    bins = Bins([], [], [])
    for chosen in np.array_split(order, count):
        # A new value falls below the k-th of n with a chance of k / (n + 1). These are Weibull's
        # quantiles, for which `np.quantile` takes longer. No residual may be NaN.
        chances = np.arange(1, len(chosen) + 1) / (len(chosen) + 1)
        wanted = [tail, 1 - tail, coverage]
        lower, upper, one_sided = np.interp(wanted, chances, np.sort(residuals[chosen]))
        bins.centres.append(float(np.median(predictions[chosen])))
        bins.lower.append(min(float(lower), 0))
        bins.upper.append(max(float(one_sided if lower < bottom else upper), 0))
    return bins


def margins_at(predictions: np.ndarray, bins: Bins) -> list[np.ndarray]:
    """Both margins, as `np.interp` gives them. Its search of so few centres takes much longer."""
    centres = np.array(bins.centres)
    has_passed = (predictions >= centres[:, None]).view(np.uint8)
    piece = has_passed.sum(axis=0, dtype=np.uint8).astype(np.intp)  # the first and last are flat
    ends = np.array([centres[0], *centres, centres[-1]])
    beyond, runs, margins = predictions - ends.take(piece), np.diff(ends), []
    for side in (bins.lower, bins.upper):
        heights = np.array([side[0], *side, side[-1]])
        slopes = np.diff(heights) / np.where(runs > 0, runs, 1)
        margins.append(heights.take(piece) + beyond * slopes.take(piece))
    return margins
