"""What an experienced analyst would notice about a fit."""

import numpy as np

from fitline.algebra.descent import NO_CAP
from fitline.algebra.problem import Problem
from fitline.model.notes import Note, drop_setting, naming, the_few_behind
from fitline.names import listed
from fitline.train.params import TrainParams
from fitline.train.pose import Posed
from fitline.train.record import Solution
from fitline.train.residuals import Residuals

ALMOST_EXACT = 1e-4  # share of the target's variance that is left unexplained


def fit_notes(
    posed: Posed, plain: Posed, solution: Solution, residuals: Residuals, params: TrainParams
) -> list[Note]:
    # One wild row also ruins cross-validation, and a penalty is no cure for it.
    trouble = _deciding_rows(posed.problem, residuals) or _overfit(posed, params)
    return [
        *_leak(plain),
        *trouble,
        *_stopped_short(posed.problem, solution, posed.whole.prepared.scaler),
    ]


def _deciding_rows(problem: Problem, residuals: Residuals) -> list[Note]:
    rows = residuals.deciding or the_few_behind(
        problem.rss(problem.optimum), problem.rows, residuals.worst
    )
    if not rows:
        return []
    subject = "One training row decides" if len(rows) == 1 else "A few training rows decide"
    return [naming(subject + " much of the fit: {}. Check for a mistyped cell.", rows)]


def _leak(plain: Posed) -> list[Note]:
    """Features that add up to the target were usually computed from it."""
    problem, prepared = plain.problem, plain.whole.prepared
    freedom = problem.rows - problem.size
    if (
        freedom < 5
        or not problem.rss(problem.optimum) / freedom < ALMOST_EXACT * problem.target_variance
    ):
        return []
    # How far the RSS would rise without each term.
    rises = (problem.optimum / np.linalg.norm(problem.root, axis=0))[problem.terms] ** 2
    needed = rises >= min(ALMOST_EXACT * problem.target_variance * problem.rows, rises.max() / 100)
    terms = [plain.whole.terms[column] for column in np.array(plain.kept)[problem.terms][needed]]
    sources = {feature.name: feature.column for feature in prepared.design.features}
    columns = list(dict.fromkeys(sources[factor.feature] for term in terms for factor in term))
    remedy = drop_setting(prepared.left_out, columns) if len(columns) <= 8 else "`drop`"
    return [
        Note(
            f"{prepared.design.target.name} follows almost exactly from {listed(columns)}. "
            f"If that is a leak, unknown at the time of predicting, set {remedy}."
        )
    ]


def _overfit(posed: Posed, params: TrainParams) -> list[Note]:
    problem, cv_rmse = posed.problem, posed.cv_rmse
    rmse = np.sqrt(problem.rss(problem.optimum) / problem.rows)
    negligible = np.sqrt(ALMOST_EXACT * problem.target_variance) or np.inf
    is_tuned = "auto" in (params.l2, params.l1) or problem.roughness is not None
    if is_tuned or cv_rmse is None or cv_rmse <= max(1.4 * rmse, negligible):
        return []
    return [
        Note(
            f"Cross-validated RMSE is {cv_rmse:.4g}, far above the training RMSE of "
            f"{rmse:.4g}. Try `l2: auto`."
        )
    ]


def _stopped_short(problem: Problem, solution: Solution, scaler: str) -> list[Note]:
    if solution.converged:
        return []
    rss, least = problem.rss(solution.coefficients), problem.rss(problem.optimum)
    gap = f"{rss - least:.2g} from"
    if 0 < least < rss < 1e6 * least:
        gap = (
            f"{rss / least:.3g} times"
            if rss > 2 * least
            else f"{100 * (rss / least - 1):.2g}% above"
        )
    remedies = _remedies(problem, solution)
    if scaler != "standard":
        remedies.append("set `scaler: standard`")
    # With a penalty, or more terms than rows, a low RSS can hide weights that are far off.
    warning = (
        "" if problem.is_optimal(solution.coefficients) else " Its predictions may be far worse."
    )
    return [
        Note(
            f"Descent has not converged: it stopped short, with a training RSS of {rss:.6g}, "
            f"which is {gap} the optimum's {least:.6g}.{warning} "
            f"To get there, {', or '.join([*remedies, 'set `solver: exact`'])}."
        )
    ]


def _remedies(problem: Problem, solution: Solution) -> list[str]:
    assert solution.descent and solution.lr
    if solution.met_tolerance:
        return ["lower `tolerance`"]
    if problem.is_optimal(solution.coefficients):
        return ["raise `tolerance` or `max_itr`"]
    remedies = ["raise `max_itr`"] if solution.steps < NO_CAP else []
    if solution.lr < solution.descent.lr_limit / 4:
        remedies.append(f"raise `lr` (its limit is {solution.descent.lr_limit:.4g})")
    return remedies
