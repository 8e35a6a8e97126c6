"""How much each row counts in a forecast's fit, so that no series or row spoils the others."""

from collections.abc import Iterator

import numpy as np

from fitline.past.lags import SECOND_SEASON_LAGS
from fitline.past.past import Past

LEAST_NOISE = 0.25  # of the usual noise. A calmer series gains little more weight
MOST_SHARE = 0.1  # a row's squared change or lag counts at most as this share of all rows' noise
RECENCY = 8.0  # the weight of the last training step, as a multiple of the first's
STUCK_WEIGHT = 1e-4  # of a row whose series has stopped moving, and so shows no effect
HIGH_LEVERAGE = 2  # times the mean leverage, after Hoaglin and Welsch (1978)
HARMLESS_LEVERAGE = 0.02  # however many times the mean that is
LEVERAGE_ROUNDS = 4  # as a few odd rows hide each other at first
BLOCK_CELLS = 1 << 15


def fit_weights(past: Past) -> np.ndarray:
    """The weight of each cell, which is 0 unless it is fitted."""
    cells = np.flatnonzero(past.is_fitted)
    weights = np.zeros(len(past.is_fitted))
    if len(cells):
        wanted = _precisions(past, cells) * _recencies(past, cells)
        weights[cells] = _with_bounded_leverage(past, cells, wanted)
    return weights


def _precisions(past: Past, cells: np.ndarray) -> np.ndarray:
    """One over each series' squared noise, and less for a row that is wild or stuck."""
    usual = past.usual_noise()
    precisions = np.empty(len(cells))
    for block in _blocks(len(cells)):
        origins = past.origins.take(cells[block])
        changes = origins.change(past.history.targets[cells[block]])
        largest = np.maximum(origins.largest_lag, np.abs(changes))
        variances = np.nan_to_num(origins.noise.astype(float), nan=usual) ** 2
        variances += largest**2 / (MOST_SHARE * len(cells))
        precisions[block] = 1 / (variances / usual**2 + LEAST_NOISE**2)
    precisions[~past.is_moving[cells]] *= STUCK_WEIGHT
    return precisions


def _recencies(past: Past, cells: np.ndarray) -> np.ndarray:
    """Later rows count more, as patterns change."""
    first, last = past.history.firsts.min(), past.horizon.last_trained
    return RECENCY ** ((past.history.steps()[cells] - first) / (last - first))


def _with_bounded_leverage(past: Past, cells: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Lowers the weights of rows with a high leverage, as Mallows' estimator does.

    Lags mostly move together. After a wild value they don't, and so those few rows would decide
    how the lags share their effect. The lags of a second season are left out of this, as a yearly
    peak in daily rows is just as rare, and is what they are for.
    """
    lags = [values for key, values in past.lags.items() if key not in SECOND_SEASON_LAGS]
    width, weights = 1 + len(lags), wanted
    most = max(HIGH_LEVERAGE * width / len(cells), HARMLESS_LEVERAGE)

    def rows(block: slice) -> np.ndarray:
        chosen = cells[block]
        return np.stack([np.ones(len(chosen)), *(values[chosen] for values in lags)])

    for _ in range(LEVERAGE_ROUNDS):
        squares = np.zeros((width, width))
        for block in _blocks(len(cells)):
            scaled = rows(block) * np.sqrt(weights[block])
            squares += scaled @ scaled.T
        inverse, distances = np.linalg.pinv(squares, rtol=1e-10, hermitian=True), []
        for own in map(rows, _blocks(len(cells))):
            distances.append(np.einsum("ij,ij->j", inverse @ own, own))
        bounded = wanted / np.maximum(wanted * np.concatenate(distances) / most, 1)
        if np.array_equal(bounded, weights):
            break
        weights = bounded
    return weights


def _blocks(count: int) -> Iterator[slice]:
    return (slice(start, start + BLOCK_CELLS) for start in range(0, count, BLOCK_CELLS))
