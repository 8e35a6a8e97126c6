"""The ridge solution at every penalty, from one look at the bowl."""

import numpy as np

from fitline.algebra.descent import bowl
from fitline.algebra.problem import Problem


def penalties_to_try(problem: Problem) -> list[float]:
    """1, 2 and 5 times the powers of ten, from next to no effect to flattening every term."""
    squares = problem.squares
    spreads = squares.spreads() if problem.intercept else np.sqrt(squares.gram.diagonal())
    varies = (spreads > problem.noises)[problem.terms]  # an empty cell doesn't
    curvatures = ((spreads / problem.scales) ** 2 / problem.rows)[problem.terms][varies]
    if not len(curvatures):
        return []
    low, high = (round(np.log10(value)) for value in (curvatures.min(), curvatures.max()))
    return [float(f"{digit}e{power}") for power in range(low - 6, high + 4) for digit in (1, 2, 5)]


class RidgePath:
    def __init__(self, problem: Problem, least: float) -> None:
        """`least` is the smallest penalty that will be asked for."""
        self._problem = problem
        # The intercept is not penalised. Without its line, the triangle is that of centred columns.
        first = problem.terms.start
        scaled = problem.squares.triangle[first:, first:] / problem.scales[first:]
        scaled /= np.sqrt(problem.rows)
        self._total = float(np.sum(scaled[:, -1] ** 2))
        self._bowl = bowl(problem.with_baselines(scaled[:, :-1].T).T, scaled[:, -1], least)

    def coefficients(self, l2: float) -> np.ndarray:
        axes, curvature, moments = self._bowl
        return self._problem.from_slopes(axes @ (moments / (curvature + l2)))

    def noise_variance(self, l2: float) -> float:
        """If the weights are normal with variance noise / (n·l2)."""
        problem, (_, curvature, moments) = self._problem, self._bowl
        unexplained = max(self._total - np.sum(moments**2 / (curvature + l2)), 1e-15 * self._total)
        return float(unexplained * problem.scales[-1] ** 2 * problem.rows / self._freedom)

    def surprise(self, l2: float) -> float:
        """−2 log likelihood of the targets under that prior, less a constant."""
        inflation = np.log1p(self._bowl.curvature / l2).sum()
        return float(self._freedom * np.log(self.noise_variance(l2)) + inflation)

    @property
    def _freedom(self) -> int:
        return self._problem.rows - self._problem.terms.start
