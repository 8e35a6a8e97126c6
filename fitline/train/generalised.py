"""Fitting a generalised linear model, such as a logistic one, by Newton's method."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from msgspec import structs

from fitline.algebra.problem import Problem
from fitline.algebra.squares import Squares
from fitline.errors import FitlineError
from fitline.fitting.likelihood import Likelihood
from fitline.fitting.newton import Steps, newton
from fitline.fitting.rows import PooledRows, TrainingSet
from fitline.normalise.record import Terms
from fitline.train.params import TrainParams
from fitline.train.penalties import Penalties, best_penalties, with_penalties
from fitline.train.regression import Regression
from fitline.train.separation import imaginary_rows, separating_directions
from fitline.train.solvers import Solution, Trajectory

FACTOR = 2  # between the penalties that are tried
LEAST_GAIN = 2e-4  # what another penalty must save, as a share of the null model's deviance
STALE = 1e-5  # a last step's change in one row's fit, from which standard errors need new weights

Fit = Callable[[Regression, np.ndarray | None], Steps]  # from any start


class _Tried(NamedTuple):
    penalties: Penalties
    regression: Regression
    steps: Steps
    deviance: float  # of the held-out folds


def fit_generalised(
    training: TrainingSet,
    terms: Terms,
    varying: Regression,
    full_rank: Regression,
    params: TrainParams,
) -> tuple[Regression, Solution]:
    """The regression that it returns is on the last working squares."""
    if training.dataset.split.family == "auto":  # the search has chosen it
        params = _as_if_scaled(params, terms)
    sample = training.sample()
    on_sample = Likelihood.of(sample, terms.design, terms.response, terms.prepared.are_grams)
    is_whole = sample.inputs.rows == training.rows
    likelihood = on_sample
    if not is_whole:
        likelihood = replace(on_sample, rows=training, null=on_sample.null.scaled_to(training.rows))

    def fit(regression: Regression, start: np.ndarray | None = None) -> Steps:
        rough = None
        if start is None and not is_whole:
            start = _first_guess(on_sample, regression)
            rough = replace(likelihood, rows=PooledRows(training))
        return newton(likelihood, regression.problem_on, regression.kept, start, rough=rough)

    if params.l1 == "auto" or params.l2 == "auto":
        regression, steps = _best_penalised(fit, likelihood, varying, params)
    else:
        regression = with_penalties(varying, full_rank, Penalties(params.l1, params.l2))
        steps = fit(regression)

    separating = separating_directions(regression, steps, likelihood)
    if separating.size:
        likelihood = replace(likelihood, imaginary=imaginary_rows(terms, regression, separating))
        steps = fit(regression)
    elif not steps.problem.is_penalised and _largest_change(terms, regression, steps) > STALE:
        more = fit(regression, regression.widened(steps.problem.optimum))
        steps = more._replace(rss=steps.rss + more.rss)
    if not steps.converged:
        raise FitlineError(
            f"Newton's method finds no best fit of {terms.design.target.name}. "
            "Look for an extreme value in a column, or set `l2: auto`."
        )
    regression = regression.linearised(steps.last.folds)
    return regression, Solution(
        problem=regression.problem,
        solver="newton",
        coefficients=regression.problem.optimum,
        descent=None,
        path=Trajectory(1.0, len(steps.rss) - 1, "tolerance", steps.rss.__getitem__),
        separating=separating,
        deviance_left=steps.last.deviance / (likelihood.null.deviance or np.inf),
    )


def _largest_change(terms: Terms, regression: Regression, steps: Steps) -> float:
    """The most that the last step does to a row's fit through one term.

    Newton's method stops on the mean change, in which a rare level or a far row hardly counts.
    """
    numbers = terms.design.numbers
    spans = {number.name: np.ptp(number.range) for number in numbers if number.range}
    sizes = [
        math.prod(spans[factor.feature] for factor in term if factor.centre is not None)
        for term in terms.factors
    ]
    step = regression.widened(steps.problem.optimum) - steps.last.coefficients
    return float(np.max(np.abs(step) * sizes))


def _as_if_scaled(params: TrainParams, terms: Terms) -> TrainParams:
    """The penalties that shrink about as much as the given ones would under the normal family.

    There the target is divided by its scale, and the deviance is not divided by its variance.
    """
    slope = float(terms.response.slope(np.array(terms.design.target.fill)))
    factors = {"l1": terms.prepared.scales[-1], "l2": slope}
    given = {name: getattr(params, name) for name in factors if getattr(params, name) != "auto"}
    return structs.replace(params, **{name: factors[name] * value for name, value in given.items()})


def _best_penalised(
    fit: Fit, likelihood: Likelihood, varying: Regression, params: TrainParams
) -> tuple[Regression, Steps]:
    """Halves or doubles each automatic penalty, for as long as the held-out deviance falls.

    The first penalties are those that suit the working squares of the null model. Those of a close
    fit can't choose: rows that it predicts well have no weight there, even when they are held out.
    """

    def tried(penalties: Penalties, start: np.ndarray | None) -> _Tried:
        regression = with_penalties(varying, varying, penalties)
        steps = fit(regression, start)
        linearised, response = regression.linearised(steps.last.folds), likelihood.response
        losses = linearised.validation.held_out_losses(
            linearised.fold_fits, likelihood.rows, response, response.deviances
        )
        return _Tried(penalties, regression, steps, losses.sum())

    null_squares = likelihood.at(np.zeros(likelihood.design.width)).folds
    best = tried(best_penalties(varying.linearised(null_squares), None, params), None)
    for name, factor in product(Penalties._fields, (1 / FACTOR, FACTOR)):
        while getattr(params, name) == "auto" and (value := getattr(best.penalties, name)):
            penalties = best.penalties._replace(**{name: value * factor})
            other = tried(penalties, best.steps.last.coefficients)
            if not other.deviance < best.deviance - LEAST_GAIN * likelihood.null.deviance:
                break
            best = other
    return best.regression, best.steps


def _first_guess(on_sample: Likelihood, regression: Regression) -> np.ndarray:
    """A rough fit to the sample, which spares the whole table half of its passes.

    The sample may lack a level, or have only its zeros. So the fit has a ridge as strong as one
    row, and stops once a step gains no more than one row could.
    """
    rows, weight = on_sample.null.rows, on_sample.null.weight

    def pose(folds: list[Squares]) -> Problem:
        problem = regression.problem_on(folds)
        return replace(problem, rows=rows, l2=problem.l2 + weight / rows**2)

    steps = newton(on_sample, pose, regression.kept, settled=1 / rows)
    return regression.widened(steps.problem.optimum)
