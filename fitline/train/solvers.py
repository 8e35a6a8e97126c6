"""Finding the weights: directly, or by gradient descent in closed form."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from fitline.algebra.descent import Descent
from fitline.algebra.problem import Problem
from fitline.errors import FitlineError
from fitline.train.params import TrainParams

Ending = Literal["tolerance", "max_itr", "divergence", "loop"]  # what has stopped a descent


@dataclass(frozen=True)
class Trajectory:
    """What a solver that takes steps has done."""

    lr: float
    steps: int
    ending: Ending
    rss_at: Callable[[int], float]  # after so many steps


@dataclass(frozen=True)
class Solution:
    problem: Problem
    solver: str
    coefficients: np.ndarray  # of the centred terms
    descent: Descent | None  # plain descent on the problem, whether or not it was used
    path: Trajectory | None
    # These two are of Newton's method: see separation.py.
    separating: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))
    deviance_left: float = 1.0  # as a share of the null model's

    @property
    def is_separated(self) -> bool:
        return bool(self.separating.size)

    @cached_property
    def converged(self) -> bool:
        """On badly scaled terms a small gradient can still be far from the bottom."""
        has_settled = self.path is None or self.path.ending in ("tolerance", "loop")
        return has_settled and self.problem.is_optimal(self.coefficients)

    @property
    def has_diverged(self) -> bool:
        return self.path is not None and self.path.ending == "divergence"

    @cached_property
    def rss(self) -> float:
        """That of the working target. For a generalised model it is Pearson's statistic."""
        return self.problem.rss(self.coefficients)

    @property
    def reported_rss(self) -> float:
        """That of its path, which under Newton's method is in the target's own units."""
        return self.path.rss_at(self.path.steps) if self.path else self.rss

    @property
    def least_rss(self) -> float:
        """That of the optimum, in the same units. Newton's method always ends there."""
        if self.solver == "newton":
            return self.reported_rss
        return self.problem.rss(self.problem.optimum)

    @property
    def has_standard_errors(self) -> bool:
        """Their formulas hold at the optimum with no penalty, if it leaves any residual."""
        return self.converged and not self.problem.is_penalised and not self.problem.is_exact


def solve(problem: Problem, params: TrainParams) -> Solution:
    if params.l1 or problem.roughness is not None:  # the loss is no longer the plain loop's
        return Solution(problem, "exact", problem.optimum, descent=None, path=None)
    descent = Descent(problem.bowl(), params.initial_weight)
    if params.solver == "exact" or params.l2 == "auto":
        return Solution(problem, "exact", problem.optimum, descent, path=None)
    lr = step_size(descent, params)
    if lr >= descent.lr_limit:
        raise FitlineError(
            f"lr: {lr:g} diverges. On these terms it must be below {descent.lr_limit:.4g}. "
            "Lower it, or set `lr: auto`."
        )
    path = descent_path(problem, descent, lr, params)
    return Solution(problem, "gd", problem.unscaled(descent.weights(lr, path.steps)), descent, path)


def step_size(descent: Descent, params: TrainParams) -> float:
    return descent.lr_limit / 2 if params.lr == "auto" else params.lr


def descent_path(problem: Problem, descent: Descent, lr: float, params: TrainParams) -> Trajectory:
    def rss_at(step: int) -> float:
        return problem.rss(problem.unscaled(descent.weights(lr, step)))

    steps = descent.stopping_step(lr, params.tolerance, params.max_itr)
    met_tolerance = np.abs(descent.gradient(lr, steps)).max() < params.tolerance
    return Trajectory(lr, steps, "tolerance" if met_tolerance else "max_itr", rss_at)
