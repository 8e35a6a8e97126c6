"""Penalties by evidence: read each as a normal prior, and make the rows likeliest (MacKay)."""

from dataclasses import dataclass

import numpy as np

from fitline.algebra.triangle import cholesky, inverse

ROUNDS, ROUNDS_FROM_A_START = 8, 3
_RANGE = 1e-7, 1e7  # of a penalty, beside what the rows themselves say about its weights


@dataclass(frozen=True)
class Prior:
    """Some columns that share the penalty λ·wᵀ·roughness·w."""

    columns: np.ndarray
    roughness: np.ndarray


@dataclass(frozen=True)
class Evidence:
    penalties: np.ndarray
    freedoms: np.ndarray  # how many weights each prior leaves the rows to decide
    weights: np.ndarray
    noise: float  # its variance


def _penalty_matrix(priors: list[Prior], penalties: np.ndarray, size: int) -> np.ndarray:
    matrix = np.zeros((size, size))
    for prior, penalty in zip(priors, penalties, strict=True):
        matrix[np.ix_(prior.columns, prior.columns)] = penalty * prior.roughness
    return matrix


def by_evidence(gram: np.ndarray, rows: int, priors: list[Prior], start: np.ndarray) -> Evidence:
    """`gram` is of [1 X y]. A penalty that starts as NaN is guessed."""
    says = np.array([gram.diagonal()[p.columns].sum() / np.trace(p.roughness) or 1 for p in priors])
    penalties = np.where(np.isnan(start), says * 100 / rows, start)
    for _ in range(ROUNDS if np.isnan(start).all() else ROUNDS_FROM_A_START):
        found, sizes = _posterior(gram, rows, priors, penalties)
        better = found.noise * found.freedoms.clip(1e-6) / sizes.clip(1e-300)
        better = better.clip(penalties / 100, penalties * 100).clip(*np.outer(_RANGE, says))
        if np.all(
            found.freedoms * np.abs(np.log(better / penalties))
            < 0.05 * np.sqrt(found.freedoms.clip(1))
        ):
            break
        penalties = better
    return found


def _posterior(
    gram: np.ndarray, rows: int, priors: list[Prior], penalties: np.ndarray
) -> tuple[Evidence, np.ndarray]:
    """And each prior's wᵀ·roughness·w."""
    factor = cholesky(gram + _penalty_matrix(priors, penalties, len(gram)))
    root = inverse(factor[:-1, :-1])
    weights = root @ factor[:-1, -1]
    freedoms, sizes = np.zeros((2, len(priors)))
    for index, (prior, penalty) in enumerate(zip(priors, penalties, strict=True)):
        own, lines = weights[prior.columns], root[prior.columns]
        freedoms[index] = len(own) - penalty * np.sum((lines @ lines.T) * prior.roughness)
        sizes[index] = own @ prior.roughness @ own
    rss = max(factor[-1, -1] ** 2 - penalties @ sizes, 1e-12 * gram[-1, -1], 1e-300)
    return Evidence(
        penalties, freedoms.clip(0), weights, rss / max(rows - 1 - freedoms.sum(), 1)
    ), sizes
