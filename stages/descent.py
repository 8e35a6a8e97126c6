"""Gradient descent, step by step. Change it, and run `dvc exp run -S solver=loop`."""

from collections.abc import Iterator

import numpy as np


def descend(x: np.ndarray, y: np.ndarray, weights: np.ndarray, lr: float) -> Iterator[np.ndarray]:
    """Yields the weights after each step. `train` decides when to stop.

    `x` has a row for each training row: a 1 for the intercept, and then its scaled terms.
    `y` is the scaled target. If rows have a `weight`, each is multiplied by its square root.
    """
    while True:
        errors = x @ weights - y
        gradient = x.T @ errors / len(y)
        weights = weights - lr * gradient
        yield weights
