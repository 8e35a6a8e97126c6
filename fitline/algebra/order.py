"""Sorting that gives the same order on every machine."""

import numpy as np


def stable_order(values: np.ndarray) -> np.ndarray:
    """The indices that sort the values, with equal ones in the order that they came.

    NumPy's unstable sort is several times as quick, so it is tried first. Ties need a second sort.
    """
    order = np.argsort(values)
    ordered = values[order]
    if (ordered[:-1] < ordered[1:]).all():
        return order
    return np.argsort(values, kind="stable")
