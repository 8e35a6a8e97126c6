"""The ridge and lasso penalties: as given, or those with the least cross-validated RSS."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from fitline.algebra.lasso import lasso
from fitline.algebra.problem import Problem
from fitline.algebra.ridge import RidgePath, penalties_to_try
from fitline.errors import FitlineError
from fitline.fitting.validation import Trial
from fitline.names import counted
from fitline.train.params import TrainParams
from fitline.train.regression import Regression

LASSO_STEPS = np.geomspace(1.01, 1.01e-4, 33)  # as shares of the least l1 that leaves no weight
RIDGE_ROWS = 3  # a forecast's least ridge weighs as much as so many rows
PATIENCE, CLEARLY_WORSE = 3, 1.02  # a lasso path ends after so many RSS so far above its least


class Penalties(NamedTuple):
    l1: float
    l2: float


def best_penalties(
    varying: Regression, unpenalised: Regression | None, params: TrainParams
) -> Penalties:
    """`l2: auto` may come out as 0 only if there is an unpenalised regression to try."""
    problem = varying.problem
    is_searched = problem.roughness is not None
    asked_l2 = 0.0 if is_searched and params.l2 == "auto" else params.l2  # the search set its own
    for name, value in (("l2", asked_l2), ("l1", params.l1)):
        if value == "auto" and not varying.validation.trials:
            raise FitlineError(
                f"`{name}: auto` needs at least five training rows, or five groups. Set "
                f"`{name}` to a number."
            )
    l2 = _best_ridge(varying, unpenalised) if asked_l2 == "auto" else asked_l2
    if not params.l1:
        return Penalties(0.0, l2)
    # The lasso does some of the ridge's work, so less of it may be better now.
    l2s = sorted({0.0, l2 / 10, l2}) if asked_l2 == "auto" else [l2]
    l1s = _lassos_to_try(problem) if params.l1 == "auto" else [params.l1]
    return Penalties(*_best_elastic_net(varying, l1s, l2s))


def with_least_ridge(penalties: Penalties, params: TrainParams, rows: int) -> Penalties:
    """A forecast's lags may determine each other in training, and part ways later.

    No fold can show that, so it gets a light ridge unless `l2` is a number above 0.
    """
    if params.l2 not in (0, "auto"):
        return penalties
    return penalties._replace(l2=max(penalties.l2, float(f"{RIDGE_ROWS / rows:.2g}")))


def with_penalties(varying: Regression, full_rank: Regression, penalties: Penalties) -> Regression:
    """The regression to solve: `varying` with its penalties, or `full_rank` if there are none."""
    problem, (l1, l2) = varying.problem, penalties
    if l1 or l2 or problem.roughness is not None:
        return replace(varying, problem=replace(problem, l1=l1, l2=l2))
    if not varying.has_enough_rows:
        raise FitlineError(
            f"{counted(problem.rows, 'training row')} cannot determine "
            f"{counted(varying.unknowns, 'term')}. "
            "Set `l2: auto` for a ridge penalty, or `drop` some columns."
        )
    return full_rank


def _best_ridge(varying: Regression, unpenalised: Regression | None) -> float:
    rss = {0.0: sum(fit.rss for fit in unpenalised.fold_fits)} if unpenalised else {}
    if penalties := penalties_to_try(varying.problem):
        by_trial = varying.validation.map(partial(_ridge_path, varying.problem, penalties))
        rss |= zip(penalties, np.sum(by_trial, axis=0), strict=True)
    return min(rss, key=rss.__getitem__, default=0.0)


def _ridge_path(whole: Problem, penalties: list[float], trial: Trial) -> list[float]:
    """The held-out RSS at each penalty."""
    path = RidgePath(trial.problem(whole), min(penalties))
    return [trial.rss(path.coefficients(l2)) for l2 in penalties]


def _lassos_to_try(problem: Problem) -> list[float]:
    _, moments = problem.correlations
    return [float(f"{l1:.3g}") for l1 in LASSO_STEPS * (np.abs(moments).max(initial=0) or 1)]


def _best_elastic_net(
    varying: Regression, l1s: list[float], l2s: list[float]
) -> tuple[float, float]:
    if len(l1s) == len(l2s) == 1:
        return l1s[0], l2s[0]
    rss: dict[tuple[float, float], float] = {}
    for l2 in l2s:
        path = partial(_lasso_path, replace(varying.problem, l2=l2), l1s)
        by_trial = varying.validation.map(path)
        rss |= zip([(l1, l2) for l1 in l1s], np.sum(by_trial, axis=0), strict=True)
    return min(rss, key=rss.__getitem__)


def _lasso_path(whole: Problem, penalties: list[float], trial: Trial) -> list[float]:
    """The held-out RSS at each of the falling penalties. Once it is rising, the last one stands."""
    problem = trial.problem(whole)
    gram, moments = problem.correlations
    weights, rss = None, list[float]()
    for l1 in penalties:
        weights = lasso(gram, moments, l1, start=weights)
        rss.append(trial.rss(problem.from_slopes(weights)))
        if min(rss[-PATIENCE:]) > CLEARLY_WORSE * min(rss):
            break
    return rss + rss[-1:] * (len(penalties) - len(rss))
