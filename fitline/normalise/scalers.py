"""The scalers. Each gives a shift and a scale for every column: scaled = (x − shift) / scale."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fitline.algebra.triangle import triangle
from fitline.effects.design import Encoding
from fitline.normalise.condense import Condensed, centres
from fitline.params import Scaler


@dataclass(frozen=True)
class Statistics:
    """Of the training rows. Locations are measured from each column's centre, as is `zero`."""

    zero: np.ndarray
    mean: np.ndarray
    sd: np.ndarray
    low: np.ndarray
    high: np.ndarray
    mean_size: np.ndarray


SCALERS: dict[Scaler, Callable[[Statistics], tuple[np.ndarray, np.ndarray]]] = {
    "standard": lambda x: (x.mean, x.sd),
    "minmax": lambda x: (x.low, x.high - x.low),
    "mean": lambda x: (x.zero, x.mean_size),
    "none": lambda x: (x.zero, np.ones_like(x.zero)),
}


def scaling(scaler: Scaler, encoding: Encoding, rows: Condensed) -> tuple[np.ndarray, np.ndarray]:
    whole, count = triangle(*rows.folds), rows.fold_rows.sum()
    # The first column is all ones, so the first line holds the means and the rest the spread.
    mean = whole[0] / whole[0, 0]
    sd = np.where(rows.high > rows.low, np.linalg.norm(whole[1:], axis=0) / np.sqrt(count), 0)
    statistics = Statistics(
        -centres(encoding), mean, sd, rows.low, rows.high, rows.absolute / count
    )
    shifts, scales = SCALERS[scaler](statistics)
    shifts = shifts.copy() if encoding.intercept else np.zeros_like(shifts)
    scales = np.where(scales > 0, scales, 1)
    shifts[0], scales[0] = 0, 1
    return shifts, scales
