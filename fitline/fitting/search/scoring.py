"""The score by which candidates with different responses are compared."""

from functools import partial

import numpy as np

from fitline.fitting.response import squared_errors
from fitline.fitting.search.candidate import Candidate

SHIFT = 0.02  # of the target's mean, added to each target and prediction so that either may be 0


def held_out_sse(candidate: Candidate) -> float:
    sse = float(candidate.held_out_losses(squared_errors).sum())
    return np.inf if np.isnan(sse) else sse


def score(candidate: Candidate) -> float:
    """The geometric mean of two held-out losses, both of which are least for the true mean.

    A heavy-tailed target's squared error is that of a few rows, which no model predicts. The gamma
    deviance measures errors against the prediction, so the many small rows count too.
    """
    loss = partial(_gamma_deviances, SHIFT * (candidate.task.sample.actual.mean() or 1))
    return float(np.sqrt(held_out_sse(candidate) * candidate.held_out_losses(loss).sum()))


def _gamma_deviances(shift: float, actual: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    ratios = (actual + shift) / (predictions + shift)
    return 2 * (ratios - 1 - np.log(ratios))
