"""Standard errors, p-values and variance inflation factors."""

import math
from typing import Any

import numpy as np
from scipy.special import stdtr

from fitline.algebra.problem import Solution
from fitline.effects.units import expansion
from fitline.model.file import Estimate
from fitline.train.pose import Posed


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
        if solution.converged and not problem.l2 and not problem.is_exact:
            freedom = problem.rows - len(factor)
            errors = unit_errors * np.sqrt(problem.rss(problem.optimum) / freedom)
            p_values = 2 * stdtr(freedom, -np.abs(coefficients / errors))
    columns = coefficients, errors, p_values, inflation, spreads / np.sqrt(problem.rows)
    rows: list[Any] = [
        [None if math.isnan(v) else v for v in row] for row in np.transpose(columns).tolist()
    ]
    return [Estimate(name, *row) for name, row in zip(encoding.names, rows, strict=True)]
