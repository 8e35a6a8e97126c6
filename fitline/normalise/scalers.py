"""The scalers. Each gives a shift and a scale for every column: scaled = (x − shift) / scale."""

from collections.abc import Callable

import numpy as np

from fitline.normalise.statistics import Statistics

SCALERS: dict[str, Callable[[Statistics], tuple[np.ndarray, np.ndarray]]] = {
    "standard": lambda x: (x.mean, x.sd),
    "minmax": lambda x: (x.extremes.low, x.extremes.high - x.extremes.low),
    "mean": lambda x: (x.zero, x.extremes.mean_size),
    "none": lambda x: (x.zero, np.ones_like(x.zero)),
}


def scaling(scaler: str, statistics: Statistics, intercept: bool) -> tuple[np.ndarray, np.ndarray]:
    shifts, scales = SCALERS[scaler](statistics)
    shifts = shifts.copy() if intercept else np.zeros_like(shifts)
    scales = np.where(scales > 0, scales, 1)
    shifts[0], scales[0] = 0, 1
    return shifts, scales
