"""Separation: some terms predict some rows exactly, so the likelihood rises without end.

A level whose targets are all 0 is the usual case. Each direction in which the coefficients would
run off gets one imaginary row with the average outcome, shared among the rows that it moves.
"""

from dataclasses import replace

import numpy as np
from msgspec import structs

from fitline.algebra.block import Leverage
from fitline.algebra.squares import means, total
from fitline.algebra.triangle import inverse
from fitline.effects.kinds import AnyEffect, Levels, Pair, columns_by_effect
from fitline.effects.matrix import DesignMatrix
from fitline.fitting.likelihood import Likelihood
from fitline.fitting.newton import Steps, least_gain, newton
from fitline.normalise.record import Terms
from fitline.train.regression import Regression

STILL_MOVING = 1e-3  # the sum of squares by which a step that gains nothing changes the fits
FLAT = 100  # times Newton's least gain: a curvature of the deviance that is as good as none
TAKES_PART = 1e-3  # the least share of a direction that a term in it has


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


def taking_part(directions: np.ndarray, terms: Terms, regression: Regression) -> np.ndarray:
    """Which of the kept terms these directions move."""
    sizes = np.sqrt(terms.squares.gram.diagonal()[regression.kept])
    return np.linalg.norm(directions, axis=1) * sizes > TAKES_PART


def with_shares_by_weight(terms: Terms, linearised: Regression) -> Terms:
    """These terms, with each level's share of the working weights in place of that of the rows.

    A new level gets the average effect by those shares. A separated level's effect is far out and
    all but arbitrary, and it has next to no weight.
    """
    whole = total(linearised.validation.folds)
    shares, changed = means(whole), dict[AnyEffect, AnyEffect]()
    for effect, columns in columns_by_effect(terms.design.effects).items():
        if isinstance(effect, Levels):
            own = shares[columns].tolist()
            if effect.baseline is not None:
                own.insert(effect.baseline, max(1 - sum(own), 0))
            changed[effect] = structs.replace(effect, shares=tuple(own))
        elif isinstance(effect, Pair):  # it comes after its main effects
            first, second = (changed.get(axis, axis) for axis in (effect.first, effect.second))
            changed[effect] = structs.replace(effect, first=first, second=second)
    effects = [changed.get(effect, effect) for effect in terms.design.effects]
    design = structs.replace(terms.design, effects=effects)
    return replace(terms, prepared=structs.replace(terms.prepared, design=design))
