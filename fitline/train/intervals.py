"""Prediction intervals. docs/model.md says when they hold."""

from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from fitline.algebra.problem import Problem, Solution
from fitline.algebra.ridge import RidgePath, penalties_to_try
from fitline.algebra.triangle import triangle
from fitline.model.file import Interval

FEW = 5  # degrees of freedom below which a penalised fit's residuals say little about the noise


def interval(problem: Problem, solution: Solution, coverage: float) -> Interval | None:
    """The classical interval, in which a penalised term counts as a fraction of one."""
    inverse = np.linalg.inv(problem.penalised[:-1, :-1])
    used = np.sum((problem.triangle[:-1, :-1] @ inverse) ** 2) if problem.l2 else len(inverse)
    freedom, lower = problem.rows - float(used), inverse.T
    if problem.l2 and freedom < FEW < problem.rows and problem.target_variance:
        freedom = problem.rows - problem.intercept
        variance, lower = _by_evidence(problem, solution)
    elif freedom < 1:
        return None
    elif solution.converged and problem.is_exact:
        variance = 0
    else:
        variance = problem.rss(solution.coefficients) / freedom
    lower = np.pad(lower, (int(not problem.intercept), 0))  # a line for the ones, used or not
    rows = [line[: index + 1].tolist() for index, line in enumerate(lower)]
    return Interval(
        coverage, float(stdtrit(freedom, (1 + coverage) / 2)), float(np.sqrt(variance)), rows
    )


def _by_evidence(problem: Problem, solution: Solution) -> tuple[float, np.ndarray]:
    """Ridge read as a normal prior on the weights, with the penalty that makes the rows likeliest.

    That gives the noise and the doubt about the weights. Our own weights' distance from the
    likeliest ones is one more source of error.
    """
    path = RidgePath(problem)
    likeliest = replace(problem, l2=min(penalties_to_try(problem), key=path.surprise))
    variance = path.noise_variance(likeliest.l2)
    distance = (solution.coefficients - likeliest.optimum) / np.sqrt(variance)
    errors = np.vstack([np.linalg.inv(likeliest.penalised[:-1, :-1]).T, distance])
    return variance, triangle(errors[:, ::-1])[::-1, ::-1]
