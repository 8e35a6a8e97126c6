"""Choosing penalties by the evidence, which is also called the marginal likelihood.

A penalty λ·wᵀPw is read as a normal prior on the coefficients w, with the precision λP / noise.
The evidence is highest where, for each prior, λ = noise · effective degrees of freedom / wᵀPw.
This module repeats that update, from MacKay's "Bayesian interpolation" (1992).
"""

from dataclasses import dataclass

import numpy as np

from fitline.algebra.triangle import cholesky, inverse

ROUNDS, ROUNDS_FROM_A_START = 8, 3
FIRST_GUESS_ROWS = 100  # a new prior starts out as strong as so many rows
LARGEST_FACTOR = 100  # by which one round may change a penalty
WIDEST_RATIO = 1e7  # between a prior's precision and that which the rows give, either way
SETTLED = 0.05  # degrees of freedom have settled if they change by this share of their root


@dataclass(frozen=True)
class Prior:
    """Some columns whose coefficients w share the penalty λ·wᵀ·roughness·w."""

    columns: np.ndarray
    roughness: np.ndarray


@dataclass(frozen=True)
class Posterior:
    """The fit under some penalties. The first three arrays have a value for each prior."""

    penalties: np.ndarray
    freedoms: np.ndarray  # effective degrees of freedom: how many coefficients the rows decide
    roughnesses: np.ndarray  # wᵀ·roughness·w
    coefficients: np.ndarray
    noise_variance: float


def maximise_evidence(
    gram: np.ndarray, rows: int, priors: list[Prior], start: np.ndarray, noise: float | None = None
) -> Posterior:
    """The fit under the likeliest penalties.

    `gram` is that of [1 X y]. `start` has each prior's first penalty, or NaN for a default.
    The variance of the `noise` is estimated, unless it is given.
    """
    # The penalty at which each prior would weigh as much as all the rows do.
    squares = gram.diagonal()
    parity = np.array([squares[p.columns].sum() / np.trace(p.roughness) or 1 for p in priors])
    penalties = np.where(np.isnan(start), parity * FIRST_GUESS_ROWS / rows, start)
    for _ in range(ROUNDS if np.isnan(start).all() else ROUNDS_FROM_A_START):
        fit = _posterior(gram, rows, priors, penalties, noise)
        updated = fit.noise_variance * fit.freedoms.clip(1e-6) / fit.roughnesses.clip(1e-300)
        updated = updated.clip(penalties / LARGEST_FACTOR, penalties * LARGEST_FACTOR)
        updated = updated.clip(parity / WIDEST_RATIO, parity * WIDEST_RATIO)
        changes = fit.freedoms * np.abs(np.log(updated / penalties))
        if np.all(changes < SETTLED * np.sqrt(fit.freedoms.clip(1))):
            break
        penalties = updated
    return fit


def _posterior(
    gram: np.ndarray, rows: int, priors: list[Prior], penalties: np.ndarray, noise: float | None
) -> Posterior:
    penalised = gram.copy()
    for prior, penalty in zip(priors, penalties, strict=True):
        penalised[np.ix_(prior.columns, prior.columns)] += penalty * prior.roughness
    factor = cholesky(penalised)
    spread = inverse(factor[:-1, :-1])  # the covariance is noise · spread·spreadᵀ
    coefficients = spread @ factor[:-1, -1]
    freedoms, roughnesses = np.zeros((2, len(priors)))
    for index, (prior, penalty) in enumerate(zip(priors, penalties, strict=True)):
        own, own_spread = coefficients[prior.columns], spread[prior.columns]
        covariance = own_spread @ own_spread.T
        freedoms[index] = len(own) - penalty * np.sum(covariance * prior.roughness)
        roughnesses[index] = own @ prior.roughness @ own
    penalised_rss = factor[-1, -1] ** 2
    rounding_error = max(1e-12 * gram[-1, -1], 1e-300)
    rss = max(penalised_rss - penalties @ roughnesses, rounding_error)
    noise = noise or rss / max(rows - 1 - freedoms.sum(), 1)
    return Posterior(penalties, freedoms.clip(0), roughnesses, coefficients, noise)
