"""The penalties: as given, or those with the least cross-validated error."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from fitline.algebra.ridge import penalties_to_try
from fitline.algebra.validation import Trial
from fitline.errors import FitlineError
from fitline.names import counted
from fitline.table.passes import map_parts
from fitline.train.params import TrainParams
from fitline.train.pose import Posed

LASSO_STEPS = np.geomspace(1, 1e-4, 33)  # of the least l1 that leaves no weight


def with_penalties(varying: Posed, plain: Posed, params: TrainParams) -> Posed:
    problem = varying.problem
    is_searched, is_determined = problem.roughness is not None, problem.rows >= problem.size
    l2 = 0.0 if is_searched and params.l2 == "auto" else params.l2  # the search has set its own
    for name, value in (("l2", l2), ("l1", params.l1)):
        if value == "auto" and not varying.trials:
            raise FitlineError(
                f"`{name}: auto` needs at least five training rows, or five groups. Set "
                f"`{name}` to a number."
            )
    l2s = [l2] if l2 != "auto" else [_best_ridge(varying, plain if is_determined else None)]
    if l2 == "auto" and params.l1:  # the lasso does some of the ridge's work
        l2s = [0.0, l2s[0] / 10, l2s[0]] if l2s[0] else l2s
    l1, l2 = _best_lasso(varying, params.l1, l2s) if params.l1 else (0.0, l2s[0])
    if l1 or l2 or is_searched:
        return replace(varying, problem=replace(problem, l1=l1, l2=l2))
    if not is_determined:
        raise FitlineError(
            f"{counted(problem.rows, 'training row')} cannot determine "
            f"{counted(problem.size, 'term')}. "
            "Set `l2: auto` for a ridge penalty, or `drop` some columns."
        )
    return plain


def _errors(posed: Posed, of_trial: Callable[[Trial], list[float]]) -> np.ndarray:
    return np.sum(list(map_parts(of_trial, posed.trials, "validating")), axis=0)


def _best_ridge(varying: Posed, plain: Posed | None) -> float:
    penalties = penalties_to_try(varying.problem)
    errors = {0.0: sum(fit.rss for fit in plain.fits)} if plain else {}
    if penalties:
        found = _errors(
            varying, partial(Trial.ridge_errors, whole=varying.problem, penalties=penalties)
        )
        errors |= zip(penalties, found, strict=True)
    return min(errors, key=errors.__getitem__)


def _best_lasso(varying: Posed, l1: float | str, l2s: list[float]) -> tuple[float, float]:
    if isinstance(l1, float) and len(l2s) == 1:
        return l1, l2s[0]
    largest = np.abs(varying.problem.correlations()[1]).max(initial=0) or 1
    l1s = (
        [l1] if isinstance(l1, float) else [float(f"{v:.3g}") for v in 1.01 * largest * LASSO_STEPS]
    )
    errors: dict[tuple[float, float], float] = {}
    for l2 in l2s:
        work = partial(Trial.lasso_errors, whole=replace(varying.problem, l2=l2), penalties=l1s)
        errors |= {
            (tried, l2): error for tried, error in zip(l1s, _errors(varying, work), strict=True)
        }
    return min(errors, key=errors.__getitem__)
