"""Cross-validation from the fold triangles: fit on four, measure on the fifth."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fitline.algebra.problem import Problem
from fitline.algebra.rank import dependence
from fitline.algebra.ridge import RidgePath
from fitline.algebra.triangle import triangle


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
        fits = (path.coefficients(l2) for path in self._paths) if l2 else self._plain_fits
        errors = [own @ np.append(fit, -1) for (_, own), fit in zip(self._pairs, fits, strict=True)]
        return float(np.sqrt(np.sum(np.square(errors)) / sum(self.rows)))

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
    def _paths(self) -> list[RidgePath]:
        return [RidgePath(rest) for rest, _ in self._pairs]

    @cached_property
    def _plain_fits(self) -> list[np.ndarray]:
        return [_least_norm(rest) for rest, _ in self._pairs]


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
