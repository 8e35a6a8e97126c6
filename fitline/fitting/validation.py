"""Cross-validation from the fold triangles: fit on four, measure on the fifth."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fitline.base.triangle import triangle
from fitline.fitting.problem import Problem
from fitline.fitting.redundancy import dependence


def penalties_to_try(problem: Problem) -> list[float]:
    """1, 2 and 5 times the powers of ten, from next to no effect to flattening every term."""
    variances = np.sum(problem.triangle[problem.intercept :, :-1] ** 2, axis=0) / problem.rows
    curvatures = (variances / problem.scales[:-1] ** 2)[problem.intercept :]
    if not len(curvatures):
        return []
    low, high = (round(np.log10(value)) for value in (curvatures.min(), curvatures.max()))
    return [float(f"{digit}e{power}") for power in range(low - 6, high + 4) for digit in (1, 2, 5)]


class _RidgePath:
    """One SVD of the training folds gives the held-out fold's errors at every penalty."""

    def __init__(self, problem: Problem, held_out: np.ndarray) -> None:
        first = int(problem.intercept)
        own = problem.triangle
        # The intercept is not penalised. Measuring from the training means takes it out.
        self._ones = held_out[:, :first] / own[0, 0] if first else np.zeros((len(held_out), 0))
        held_out = held_out[:, first:] - self._ones @ own[:first, first:]
        scales = problem.scales[first:-1]
        left, self._singular, right = np.linalg.svd(own[first:-1, first:-1] / scales)
        self._projected = left.T @ own[first:-1, -1]
        self._terms, self._target = held_out[:, :-1] / scales @ right.T, held_out[:, -1]
        self._rows = problem.rows

    def rss(self, l2: float) -> float:
        weights = self._singular * self._projected / (self._singular**2 + self._rows * l2)
        return float(np.sum((self._terms @ weights - self._target) ** 2))

    def leverage(self, l2: float) -> float:
        """Summed over the held-out rows."""
        return float(
            np.sum(self._ones**2) + np.sum(self._terms**2 / (self._singular**2 + self._rows * l2))
        )


@dataclass(frozen=True)
class Folds:
    problem: Problem
    triangles: np.ndarray
    columns: list[int]  # those of the triangles that the problem has
    rows: list[int]

    @property
    def are_filled(self) -> bool:
        return all(self.rows)

    def rmse(self, l2: float) -> float | None:
        if not self.are_filled:
            return None
        rss = sum(path.rss(l2) for path in self._paths) if l2 else self._plain_rss
        return float(np.sqrt(rss / sum(self.rows)))

    def noise_variance(self, l2: float) -> float:
        """The variance with which ridge intervals match the errors on held-out rows."""
        rss = sum(path.rss(l2) for path in self._paths)
        return rss / (sum(self.rows) + sum(path.leverage(l2) for path in self._paths))

    @cached_property
    def _pairs(self) -> list[tuple[Problem, np.ndarray]]:
        """For each fold, the problem on the others, and the fold's own triangle."""
        own = [fold[:, self.columns] for fold in self.triangles]
        return [
            (
                replace(
                    self.problem,
                    triangle=triangle(*own[:k], *own[k + 1 :]),
                    rows=sum(self.rows) - rows,
                ),
                own[k],
            )
            for k, rows in enumerate(self.rows)
        ]

    @cached_property
    def _paths(self) -> list[_RidgePath]:
        return [_RidgePath(*pair) for pair in self._pairs]

    @cached_property
    def _plain_rss(self) -> float:
        errors = [held_out @ np.append(_least_norm(rest), -1) for rest, held_out in self._pairs]
        return float(np.sum(np.square(errors)))


def _least_norm(problem: Problem) -> np.ndarray:
    """The optimum. Of several, as when a fold lacks a level, that with the least weights."""
    found = dependence(problem.triangle[:-1, :-1], problem.sizes)
    if not found.determined:
        return problem.optimum
    count = len(problem.triangle) - 1
    kept = triangle(problem.scaled[:, [*found.kept, *found.determined, -1]])
    rank = len(found.kept)
    # The first `rank` lines hold all that the rows say.
    # The QR of their transpose gives the shortest answer.
    basis, factor = np.linalg.qr(kept[:rank, :count].T)
    weights = np.empty(count)
    weights[[*found.kept, *found.determined]] = basis @ np.linalg.solve(factor.T, kept[:rank, -1])
    return problem.unscaled(weights)
