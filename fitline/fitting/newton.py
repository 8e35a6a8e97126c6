"""Newton's method, as iteratively reweighted least squares. The penalty is inside the loop."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fitline.algebra.problem import Problem
from fitline.algebra.squares import Squares
from fitline.algebra.triangle import widened
from fitline.fitting.likelihood import Likelihood, Linearised

MOST_STEPS, MOST_HALVINGS = 100, 40
SETTLED = 1e-12  # the mean square of a last step's change in the fits
ROUGHLY = 1e-4  # the same, where fits need only be right to a hundredth
MOST_ROWS = 1_000_000  # that such a mean is taken over, or a rare level could go unnoticed
BAD_START = 2  # times the null model's deviance
ROUNDING = 1e-12  # of a deviance, as a share of the null model's sums

Pose = Callable[[list[Squares]], Problem]  # from the working squares to the problem to solve


class Steps(NamedTuple):
    """Where Newton's method has ended. The optimum of `problem` is one step further."""

    last: Linearised
    problem: Problem
    converged: bool
    rss: list[float]  # before each step


def least_gain(likelihood: Likelihood, settled: float = SETTLED) -> float:
    """The fall in deviance for which no further step is taken."""
    null = likelihood.null
    return settled * null.weight * min(MOST_ROWS / null.rows, 1)


def newton(
    likelihood: Likelihood,
    pose: Pose,
    kept: list[int],
    start: np.ndarray | None = None,
    settled: float = SETTLED,
    rough: Likelihood | None = None,
) -> Steps:
    """`kept` are the columns of [1 X] that the problem has. `start` has a place for all.

    `rough` is the same likelihood by a cheaper pass, which serves for all but the last steps.
    """
    point, rss = _first_point(rough or likelihood, start), []
    while True:
        problem = pose(point.folds)
        rss.append(point.rss)
        step = problem.optimum - point.coefficients[kept]
        gain = problem.penalised.norm(np.append(step, 0))  # the square of Newton's decrement
        converged = rough is None and gain <= least_gain(likelihood, settled)
        if converged or len(rss) > MOST_STEPS:
            return Steps(point, problem, converged, rss)
        if gain <= least_gain(likelihood, ROUGHLY):
            rough = None
        following = _halving(rough or likelihood, point, problem, kept, gain)
        if following is None:
            return Steps(point, problem, False, rss)
        point = following


def _first_point(likelihood: Likelihood, start: np.ndarray | None) -> Linearised:
    """From too high a fit, each step would come down by only 1. So a bad start is not taken."""
    if start is not None:
        point = likelihood.at(start)
        if point.deviance < BAD_START * likelihood.null.deviance:
            return point
    return likelihood.at(np.zeros(likelihood.design.width))


def _halving(
    likelihood: Likelihood, point: Linearised, problem: Problem, kept: list[int], gain: float
) -> Linearised | None:
    """Takes the step to the problem's optimum, halved until the penalised deviance falls.

    A share t of the step lowers the working RSS and the penalty together by at least t(2 − t)
    times the gain. So it is enough that the deviance exceeds the RSS's forecast by less than that,
    and the penalty itself is never needed.
    """
    start, gram = point.coefficients[kept], problem.squares.gram[:-1]
    slack = ROUNDING * (likelihood.null.deviance + likelihood.null.weight)
    for share in 0.5 ** np.arange(MOST_HALVINGS):
        step = share * (problem.optimum - start)
        forecast = step @ gram @ np.append(2 * start + step, -2)
        tried = likelihood.at(widened(start + step, kept, likelihood.design.width))
        if tried.deviance - point.deviance - forecast <= share * (2 - share) * gain + slack:
            return tried
    return None
