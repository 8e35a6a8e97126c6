"""Rows in groups of like predictions. One 0 or 1 says little, but a group's rate says a lot."""

from typing import NamedTuple

import numpy as np

from fitline.fitting.response import Response

MOST_GROUPS = 20


class Groups(NamedTuple):
    """Each array has a figure for each group, from the lowest predictions. Means are weighted."""

    rows: np.ndarray
    predicted: np.ndarray
    actual: np.ndarray
    standard_error: np.ndarray  # of the difference between those two


def grouped(points: np.ndarray, response: Response, count: int | None = None) -> Groups:
    """Equal groups of a side's sample: so many, or as many as suit a plot."""
    count = count or int(np.clip(np.sqrt(len(points)) / 2, 1, MOST_GROUPS))
    # Equal predictions are in a shuffled order, as the table may be sorted by its target.
    points = points[np.lexsort([points["rank"], points["predicted"]])]
    places = np.arange(len(points)) * count // len(points)
    shares = points["weight"] / np.bincount(places, points["weight"])[places]
    variances = (points["actual"] - points["predicted"]) ** 2
    if response.dispersion:  # a group with no event would seem to have no noise
        variances = response.dispersion * response.slope(points["predicted"])
    return Groups(
        rows=np.bincount(places),
        predicted=np.bincount(places, shares * points["predicted"]),
        actual=np.bincount(places, shares * points["actual"]),
        standard_error=np.sqrt(np.bincount(places, shares**2 * variances)),
    )
