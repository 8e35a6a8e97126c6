"""The score by which candidates with different responses are compared."""

from functools import partial

import numpy as np

from fitline.fitting.response import squared_errors
from fitline.fitting.search.candidate import Candidate

LEAST_MEAN = 0.01  # as a share of the target's mean, so that one prediction of 0 can't decide


def held_out_sse(candidate: Candidate) -> float:
    return float(candidate.held_out_losses(squared_errors).sum())


def score(candidate: Candidate) -> float:
    """The geometric mean of two held-out losses, both of which are least for the true mean.

    A heavy-tailed target's squared error is that of a few rows, which no model predicts. Tweedie's
    deviance measures errors against the prediction, so the many small rows count too.
    """
    loss = partial(_tweedie_deviances, LEAST_MEAN * (candidate.task.sample.actual.mean() or 1))
    return float(np.sqrt(held_out_sse(candidate) * candidate.held_out_losses(loss).sum()))


def _tweedie_deviances(least: float, actual: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """With a power of 1.5, midway between Poisson's and the gamma's, which takes no 0."""
    roots = np.sqrt(np.maximum(predictions, least))
    return 4 * (np.sqrt(actual) - roots) ** 2 / roots
