"""The ridge solution at every penalty, from one SVD."""

import numpy as np

from fitline.algebra.problem import Problem


def penalties_to_try(problem: Problem) -> list[float]:
    """1, 2 and 5 times the powers of ten, from next to no effect to flattening every term."""
    variances = np.sum(problem.triangle[problem.intercept :, :-1] ** 2, axis=0) / problem.rows
    curvatures = (variances / problem.scales[:-1] ** 2)[problem.intercept :]
    if not len(curvatures):
        return []
    low, high = (round(np.log10(value)) for value in (curvatures.min(), curvatures.max()))
    return [float(f"{digit}e{power}") for power in range(low - 6, high + 4) for digit in (1, 2, 5)]


class RidgePath:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        # The intercept is not penalised. Without its line, the triangle is that of centred columns.
        self._terms = slice(int(problem.intercept), -1)
        scaled = problem.triangle[self._terms, self._terms] / problem.scales[self._terms]
        left, self._singular, self._right = np.linalg.svd(scaled)
        self._target = left.T @ problem.triangle[self._terms, -1]

    def coefficients(self, l2: float) -> np.ndarray:
        problem, singular = self._problem, self._singular
        weights = (singular * self._target / (singular**2 + problem.rows * l2)) @ self._right
        slopes = weights / problem.scales[self._terms]
        if not problem.intercept:
            return slopes
        means = problem.triangle[0] / problem.triangle[0, 0]
        return np.append(means[-1] - means[1:-1] @ slopes, slopes)

    def noise_variance(self, l2: float) -> float:
        """If the weights are normal with variance noise / (n·l2)."""
        problem = self._problem
        unexplained = np.sum(self._target**2 / self._inflation(l2)) + problem.triangle[-1, -1] ** 2
        return float(unexplained / (problem.rows - problem.intercept))

    def surprise(self, l2: float) -> float:
        """−2 log likelihood of the targets under that prior, less a constant."""
        freedom = self._problem.rows - self._problem.intercept
        return float(freedom * np.log(self.noise_variance(l2)) + np.log(self._inflation(l2)).sum())

    def _inflation(self, l2: float) -> np.ndarray:
        return 1 + self._singular**2 / (self._problem.rows * l2)
