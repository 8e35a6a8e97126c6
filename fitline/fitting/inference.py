"""Standard errors, p-values, variance inflation and prediction intervals."""

import math
from typing import Any

import numpy as np
from scipy.special import stdtr, stdtrit

from fitline.fitting.pose import Posed
from fitline.fitting.problem import Problem, Solution
from fitline.fitting.redundancy import is_rounding_error
from fitline.fitting.units import expansion
from fitline.records.model import Estimate, Interval


def estimates(posed: Posed, solution: Solution, independent: bool) -> list[Estimate]:
    """In the data's units. `independent` says that no term is determined by the others."""
    problem, encoding = posed.problem, posed.encoding
    to_units = expansion(encoding)
    coefficients = to_units @ solution.coefficients
    coefficients[0] += encoding.target.centre
    errors = p_values = inflation = np.full(len(coefficients), np.nan)
    factor = problem.triangle[:-1, :-1]
    spreads = np.linalg.norm((factor @ expansion(encoding, 1))[problem.intercept :], axis=0)
    if independent:
        unit_errors = np.linalg.norm(to_units @ np.linalg.inv(factor), axis=1)  # √diag((XᵀX)⁻¹)
        inflation = (unit_errors * spreads) ** 2
        inflation[: problem.intercept] = np.nan
        if solution.converged and not problem.l2 and not _is_exact(problem):
            freedom = problem.rows - len(factor)
            errors = unit_errors * np.sqrt(problem.rss(problem.optimum) / freedom)
            p_values = 2 * stdtr(freedom, -np.abs(coefficients / errors))
    names = ["(intercept)"] * encoding.intercept + [term.name for term in encoding.terms]
    columns = coefficients, errors, p_values, inflation, spreads / np.sqrt(problem.rows)
    rows: list[Any] = [
        [None if math.isnan(v) else v for v in row] for row in np.transpose(columns).tolist()
    ]
    return [Estimate(name, *row) for name, row in zip(names, rows, strict=True)]


def interval(posed: Posed, solution: Solution, coverage: float) -> Interval | None:
    """The classical interval; under a penalty, the Bayesian one, sized by cross-validation."""
    problem = posed.problem
    inverse = np.linalg.inv(problem.penalised[:-1, :-1])
    rss = problem.rss(solution.coefficients)
    if problem.l2 and posed.folds.are_filled:
        freedom = problem.rows - 1.0
        shortfall = max(0, rss - problem.rss(problem.optimum)) / problem.rows
        variance = posed.folds.noise_variance(problem.l2) + shortfall
    else:
        used = np.sum((problem.triangle[:-1, :-1] @ inverse) ** 2) if problem.l2 else len(inverse)
        freedom = problem.rows - float(used)
        if freedom < 1:
            return None
        variance = 0 if solution.converged and _is_exact(problem) else rss / freedom
    lower = np.pad(inverse.T, (int(not problem.intercept), 0))  # a line for the ones, used or not
    rows = [line[: index + 1].tolist() for index, line in enumerate(lower)]
    return Interval(
        coverage, float(stdtrit(freedom, (1 + coverage) / 2)), float(np.sqrt(variance)), rows
    )


def _is_exact(problem: Problem) -> bool:
    residual = np.sqrt(problem.rss(problem.optimum))
    exact = is_rounding_error(residual, problem.sizes[-1], problem.optimum, problem.sizes[:-1])
    return exact or (problem.rows < len(problem.triangle) and not problem.l2)
