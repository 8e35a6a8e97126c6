"""The lasso, exactly: guess which weights are not 0 and their signs, solve, and mend the guess."""

import numpy as np

from fitline.algebra.triangle import cholesky, solve, solve_transposed

MOST_ROUNDS = 2_000
TIED = 1 - 1e-7  # times l1: the slope from which a term could have a weight in some optimum
SLIGHT = 1e-6  # share of a term's variance: a ridge that only chooses among equal optima


def lasso(
    gram: np.ndarray, moments: np.ndarray, l1: float, start: np.ndarray | None = None
) -> np.ndarray:
    """The w with the least ½·wᵀ·gram·w − momentsᵀw + l1·Σ|w|, which each round lowers."""
    weights = np.zeros(len(moments)) if start is None else start
    signs = np.sign(weights)
    for _ in range(MOST_ROUNDS):
        weights = _settle(gram, moments, l1, weights, signs)
        slope, signs = moments - gram @ weights, np.sign(weights)
        excess = np.where(signs == 0, np.abs(slope) - l1, 0)
        entering = np.argsort(-excess)[: max(10, np.count_nonzero(signs))]
        entering = entering[excess[entering] > 1e-9 * l1 + 1e-13 * np.abs(moments).max(initial=0)]
        if not len(entering):
            break
        signs[entering] = np.sign(slope[entering])
    return weights


def even_lasso(gram: np.ndarray, moments: np.ndarray, l1: float) -> np.ndarray:
    """As `lasso`, but terms that determine each other share their weight, whatever their order."""
    weights = lasso(gram, moments, l1)
    tied = np.flatnonzero(np.abs(moments - gram @ weights) > TIED * l1)
    ridge = SLIGHT * gram.diagonal()
    if np.all(cholesky(gram[np.ix_(tied, tied)]).diagonal() ** 2 > ridge[tied]):
        return weights  # the only optimum
    gram = gram + np.diag(ridge)
    weights = lasso(gram, moments, l1, start=weights)
    # The same ridge, but towards these weights, takes back what it has shrunk.
    return lasso(gram, moments + ridge * weights, l1, start=weights)


def _settle(
    gram: np.ndarray, moments: np.ndarray, l1: float, weights: np.ndarray, signs: np.ndarray
) -> np.ndarray:
    """The best weights with these signs, of which some may become 0."""

    def loss(w: np.ndarray) -> float:
        return float(w @ (gram @ w / 2 - moments) + l1 * np.abs(w).sum())

    while True:
        active = np.flatnonzero(signs)
        aim = np.zeros_like(weights)
        aim[active] = _solved(gram[np.ix_(active, active)], moments[active] - l1 * signs[active])
        wrong = aim * signs < 0
        if not wrong.any():
            return aim
        if (wrong & (weights == 0)).any():
            signs = np.where(wrong & (weights == 0), 0, signs)
            continue
        # Go as far as the first weight that reaches 0, or drop all wrong ones if that is better.
        reach = np.full(len(aim), np.inf)
        reach[wrong] = weights[wrong] / (weights - aim)[wrong]
        near = np.where(reach == reach.min(), 0, weights + reach.min() * (aim - weights))
        weights = min(near, np.where(wrong, 0, aim), key=loss)
        signs = np.sign(weights)


def _solved(gram: np.ndarray, right: np.ndarray) -> np.ndarray:
    factor = cholesky(gram)
    return solve(factor, solve_transposed(factor, right))
