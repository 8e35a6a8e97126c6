"""Separation: some terms predict some rows exactly, so the likelihood rises without end.

A level whose targets are all 0 is the usual case. Each direction in which the coefficients would
run off gets one imaginary row with the average outcome, shared among the rows that it moves.
"""

import numpy as np

from fitline.algebra.block import Leverage
from fitline.algebra.triangle import inverse
from fitline.effects.matrix import DesignMatrix
from fitline.fitting.likelihood import Likelihood
from fitline.fitting.newton import Steps, least_gain, newton
from fitline.model.notes import drop_setting
from fitline.model.strengths import strengths
from fitline.names import listed
from fitline.normalise.record import Terms
from fitline.notes import Note
from fitline.train.regression import Regression
from fitline.train.solvers import Solution

STILL_MOVING = 1e-3  # the sum of squares by which a step that gains nothing changes the fits
FLAT = 100  # times Newton's least gain: a curvature of the deviance that is as good as none
TAKES_PART = 1e-3  # the least share of a direction that a term in it has
MAIN_CAUSE = 0.25  # the least importance of one, as a share of that of the strongest effect


def separating_directions(plain: Regression, steps: Steps, likelihood: Likelihood) -> np.ndarray:
    """As columns, the changes of the coefficients along which the deviance has become flat.

    Each changes the rows' fits by a sum of squares of 1, and they are orthogonal in that sense.
    """
    problem = plain.problem
    none = np.zeros((problem.size, 0))
    if problem.is_penalised or not _is_still_moving(plain, steps):
        return none
    # A last step also moves a row that lies very far out, but the step after it doesn't.
    steps = newton(likelihood, plain.problem_on, plain.kept, plain.widened(steps.problem.optimum))
    if not _is_still_moving(plain, steps):
        return none
    whitening = inverse(problem.squares.triangle[:-1, :-1])
    _, singular, axes = np.linalg.svd(steps.problem.squares.triangle[:-1, :-1] @ whitening)
    return whitening @ axes[singular**2 < FLAT * least_gain(likelihood)].T


def _is_still_moving(plain: Regression, steps: Steps) -> bool:
    step = steps.problem.optimum - steps.last.coefficients[plain.kept]
    return plain.problem.squares.norm(np.append(step, 0)) > STILL_MOVING


def imaginary_rows(terms: Terms, regression: Regression, directions: np.ndarray) -> Leverage:
    """A row's share of the imaginary ones is its leverage within these directions."""
    root = np.zeros((directions.shape[1], terms.design.width + 1))
    root[:, regression.kept] = directions.T
    return Leverage(root, DesignMatrix(terms.design).is_sparse)


def taking_part(directions: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Which terms the directions move. `sizes` has each term's root sum of squares."""
    return np.linalg.norm(directions, axis=1) * sizes > TAKES_PART


def separation_notes(terms: Terms, regression: Regression, solution: Solution) -> list[Note]:
    """A penalty keeps the coefficients finite, but an almost perfect fit is still suspect."""
    design, target = terms.design, terms.design.target.name
    remark = "Their coefficients have no best value, so they are held back and get no p-value."
    if solution.deviance_left < terms.response.almost_exact or _moves_all(solution):
        effects = strengths(design, regression.widened(solution.coefficients), _gram(terms))
        least = MAIN_CAUSE * max((effect.importance for effect in effects), default=0)
        if not (columns := _columns(terms, [e.name for e in effects if e.importance > least])):
            return []
        remedy = drop_setting(terms.prepared.left_out, columns) if len(columns) <= 8 else "`drop`"
        text = f"{target} follows almost exactly from {listed(columns)}."
        text += f" If that is a leak, unknown at the time of predicting, set {remedy}."
        if solution.is_separated:
            text += f" The terms separate the rows perfectly. {remark} Try `l2: auto`."
        return [Note(text)]
    if not solution.is_separated:
        return []
    sizes = np.sqrt(_gram(terms).diagonal()[regression.kept])
    moved = set(np.compress(taking_part(solution.separating, sizes), regression.kept))
    names = [name for name, own in design.group_columns().items() if moved.intersection(own)]
    text = f"Some terms of {listed(names)} separate the rows: they pick out some whose {target}"
    return [Note(f"{text} never varies, as a level with only zeros does. {remark}")]


def _moves_all(solution: Solution) -> bool:
    return solution.separating.shape[1] == solution.problem.size


def _gram(terms: Terms) -> np.ndarray:
    return terms.squares.gram[:-1, :-1]


def _columns(terms: Terms, effects: list[str]) -> list[str]:
    design = terms.design
    groups, sources = design.groups(), {feature.name: feature.column for feature in design.features}
    features = (name for effect in effects for name in design.effects[groups[effect][0]].features)
    return list(dict.fromkeys(sources[name] for name in features))
