"""Training: pose the problem, solve it, look at the residuals, and write up the result."""

import numpy as np

from fitline.algebra.descent import Descent
from fitline.algebra.problem import Problem
from fitline.errors import FitlineError
from fitline.normalise.record import Terms
from fitline.split.dataset import Dataset
from fitline.train.params import TrainParams
from fitline.train.penalties import with_penalties
from fitline.train.pose import pose
from fitline.train.record import Solution, Trained
from fitline.train.residuals import examine_residuals
from fitline.train.write_up import write_up


def train(dataset: Dataset, terms: Terms, params: TrainParams) -> Trained:
    varying, plain = pose(terms, dataset.split.kind)
    posed = with_penalties(varying, plain, params)
    solution = solve(posed.problem, params)
    residuals = examine_residuals(dataset, posed, solution, params)
    return write_up(dataset, posed, plain, solution, residuals, params)


def solve(problem: Problem, params: TrainParams) -> Solution:
    if params.l1 or problem.roughness is not None:  # the loss is no longer the plain loop's
        return Solution(problem.optimum)
    descent = Descent(problem.bowl(), params.initial_weight)
    if params.solver == "exact" or params.l2 == "auto":
        return Solution(problem.optimum, descent)

    lr = descent.lr_limit / 2 if params.lr == "auto" else params.lr
    if lr >= descent.lr_limit:
        raise FitlineError(
            f"lr: {lr:g} diverges. On these terms it must be below {descent.lr_limit:.4g}. "
            "Lower it, or set `lr: auto`."
        )
    steps = descent.stopping_step(lr, params.tolerance, params.max_itr)
    coefficients = problem.unscaled(descent.weights(lr, steps))
    met_tolerance = bool(np.abs(descent.gradient(lr, steps)).max() < params.tolerance)
    # On badly scaled terms a small gradient can still be far from the bottom.
    converged = met_tolerance and problem.is_optimal(coefficients)
    return Solution(coefficients, descent, lr, steps, met_tolerance, converged)
