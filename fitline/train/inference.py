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
            kinds = _covariances(posed, residuals, root, errors)
    if kinds:  # each figure is the most cautious of them
        std_errors = np.max([kind.errors() for kind in kinds.values()], axis=0)
        margins = np.max([kind.margins(CONFIDENCE) for kind in kinds.values()], axis=0)
        p_values = np.fmax.reduce([kind.p_values(coefficients) for kind in kinds.values()])
        joint = _joint(posed, coefficients, list(kinds.values()), p_values)
    columns = (
        coefficients,
        std_errors,
        coefficients - margins,
        coefficients + margins,
        p_values,
        inflation,
        spreads / np.sqrt(problem.rows),
    )
    rows: list[Any] = [
        [None if math.isnan(v) else v for v in row] for row in np.transpose(columns).tolist()
    ]
    estimates = {
        column: Estimate(name, *row, any(factor.centre is None for factor in term))
        for column, name, row, term in zip(posed.kept, expansion.names, rows, terms, strict=True)
    }
    return Inference(estimates, joint, _in_words(list(kinds)))


def _covariances(
    posed: Posed, residuals: Residuals, root: np.ndarray, errors: Errors
) -> dict[str, Covariance]:
    problem, kept = posed.problem, posed.kept
    freedom = problem.rows - problem.size
    kinds = {}
    if errors in ("auto", "classical"):
        kinds["classical"] = Covariance(
            root * (problem.rss(problem.optimum) / freedom), root, freedom
        )
    is_needed = residuals.are_sparse and errors != "classical"
    bread = root @ problem.root if is_needed else root
    if residuals.meat:
        meat = residuals.meat.matrix()[np.ix_(kept, kept)]
        kinds["robust (HC3)"] = Covariance.sandwich(bread, meat, freedom)
    if residuals.units:
        sums = residuals.units.sums
        if len(sums) < 2:
            if errors == "cluster":
                raise FitlineError(
                    "`errors: cluster` needs at least two clusters of training rows."
                )
            return kinds
        correction = len(sums) / (len(sums) - 1) * (problem.rows - 1) / freedom
        by, kind = posed.whole.prepared.errors_by, posed.whole.kind
        units = (
            counted(len(sums), "cluster") + f" by {by.name}"
            if by
            else counted(len(sums), kind.unit)
        )
        meat = correction * (sums.T @ sums)[np.ix_(kept, kept)]
        kinds[f"clustered ({units})"] = Covariance.sandwich(bread, meat, len(sums) - 1)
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
