"""Standard errors, confidence intervals, p-values and variance inflation factors."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from fitline.algebra.covariance import Covariance
from fitline.effects.units import Expansion
from fitline.errors import FitlineError
from fitline.model.file import Estimate
from fitline.names import counted
from fitline.train.params import Errors
from fitline.train.pose import Posed
from fitline.train.record import Solution
from fitline.train.residuals import Residuals, has_errors

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Inference:
    estimates: dict[int, Estimate]  # by column of [1 X]
    joint: dict[str, float]  # p-values, by effect
    kind: str | None


def infer(
    posed: Posed, solution: Solution, residuals: Residuals, errors: Errors, independent: bool
) -> Inference:
    """In the data's units. `independent` says that no term is determined by the others."""
    problem, design = posed.problem, posed.whole.prepared.design
    terms = [posed.whole.terms[column] for column in posed.kept]
    expansion = Expansion(terms)
    coefficients = expansion.of_coefficients(solution.coefficients)
    coefficients[0] += design.target.centre
    triangle = problem.squares.triangle[:-1, :-1]
    spreads = np.linalg.norm(expansion.of_terms(triangle.T)[:, problem.terms.start :], axis=1)
    std_errors = margins = p_values = inflation = np.full(problem.size, np.nan)
    joint, kinds = {}, {}
    if independent:
        root = expansion.of_coefficients(problem.unpenalised_root.T)  # root·rootᵀ is (XᵀX)⁻¹
        inflation = np.einsum("ij,ij->i", root, root) * spreads**2
        inflation[: problem.terms.start] = np.nan
        if has_errors(posed, solution):
            kinds = _covariances(posed, residuals, expansion, errors)
    if kinds:  # each figure is the most cautious of them
        std_errors = np.max([kind.errors() for kind in kinds.values()], axis=0)
        margins = np.max([kind.margins(CONFIDENCE) for kind in kinds.values()], axis=0)
        p_values = np.fmax.reduce([kind.p_values(coefficients) for kind in kinds.values()])
        joint = _joint(posed, coefficients, list(kinds.values()), p_values)
    figures = {
        "coefficient": coefficients,
        "std_error": std_errors,
        "lower": coefficients - margins,
        "upper": coefficients + margins,
        "p_value": p_values,
        "vif": inflation,
        "sd": spreads / np.sqrt(problem.rows),
    }
    rows: list[dict[str, Any]] = [
        {key: None if math.isnan(v) else v for key, v in zip(figures, row, strict=True)}
        for row in np.transpose(list(figures.values())).tolist()
    ]
    estimates = {
        column: Estimate(name, quotes_a_cell=any(f.centre is None for f in term), **row)
        for column, name, row, term in zip(posed.kept, expansion.names, rows, terms, strict=True)
    }
    return Inference(estimates, joint, _in_words(list(kinds)))


def _covariances(
    posed: Posed, residuals: Residuals, expansion: Expansion, errors: Errors
) -> dict[str, Covariance]:
    problem, square = posed.problem, np.ix_(posed.kept, posed.kept)
    freedom = problem.rows - problem.size
    root = expansion.of_coefficients(problem.root.T)
    # Sums over dense rows are of root·x already.
    bread = (
        expansion.of_coefficients(problem.root.T @ problem.root) if residuals.are_sparse else root
    )
    kinds = {}
    if errors in ("auto", "classical"):
        inverse = expansion.of_coefficients(bread.T) if residuals.are_sparse else root @ root.T
        kinds["classical"] = Covariance(inverse * problem.rss(problem.optimum) / freedom, freedom)
    if residuals.meat:
        kinds["robust (HC3)"] = Covariance(
            bread @ residuals.meat.matrix()[square] @ bread.T, freedom
        )
    sums = residuals.units.sums if residuals.units else np.zeros((0, 0))
    if len(sums) > 1:
        meat = (sums.T @ sums)[square] * len(sums) / (len(sums) - 1) * (problem.rows - 1) / freedom
        by, unit = posed.whole.prepared.errors_by, posed.whole.kind.unit
        units = f"{counted(len(sums), 'cluster')} by {by.name}" if by else counted(len(sums), unit)
        # A trend rests on the few blocks at its ends, so they tell less than their number suggests.
        are_blocks = errors == "auto" and not by and posed.whole.kind.forecasts
        unit_freedom = (len(sums) - 1) / (2 if are_blocks else 1)
        kinds[f"clustered ({units})"] = Covariance(bread @ meat @ bread.T, unit_freedom)
    elif errors == "cluster":
        raise FitlineError("`errors: cluster` needs at least two clusters of training rows.")
    return kinds


def _joint(
    posed: Posed, coefficients: np.ndarray, kinds: list[Covariance], p_values: np.ndarray
) -> dict[str, float]:
    places = {column: place for place, column in enumerate(posed.kept)}
    found = {}
    for name, columns in posed.whole.prepared.design.group_columns().items():
        chosen = [places[column] for column in columns if column in places]
        if len(chosen) == 1:
            found[name] = p_values[chosen[0]]
        elif chosen:
            found[name] = np.fmax.reduce(
                [kind.joint_p_value(coefficients, chosen) for kind in kinds]
            )
    return {name: float(p) for name, p in found.items() if not np.isnan(p)}


def _in_words(kinds: list[str]) -> str | None:
    if len(kinds) < 2:
        return next(iter(kinds), None)
    return f"the most cautious of {', '.join(kinds[:-1])} and {kinds[-1]}"
