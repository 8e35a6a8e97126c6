"""What an experienced analyst would notice about a fit."""

import numpy as np

from fitline.algebra.descent import NO_CAP
from fitline.algebra.problem import Problem, Solution
from fitline.effects.design import drop_setting
from fitline.names import listed
from fitline.params import TrainParams
from fitline.train.pose import Posed

ALMOST_EXACT = 1e-4  # share of the target's variance that is left unexplained


def leak(plain: Posed, left_out: dict[str, str]) -> list[str]:
    """Features that add up to the target were usually computed from it."""
    problem = plain.problem
    factor = problem.triangle[:-1, :-1]
    freedom = problem.rows - len(factor)
    total = problem.target_variance * problem.rows
    if (
        freedom < 5
        or not problem.rss(problem.optimum) / freedom < ALMOST_EXACT * problem.target_variance
    ):
        return []
    # How far the RSS would rise without each term.
    rises = (problem.optimum / np.linalg.norm(np.linalg.inv(factor), axis=1))[
        problem.intercept :
    ] ** 2
    needed = rises >= min(ALMOST_EXACT * total, rises.max() / 100)
    columns = [
        c
        for term, need in zip(plain.encoding.terms, needed, strict=True)
        if need
        for c in term.columns
    ]
    columns = list(dict.fromkeys(columns))
    remedy = drop_setting(left_out, columns) if len(columns) <= 8 else "`drop`"
    return [
        f"{plain.encoding.target.name} follows almost exactly from {listed(columns)}. "
        f"If that is a leak, unknown at the time of predicting, set {remedy}."
    ]


def overfit(posed: Posed, params: TrainParams) -> list[str]:
    problem, cv_rmse = posed.problem, posed.cv_rmse
    rmse = np.sqrt(problem.rss(problem.optimum) / problem.rows)
    negligible = np.sqrt(ALMOST_EXACT * problem.target_variance) or np.inf
    if params.l2 == "auto" or cv_rmse is None or cv_rmse <= max(1.4 * rmse, negligible):
        return []
    return [
        f"Cross-validated RMSE is {cv_rmse:.4g}, far above the training RMSE of {rmse:.4g}. "
        "Try `l2: auto`."
    ]


def stopped_short(problem: Problem, solution: Solution, lr_limit: float, scaler: str) -> list[str]:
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
    remedies = []
    if solution.met_tolerance:
        remedies.append("lower `tolerance`")
    elif problem.is_optimal(solution.coefficients):
        remedies.append("raise `tolerance` or `max_itr`")
    else:
        remedies += ["raise `max_itr`"] * (solution.steps < NO_CAP)
        if solution.lr and solution.lr < lr_limit / 4:
            remedies.append(f"raise `lr` (its limit is {lr_limit:.4g})")
    remedies += ["set `scaler: standard`"] * (scaler != "standard")
    return [
        f"Descent has not converged: it stopped short, with a training RSS of {rss:.6g}, "
        f"which is {gap} the optimum's {least:.6g}. "
        f"To get there, {', or '.join([*remedies, 'set `solver: exact`'])}."
    ]
