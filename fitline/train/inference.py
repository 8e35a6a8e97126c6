"""Standard errors, confidence intervals, p-values and variance inflation factors."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from fitline.algebra.covariance import Covariance, classical, cr1, effective_clusters, hc3
from fitline.algebra.problem import Problem
from fitline.effects.design import Design
from fitline.effects.units import KeptExpansion
from fitline.errors import FitlineError
from fitline.model.file import Estimate
from fitline.names import counted
from fitline.train.fitted import Fitted
from fitline.train.residuals import Diagnostics
from fitline.train.separation import taking_part

CONFIDENCE = 0.95
TOO_FEW = 2 + 1e-6  # effective clusters, for a p-value


@dataclass(frozen=True)
class Inference:
    estimates: dict[int, Estimate]  # by column of [1 X]
    joint_p_values: dict[str, float]  # by effect
    errors: str | None  # the kind of standard errors, in words
    on_few_clusters: list[str]  # the effects with a term that has no p-value for that reason


def infer(fitted: Fitted, diagnostics: Diagnostics, is_full_rank: bool) -> Inference:
    """All figures are in the data's units. Of several covariances, each takes the most cautious."""
    terms, regression, solution = fitted.terms, fitted.regression, fitted.solution
    problem, factors = regression.problem, [terms.factors[column] for column in regression.kept]
    expansion = KeptExpansion(terms.factors, regression.kept, regression.free_moves)
    coefficients = expansion.of_coefficients(solution.coefficients)
    coefficients[0] += terms.design.target.centre
    spreads = plain_spreads = _spreads(problem, expansion)
    if regression.is_linearised:
        plain = terms.squares.select([*regression.kept, terms.design.width])
        plain_spreads = _spreads(replace(problem, squares=plain), expansion)
    std_errors = margins = p_values = inflation = np.full(problem.size, np.nan)
    if is_full_rank:
        inflation = _variance_inflation(problem, expansion, spreads)
    by_name = covariances(fitted, diagnostics, expansion.of_coefficients)
    if estimators := list(by_name.values()):
        std_errors = np.max([estimator.standard_errors() for estimator in estimators], axis=0)
        margins = np.max([estimator.margins(CONFIDENCE) for estimator in estimators], axis=0)
        p_values = np.fmax.reduce([estimator.p_values(coefficients) for estimator in estimators])
        if solution.is_separated:
            moved = taking_part(expansion.of_coefficients(solution.separating), terms, regression)
            std_errors[moved] = margins[moved] = np.nan
        p_values[np.isnan(margins)] = np.nan
    estimates = {
        column: Estimate(
            name=expansion.names[at],
            coefficient=float(coefficients[at]),
            std_error=_known(std_errors[at]),
            lower=_known(coefficients[at] - margins[at]),
            upper=_known(coefficients[at] + margins[at]),
            p_value=_known(p_values[at]),
            vif=_known(inflation[at]),
            sd=float(plain_spreads[at] / np.sqrt(problem.rows)),
            quotes_a_cell=any(factor.centre is None for factor in factors[at]),
        )
        for at, column in enumerate(regression.kept)
    }
    joint = _joint_tests(terms.design, regression.kept, coefficients, estimators, p_values)
    groups = terms.design.group_columns()
    unbounded = {
        name: [estimates[c] for c in own if c in estimates and estimates[c].lower is None]
        for name, own in groups.items()
    }
    on_few = [name for name, own in unbounded.items() if any(e.std_error is not None for e in own)]
    joint = {name: p_value for name, p_value in joint.items() if not unbounded[name]}
    return Inference(estimates, joint, _in_words(list(by_name)), on_few)


def _known(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def _spreads(problem: Problem, expansion: KeptExpansion) -> np.ndarray:
    """Each term's root sum of squares: about its mean if there is an intercept, or else about 0."""
    triangle = problem.squares.triangle[problem.terms.start : -1, :-1]
    return np.linalg.norm(expansion.of_terms(triangle.T), axis=1)


def _variance_inflation(
    problem: Problem, expansion: KeptExpansion, spreads: np.ndarray
) -> np.ndarray:
    """The diagonal of (XᵀX)⁻¹, over what it would be if the terms were uncorrelated."""
    factor = expansion.of_coefficients(problem.unpenalised_root.T)
    inflation = np.einsum("ij,ij->i", factor, factor) * spreads**2
    inflation[: problem.terms.start] = np.nan
    return inflation


def covariances(
    fitted: Fitted,
    diagnostics: Diagnostics,
    expand: Callable[[np.ndarray], np.ndarray] = lambda centred: centred,
) -> dict[str, Covariance]:
    """Each estimator that `errors` asks for and the rows allow, by its name.

    They are of the centred terms, unless `expand` converts them to the data's units.
    """
    terms, regression, solution = fitted.terms, fitted.regression, fitted.solution
    if not solution.has_standard_errors:
        return {}
    problem, kept, errors, found = regression.problem, regression.kept, fitted.errors, {}
    freedom = problem.rows - problem.size
    # Separated rows leave no residuals, so a sandwich alone would be sure of them.
    if errors in ("auto", "classical") or solution.is_separated:
        rss, dispersion = problem.rss(problem.optimum), terms.response.dispersion
        found["classical"] = classical(expand(problem.root.T), rss, freedom, dispersion)
    if errors == "auto":
        of_noise = terms.response.noise_freedom(problem.rows, found["classical"].freedom)
        found["classical"] = replace(found["classical"], freedom=of_noise)
    assert diagnostics.leverage
    bread = expand(diagnostics.leverage.bread[kept])
    if diagnostics.robust and diagnostics.robust.products:
        found["robust (HC3)"] = hc3(bread, diagnostics.robust.products.matrix(), freedom)
    if diagnostics.clusters and (count := len(diagnostics.clusters.totals.sums)) > 1:
        by, kind = terms.prepared.errors_by, regression.validation.kind
        clustered = cr1(bread, diagnostics.clusters.totals.sums, problem.rows, freedom)
        if diagnostics.shares:
            effective = effective_clusters(diagnostics.shares.totals.sums)[kept]
            own = np.where(effective > TOO_FEW, effective - 1, np.nan)
            clustered = replace(clustered, own_freedoms=own)
        elif errors == "auto":
            # A trend rests on the few blocks at its ends, so they tell less than their number.
            clustered = replace(clustered, freedom=clustered.freedom / 2)
        clusters = f"{counted(count, 'cluster')} by {by.name}" if by else counted(count, kind.unit)
        found[f"clustered ({clusters})"] = clustered
    elif errors == "cluster":
        raise FitlineError("`errors: cluster` needs at least two clusters of training rows.")
    return found


def _joint_tests(
    design: Design,
    kept: list[int],
    coefficients: np.ndarray,
    estimators: list[Covariance],
    p_values: np.ndarray,
) -> dict[str, float]:
    """For each effect, the largest p-value of Wald's test that all its terms are 0."""
    places, found = {column: place for place, column in enumerate(kept)}, {}
    for name, columns in design.group_columns().items():
        chosen = [places[column] for column in columns if column in places]
        if len(chosen) == 1:
            found[name] = p_values[chosen[0]]
        elif chosen and estimators:
            tests = [estimator.joint_p_value(coefficients, chosen) for estimator in estimators]
            found[name] = np.fmax.reduce(tests)
    return {name: float(p) for name, p in found.items() if not np.isnan(p)}


def _in_words(kinds: list[str]) -> str | None:
    if len(kinds) < 2:
        return next(iter(kinds), None)
    return f"the most cautious of {', '.join(kinds[:-1])} and {kinds[-1]}"
