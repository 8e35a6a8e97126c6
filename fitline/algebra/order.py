"""Sorting that gives the same order on every machine."""

import numpy as np


def stable_order(values: np.ndarray) -> np.ndarray:
    """The indices that sort the values, with equal ones in the order that they came.

    NumPy's unstable sort is several times as quick, and with no equal values it is just as good.
    """
    order = np.argsort(values)
    return order if (np.diff(values[order]) > 0).all() else np.argsort(values, kind="stable")
