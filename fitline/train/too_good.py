"""Notes on a fit that is too good: a leak of the target, or terms that separate the rows."""

from collections.abc import Iterable

import numpy as np

from fitline.algebra.problem import Problem
from fitline.effects.features import Number
from fitline.fitting.response import Response
from fitline.model.notes import OddRow, drop_setting
from fitline.model.strengths import strengths
from fitline.names import listed
from fitline.normalise.record import Terms
from fitline.notes import Note
from fitline.train.regression import Regression
from fitline.train.separation import taking_part
from fitline.train.solvers import Solution

MAIN_CAUSE = 0.25  # the least importance of one, as a share of that of the strongest effect
MOST_LEAKING = 3  # features; enough of them separate any few rows by chance
MOST_TO_DROP = 8  # columns that a note spells out a setting for
_HELD_BACK = "Those terms have no best coefficients, so they are held back and get no p-value."


def too_good_notes(
    terms: Terms,
    regression: Regression,
    full_rank: Regression,
    solution: Solution,
    extreme: list[OddRow],
) -> list[Note]:
    """A penalty keeps coefficients finite, but a fit that leaves almost no deviance is suspect."""
    leak = _exact_leak(terms, full_rank, extreme)
    separates_all = solution.separating.shape[1] == solution.problem.size
    causes = []
    if separates_all or solution.deviance_left < terms.response.almost_exact:
        causes = _main_causes(terms, regression, solution)
    if len(causes) <= MOST_LEAKING:
        leak = leak or _leak(terms, causes)
    if separates_all:
        text = f"The terms separate the rows perfectly, above all those of {listed(causes)}."
        return [*leak, Note(f"{text} {_HELD_BACK} Try `l2: auto`.")]
    return leak + _partial_separation(terms, regression, solution)


def _exact_leak(terms: Terms, full_rank: Regression, extreme: list[OddRow]) -> list[Note]:
    """Features that add up to the target were usually computed from it."""
    problem = full_rank.problem
    freedom = problem.rows - problem.size
    # Beside an extreme row that the fit follows, any other errors would look negligible.
    negligible = Response.almost_exact * _variance_without(extreme, problem, terms.design.target)
    if freedom < 5 or not problem.rss(problem.optimum) / freedom < negligible:
        return []
    # How far the RSS would rise without each term.
    rises = (problem.optimum / np.linalg.norm(problem.root, axis=0))[problem.terms] ** 2
    needed = rises >= min(negligible * problem.rows, rises.max() / 100)
    causes = [terms.factors[column] for column in np.array(full_rank.kept)[problem.terms][needed]]
    return _leak(terms, (factor.feature for term in causes for factor in term))


def _variance_without(extreme: list[OddRow], problem: Problem, target: Number) -> float:
    """The target's variance with these rows taken out, which also moves its mean."""
    deviations = target.forward(np.array([row.actual for row in extreme])) - target.fill
    weights = np.array([row.error for row in extreme]) / deviations**2
    moved_mean = (weights @ deviations) ** 2 / (problem.rows - weights.sum())
    return float(problem.target_variance - (weights @ deviations**2 + moved_mean) / problem.rows)


def _main_causes(terms: Terms, regression: Regression, solution: Solution) -> list[str]:
    """The features of the strongest effects."""
    design, groups = terms.design, terms.design.groups()
    coefficients = regression.widened(solution.coefficients)
    effects = strengths(design, coefficients, terms.squares.gram[:-1, :-1])
    least = MAIN_CAUSE * max((effect.importance for effect in effects), default=0)
    causes = [design.effects[groups[own.name][0]] for own in effects if own.importance > least]
    return list(dict.fromkeys(name for cause in causes for name in cause.features))


def _leak(terms: Terms, features: Iterable[str]) -> list[Note]:
    sources = {feature.name: feature.column for feature in terms.design.features}
    columns = list(dict.fromkeys(sources[name] for name in features))
    columns = [name for name in columns if name in terms.design.feature_columns]
    if not columns:
        return []
    remedy = "`drop`"
    if len(columns) <= MOST_TO_DROP:
        remedy = drop_setting(terms.prepared.left_out, columns)
    text = f"{terms.design.target.name} follows almost exactly from {listed(columns)}."
    return [Note(f"{text} If that is a leak, unknown at the time of predicting, set {remedy}.")]


def _partial_separation(terms: Terms, regression: Regression, solution: Solution) -> list[Note]:
    if not solution.is_separated:
        return []
    moved = set(np.compress(taking_part(solution.separating, terms, regression), regression.kept))
    groups, target = terms.design.group_columns(), terms.design.target.name
    names = [name for name, columns in groups.items() if moved.intersection(columns)]
    text = f"Some terms of {listed(names)} separate the rows: they predict some values of {target}"
    return [Note(f"{text} exactly, as for a level with only zeros. {_HELD_BACK}")]
