"""`solver: loop`: running a descent of the user's own, and recording what it really does."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain

import numpy as np

from fitline.algebra.descent import Descent
from fitline.effects.matrix import DesignMatrix
from fitline.errors import FitlineError
from fitline.fitting.condense import WorkingRows
from fitline.fitting.rows import TrainingPart, TrainingSet
from fitline.normalise.record import Terms
from fitline.table.passes import with_progress
from fitline.train.params import TrainParams
from fitline.train.regression import Regression
from fitline.train.solvers import Ending, Solution, Trajectory, step_size

Loop = Callable[[np.ndarray, np.ndarray, np.ndarray, float], Iterator[np.ndarray]]

MOST_CELLS = 20_000_000  # rows × terms, which the loop holds in memory
MOST_STEPS = 1_000_000  # without `max_itr`, as a loop with mini-batches never settles
RISEN, HOPELESS = 2, 1e6  # times the first RSS: a loop that ends there diverged; one is stopped


def check_loop(loop: Loop | None, terms: Terms, params: TrainParams) -> Loop:
    if terms.response.needs_newton and not terms.prepared.searched:
        raise FitlineError(
            f"`solver: loop` fits plain least squares, and the family is "
            f"{terms.design.target.family}. Set `family: normal`, or `solver: gd`."
        )
    if loop is None:
        raise FitlineError(
            "`solver: loop` got no loop to run. stages/train.py must call `train(…, loop=descend)`"
            ": see `fitline upgrade`. In Python, give the function as `solver`."
        )
    if params.l1 or params.l2 or terms.prepared.searched:
        raise FitlineError(
            "`solver: loop` fits plain least squares, with no `l1`, `l2` or `terms: auto`. "
            "Take those off, or set `solver: gd`."
        )
    if (cells := sum(terms.prepared.fold_rows) * terms.design.width) > MOST_CELLS:
        raise FitlineError(
            f"`solver: loop` would hold {cells:,} values, and the limit on rows × terms is "
            f"{MOST_CELLS:,}. Lower `train_fraction`, or set `solver: gd`."
        )
    return loop


@np.errstate(over="ignore", invalid="ignore")
def run_loop(
    loop: Loop, training: TrainingSet, terms: Terms, regression: Regression, params: TrainParams
) -> Solution:
    """Gradients and RSS come from the triangle, so they are true whatever the loop computes."""
    problem = regression.problem
    descent, triangle = Descent(problem.bowl(), params.initial_weight), problem.scaled_triangle()
    a, b, lr = triangle[:, :-1].copy(), triangle[:, -1].copy(), step_size(descent, params)
    steps = loop(*_scaled_rows(training, terms, regression), descent.start.copy(), lr)
    if not isinstance(steps, Iterator):
        raise FitlineError("The loop must `yield` the weights after each step, not return them.")
    losses = array("d")
    for step, yielded in enumerate(chain([descent.start], with_progress(steps, "loop", "step"))):
        if not isinstance(yielded, np.ndarray) or yielded.shape != (problem.size,):
            got = f"the shape {yielded.shape}" if hasattr(yielded, "shape") else "no array"
            raise FitlineError(f"The loop must yield {problem.size} weights: it gave {got}.")
        weights = yielded.astype(float)  # a copy, which the loop can't change later
        errors = a @ weights - b
        losses.append(errors @ errors)
        if not losses[-1] < np.inf:
            raise FitlineError(f"Step {step:,} of the loop gave weights that are NaN or too large.")
        if ending := _ending(step, errors @ a, losses, params):
            break
    if ending != "tolerance" and losses[-1] > RISEN * losses[0]:
        ending = "divergence"
    rss = np.array(losses) * problem.rows * problem.scales[-1] ** 2
    path = Trajectory(lr, step, ending or "loop", rss.item)
    return Solution(problem, "loop", problem.unscaled(weights), descent, path)


def _ending(
    step: int, gradient: np.ndarray, losses: Sequence[float], params: TrainParams
) -> Ending | None:
    if np.abs(gradient).max() < params.tolerance:
        return "tolerance"
    if losses[-1] > HOPELESS * losses[0]:
        return "divergence"
    return "max_itr" if step == (MOST_STEPS if params.max_itr is None else params.max_itr) else None


def _scaled_rows(
    training: TrainingSet, terms: Terms, regression: Regression
) -> tuple[np.ndarray, np.ndarray]:
    """x and y, in the table's order. A weighted row is multiplied by the root of its weight."""
    working = WorkingRows(DesignMatrix(terms.design), terms.response)
    parts = training.map(partial(_rows_of_part, working, [*regression.kept, -1]), "gathering")
    rows = np.vstack([regression.problem.scaled_rows(part) for part in parts])
    return rows[:, :-1].copy(), rows[:, -1].copy()


def _rows_of_part(working: WorkingRows, columns: list[int], part: TrainingPart) -> np.ndarray:
    blocks = working.blocks(part.observations())
    return np.vstack([np.zeros((0, len(columns))), *(b.columns[columns].T for b in blocks)])
