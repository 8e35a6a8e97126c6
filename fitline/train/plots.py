"""Data for the DVC plots of a fit."""

import re

import numpy as np

from fitline.algebra.descent import Descent
from fitline.algebra.problem import Problem, Solution
from fitline.model.metrics import rounded
from fitline.params import TrainParams
from fitline.train.pose import Posed

Points = list[dict[str, object]]
MOST_BARS = 20


def rss_by_step(problem: Problem, descent: Descent, solution: Solution) -> Points:
    if solution.lr is None:
        return [{"step": 0, "rss": rounded(problem.rss(solution.coefficients))}]
    between = np.geomspace(1, max(solution.steps, 1), 60)[:-1]
    steps = sorted({0, solution.steps, *(int(step) for step in between if step < solution.steps)})
    return [{"step": step, "rss": _rss(problem, descent, solution.lr, step)} for step in steps]


def rss_by_lr(problem: Problem, descent: Descent, params: TrainParams) -> Points:
    """Where other step sizes would have ended, from a millionth of the limit to just below it."""
    points: Points = []
    for share in [*np.geomspace(1e-6, 1, 13)[:-1], 0.5, 0.9, 0.99]:
        lr = float(f"{share * descent.lr_limit:.3g}")
        steps = descent.stopping_step(lr, params.tolerance, params.max_itr)
        points.append({"lr": lr, "rss": _rss(problem, descent, lr, steps), "steps": steps})
    return points


def largest_weights(posed: Posed, solution: Solution) -> dict[str, float]:
    """Of the scaled terms, by name, the largest first."""
    problem = posed.problem
    weights = solution.coefficients * problem.scales[:-1] / problem.scales[-1]
    weights = weights[problem.intercept :]
    largest = np.argsort(-np.abs(weights), kind="stable")[:MOST_BARS]
    return {posed.encoding.terms[index].name: weights[index] for index in largest}


def bars(weights: dict[str, float]) -> Points:
    points: Points = [{"term": _inert(name), "weight": rounded(w)} for name, w in weights.items()]
    return points or [{"term": "(no term)", "weight": 0}]  # DVC can't render an empty file


def _inert(name: str) -> str:
    """DVC pastes plot data into a <script>, which `</` would end. The joiner doesn't show."""
    return re.sub("<(?=[/!])", "<\u2060", name)


def _rss(problem: Problem, descent: Descent, lr: float, steps: int) -> float:
    return rounded(problem.rss(problem.unscaled(descent.weights(lr, steps))))
