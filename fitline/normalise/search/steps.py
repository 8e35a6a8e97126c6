"""The steps of the search. Evidence proposes, and the split's own folds decide."""

import numpy as np
from msgspec import structs

from fitline.effects.design import Design
from fitline.effects.features import Number
from fitline.normalise.sample import Sample
from fitline.normalise.search.candidate import Candidate, Task
from fitline.normalise.search.mains import bends, bounded
from fitline.normalise.search.pairs import Scout
from fitline.split.kinds import Kind

MOST_TERMS = 1_500
MOST_PLAIN_TERMS = 1_000  # leaves room for the search
ROUNDS = 5
FLAT = 0.1  # degrees of freedom, below which an effect is dropped
LOG_GAIN = 0.03
import os

V = lambda k, d: float(os.environ.get(k, d))


def search(
    design: Design, sample: Sample, kind: Kind, targets: list[Number]
) -> tuple[Design, list[float]]:
    """The design with the effects that were found, and the penalty of each."""
    best, *others = (_search(design, Task(sample, kind, target)) for target in targets)
    for other in others:
        if other.errors.sum() < (1 - LOG_GAIN) * best.errors.sum():
            best = other
    found = structs.replace(design, target=best.task.target).with_effects(best.effects)
    return found, best.penalties.tolist()


def _search(design: Design, task: Task) -> Candidate:
    inputs = task.sample.inputs
    plain = Candidate.fit(task, bounded(design, inputs, clipped=False))
    if not task.trials or not plain.effects:
        return plain
    extra = bends(design, inputs, MOST_TERMS - plain.width)
    curved = [
        _pruned(Candidate.fit(task, bounded(design, inputs, clipped) + extra), len(design.effects))
        for clipped in (False, True)
    ]
    additive = _simplest_good(curved)
    paired = _with_pairs(design, additive)
    return _simplest_good([_tuned(c) for c in (plain, additive, paired)])


def _pruned(fitted: Candidate, given: int) -> Candidate:
    return fitted.keeping(
        [index < given or freedom > FLAT for index, freedom in enumerate(fitted.freedoms)]
    )


def _with_pairs(design: Design, fitted: Candidate) -> Candidate:
    scout = Scout(design, fitted)
    for _ in range(int(V("ROUNDS", ROUNDS))):
        pairs = scout.best(fitted, int(V("MT", MOST_TERMS)) - fitted.width)
        if not pairs:
            break
        fitted = _pruned(
            Candidate.fit(fitted.task, [*fitted.effects, *pairs], fitted), len(design.effects)
        )
    return fitted


def _tuned(fitted: Candidate) -> Candidate:
    """Evidence takes the rows as independent. Where they aren't, the folds ask for more caution."""
    for noun in (
        dict.fromkeys(effect.noun for effect in reversed(fitted.effects))
        if fitted.task.kind.has_units
        else ()
    ):
        for factor in 10.0 ** np.arange(1, 8):
            tried = fitted.cautious({**fitted.caution, noun: factor})
            if tried.errors.sum() >= fitted.errors.sum():
                break
            fitted = tried
    return fitted


def _simplest_good(candidates: list[Candidate]) -> Candidate:
    """A later one must beat an earlier by more than the folds disagree."""
    best = candidates[0]
    for other in candidates[1:]:
        gains = best.errors - other.errors
        if gains.mean() > V("SE", 1) * gains.std() / np.sqrt(max(len(gains) - 1, 1)):
            best = other
    return best
