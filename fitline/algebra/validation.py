"""Cross-validation from condensed folds: fit on some, and measure on another."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fitline.algebra.lasso import lasso
from fitline.algebra.problem import Problem
from fitline.algebra.rank import dependence
from fitline.algebra.ridge import RidgePath
from fitline.algebra.squares import Squares, total

PATIENCE = 3  # lasso penalties in a row that may fail to improve


class Fit(NamedTuple):
    coefficients: np.ndarray
    root: np.ndarray | None  # as Problem.root, if it was asked for
    rss: float  # on the held-out fold


@dataclass(frozen=True)
class Trial:
    """One fold, and those that are to predict it."""

    others: list[Squares]
    rows: int
    held_out: Squares
    fold: int

    def problem(self, whole: Problem) -> Problem:
        return replace(whole, squares=total(self.others), rows=self.rows)

    def rss(self, coefficients: np.ndarray) -> float:
        return self.held_out.norm(np.append(coefficients, -1))

    def fit(self, whole: Problem, with_root: bool) -> Fit:
        problem = self.problem(whole)
        if problem.is_penalised:
            coefficients, root = problem.optimum, problem.root if with_root else None
        else:
            coefficients, root = _least_norm(problem, with_root)
        return Fit(coefficients, root, self.rss(coefficients))

    def ridge_errors(self, whole: Problem, penalties: list[float]) -> list[float]:
        path = RidgePath(self.problem(whole), min(penalties, default=0))
        return [self.rss(path.coefficients(l2)) for l2 in penalties]

    def lasso_errors(self, whole: Problem, penalties: list[float]) -> list[float]:
        """Down the falling penalties, until the error has been rising for a while."""
        problem = self.problem(whole)
        gram, pull = problem.correlations()
        weights, errors = None, list[float]()
        for l1 in penalties:
            weights = lasso(gram, pull, l1, weights)
            errors.append(self.rss(problem.from_slopes(weights)))
            if min(errors[-PATIENCE:]) > 1.02 * min(errors):
                break
        return errors + errors[-1:] * (len(penalties) - len(errors))


def _least_norm(problem: Problem, with_root: bool) -> tuple[np.ndarray, np.ndarray | None]:
    """The optimum. Of several, as when a fold lacks a level, that with the least weights."""
    found = dependence(problem.squares.triangle[:-1, :-1], problem.noises)
    if not found.determined:
        return problem.optimum, problem.root if with_root else None
    kept = problem.select(found.kept)
    coefficients, root = np.zeros(problem.size), np.zeros((problem.size, problem.size))
    coefficients[found.kept] = kept.optimum
    if with_root:
        root[np.ix_(found.kept, found.kept)] = kept.root
    weights = problem.scaled(coefficients)
    free = found.null_space()
    moves = free * problem.scales[:-1, None]
    moves[0] += problem.offsets[:-1] @ free
    basis = np.linalg.qr(moves)[0]
    return problem.unscaled(weights - basis @ (weights @ basis)), root if with_root else None
