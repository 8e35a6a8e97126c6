"""Doubt about coefficients: estimators of their covariance, and the tests that follow from it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc, stdtr, stdtrit

from fitline.algebra.triangle import cholesky, inverse, lower_triangle, solve_transposed

ENDLESS_FREEDOM = 10**12  # with which Student's t is the normal distribution


@dataclass(frozen=True)
class Covariance:
    matrix: np.ndarray
    freedom: float
    own_freedoms: np.ndarray | None = None  # of each coefficient, if they differ; NaN for too few

    def standard_errors(self) -> np.ndarray:
        return np.sqrt(self.matrix.diagonal().clip(0))

    def margins(self, confidence: float) -> np.ndarray:
        return stdtrit(self._freedoms, (1 + confidence) / 2) * self.standard_errors()

    def p_values(self, coefficients: np.ndarray) -> np.ndarray:
        with np.errstate(divide="ignore", invalid="ignore"):
            return 2 * stdtr(self._freedoms, -np.abs(coefficients / self.standard_errors()))

    def joint_p_value(self, coefficients: np.ndarray, chosen: list[int]) -> float:
        """Wald's F test that all the chosen are 0. NaN if the rows or units can't tell."""
        if len(chosen) > self.freedom:
            return np.nan
        square = self.matrix[np.ix_(chosen, chosen)]
        try:
            factor = cholesky(square) if (square.diagonal() > 0).all() else None
        except np.linalg.LinAlgError:
            return np.nan
        if factor is None or (factor.diagonal() ** 2 < 1e-10 * square.diagonal()).any():
            return np.nan
        distance = solve_transposed(factor, coefficients[chosen])
        freedom = self._freedoms[chosen].min()
        return float(fdtrc(len(chosen), freedom, distance @ distance / len(chosen)))

    @property
    def _freedoms(self) -> np.ndarray:
        if self.own_freedoms is None:
            return np.full(len(self.matrix), self.freedom)
        return self.own_freedoms


def classical(factor: np.ndarray, rss: float, freedom: int, dispersion: float | None) -> Covariance:
    """s²(XᵀX)⁻¹, where factor·factorᵀ is (XᵀX)⁻¹. A dispersion that is known replaces s²."""
    if dispersion:
        return Covariance(factor @ factor.T * dispersion, ENDLESS_FREEDOM)
    return Covariance(factor @ factor.T * rss / freedom, freedom)


def hc3(bread: np.ndarray, meat: np.ndarray, freedom: int) -> Covariance:
    """MacKinnon and White's sandwich (1985), whose meat is Σ x·xᵀ·e² / (1 − leverage)²."""
    return Covariance(bread @ meat @ bread.T, freedom)


def cr1(bread: np.ndarray, scores: np.ndarray, rows: int, freedom: int) -> Covariance:
    """Liang and Zeger's sandwich (1986) of each cluster's Σ x·e, corrected for small samples."""
    clusters = len(scores)
    meat = scores.T @ scores * clusters / (clusters - 1) * (rows - 1) / freedom
    return Covariance(bread @ meat @ bread.T, clusters - 1)


def covering_root(estimators: list[Covariance], triangle: np.ndarray) -> np.ndarray:
    """A lower triangle L, such that no estimator gives any fit a larger variance than LᵀL does.

    Each adds the directions in which it exceeds those before it. They are measured on the terms as
    whitened by their `triangle`, so that units don't matter.
    """
    root = np.zeros((0, len(triangle)))
    for estimator in estimators:
        excess, axes = np.linalg.eigh(triangle @ estimator.matrix @ triangle.T - root.T @ root)
        root = np.vstack([root, (axes * np.sqrt(excess.clip(0))).T])
    return lower_triangle(root @ inverse(triangle).T)


@np.errstate(divide="ignore", invalid="ignore")
def effective_clusters(shares: np.ndarray) -> np.ndarray:
    """How many equal clusters each coefficient rests on, from each cluster's share in it.

    It is NaN for a term that is left out.
    """
    scales = 1 / shares.sum(axis=0)  # applied on the way, as a copy could take 400 MB
    return 1 / np.einsum("ij,j,ij,j->j", shares, scales, shares, scales)
