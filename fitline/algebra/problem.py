"""The least-squares problem that both solvers are given."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fitline.algebra.rank import is_rounding_error
from fitline.algebra.triangle import triangle


@dataclass(frozen=True)
class Solution:
    coefficients: np.ndarray  # of the centred terms
    converged: bool = True
    steps: int = 0
    lr: float | None = None
    met_tolerance: bool = True


@dataclass(frozen=True)
class Problem:
    """Minimise RSS / 2n + l2/2 · |w|², on scaled terms.

    Arrays follow the triangle's columns: the ones (given an intercept), the terms, the target.
    Coefficients belong to the centred terms, and weights to the scaled ones.
    """

    triangle: np.ndarray
    rows: int
    intercept: bool
    offsets: np.ndarray
    scales: np.ndarray
    sizes: np.ndarray
    target_variance: float
    l2: float

    @cached_property
    def scaled(self) -> np.ndarray:
        """Scaling is linear, so the triangle can be scaled in place of the rows."""
        return (self.triangle - np.outer(self.triangle[:, 0], self.offsets)) / self.scales

    def _penalty(self, scales: np.ndarray) -> np.ndarray:
        """Ridge as extra rows, each pulling one weight towards 0. The intercept has none."""
        count = len(scales) - 1
        return (np.sqrt(self.rows * self.l2) * np.diag(scales))[
            self.intercept : count if self.l2 else 0
        ]

    def bowl(self) -> tuple[np.ndarray, np.ndarray]:
        """A and b such that the loss is ½|Aw − b|²."""
        rows = np.vstack([self.scaled, self._penalty(np.ones_like(self.scales))]) / np.sqrt(
            self.rows
        )
        return rows[:, :-1], rows[:, -1]

    @cached_property
    def penalised(self) -> np.ndarray:
        return triangle(self.triangle, self._penalty(self.scales)) if self.l2 else self.triangle

    @cached_property
    def optimum(self) -> np.ndarray:
        """The exact solution, by back substitution."""
        return np.linalg.solve(self.penalised[:-1, :-1], self.penalised[:-1, -1])

    def unscaled(self, weights: np.ndarray) -> np.ndarray:
        coefficients = weights * self.scales[-1] / self.scales[:-1]
        coefficients[0] += self.offsets[-1] - coefficients @ self.offsets[:-1]
        return coefficients

    def rss(self, coefficients: np.ndarray) -> float:
        return float(np.sum((self.triangle @ np.append(coefficients, -1)) ** 2))

    @property
    def is_exact(self) -> bool:
        """Whether the optimum leaves nothing but rounding error."""
        if self.rows < len(self.triangle) and not self.l2:
            return True
        return is_rounding_error(
            np.sqrt(self.rss(self.optimum)), self.sizes[-1], self.optimum, self.sizes[:-1]
        )

    def is_optimal(self, coefficients: np.ndarray) -> bool:
        """Whether the loss is within 1e-9 of the least, as a share of the target's variance."""
        distance = self.penalised[:-1, :-1] @ (coefficients - self.optimum)
        return bool(
            distance @ distance / (2 * self.rows)
            <= 1e-9 * (self.target_variance or self.scales[-1] ** 2)
        )
