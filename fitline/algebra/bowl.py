"""The shape of a loss ½|Aw − b|²: a bowl, with a curvature along each of its axes."""

from typing import NamedTuple

import numpy as np


class Bowl(NamedTuple):
    axes: np.ndarray  # one a column; an axis along which the loss is flat may be absent
    curvature: np.ndarray  # the steepest first
    moments: np.ndarray  # Aᵀb along each axis; the bottom lies at moments / curvature


def bowl(a: np.ndarray, b: np.ndarray, lift: float = 0) -> Bowl:
    """`lift` is the least that the caller will add to every curvature."""
    filled = a.any(axis=1)
    a, b = a[filled], b[filled]
    if 200 < a.shape[1] < 2 * len(a):  # three times as quick, but blind to a nearly flat axis
        curvature, axes = np.linalg.eigh(a.T @ a)
        if curvature[0] + lift > 1e-9 * curvature[-1]:
            axes = np.ascontiguousarray(axes[:, ::-1])
            return Bowl(axes, curvature[::-1].clip(0), b @ a @ axes)
    left, singular, right = np.linalg.svd(a, full_matrices=False)
    return Bowl(right.T, singular**2, singular * (b @ left))
