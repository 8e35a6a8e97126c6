"""The steps of the search. Evidence proposes, and the split's own folds decide."""

from itertools import compress

import numpy as np
from msgspec import structs

from fitline.effects.design import Design
from fitline.effects.features import Number
from fitline.effects.kinds import Pair
from fitline.normalise.record import Searched
from fitline.normalise.sample import Sample
from fitline.normalise.search.candidate import Candidate
from fitline.normalise.search.mains import bends, bounded
from fitline.normalise.search.pairs import Scout, categories_of
from fitline.normalise.search.task import Task
from fitline.split.kinds import Kind

MOST_TERMS = 1_500
MOST_PLAIN_TERMS = 1_000  # leaves room for the search
ROUNDS = 5  # of pairs
FLAT = 0.1  # degrees of freedom, below which an effect is dropped
PAIR_CAUTION = (
    2.0  # pairs were picked for fitting these very rows, so evidence trusts them too much
)
HOPELESS = 1.2  # a target's squared error without pairs, beside the other's
LOG_GAIN = 0.01


def search(
    design: Design, sample: Sample, kind: Kind, targets: list[Number], seen: tuple[float, float]
) -> tuple[Design, Searched]:
    """`targets` holds the target, and perhaps its logarithm. `seen` is its training range."""
    straight = {
        number.name
        for number in (design.numbers if kind.forecasts else [])
        if number.is_date or (kind.by and kind.by.name == number.column)
    }
    starts = [_without_pairs(design, Task(sample, kind, target, straight)) for target in targets]
    errors = np.array([min(candidate.errors.sum() for candidate in start) for start in starts])
    best, *others = (
        _finished(design, s) for s in compress(starts, errors <= HOPELESS * errors.min())
    )
    for other in others:
        if other.errors.sum() < (1 - LOG_GAIN) * best.errors.sum():
            best = other
    # A flat category had to stay until now, as it might have had a part in a pair.
    categories = categories_of(design, best)
    kept = [
        freedom > FLAT or effect not in categories.values()
        for effect, freedom in zip(best.effects, best.freedoms, strict=True)
    ]
    found = structs.replace(design, target=best.task.target).with_effects(
        compress(best.effects, kept)
    )
    return found, Searched(best.penalties[kept].tolist(), best.task.limits(*seen, best.is_clipped))


def _without_pairs(design: Design, task: Task) -> list[Candidate]:
    """The given effects alone, and with curves."""
    inputs = task.sample.inputs
    plain = Candidate.fit(task, bounded(design, inputs, clipped=False), is_clipped=False)
    if not task.trials or not plain.effects:
        return [plain]
    extra = bends(design, inputs, MOST_TERMS - plain.width, task.straight)
    clipped = Candidate.fit(task, bounded(design, inputs, clipped=True) + extra, is_clipped=True)
    clipped = clipped.keeping(_lively(clipped, design))
    extra = clipped.effects[len(plain.effects) :]
    unclipped = Candidate.fit(task, plain.effects + extra, is_clipped=False, like=clipped)
    return [_tuned(plain), _simplest_good([_tuned(clipped), _tuned(unclipped)])]


def _finished(design: Design, start: list[Candidate]) -> Candidate:
    if len(start) == 1:
        return start[0]
    return _simplest_good([*start, _tuned(_with_pairs(design, start[-1]))])


def _lively(fitted: Candidate, design: Design) -> list[bool]:
    """Which effects were asked for, or have not been flattened by their penalty."""
    given = len(design.effects)
    return [index < given or freedom > FLAT for index, freedom in enumerate(fitted.freedoms)]


def _with_pairs(design: Design, start: Candidate) -> Candidate:
    scout, fitted = Scout(design, start), start
    for _ in range(ROUNDS):
        effects = list(compress(fitted.effects, _lively(fitted, design)))
        pairs = scout.best(fitted, MOST_TERMS - sum(effect.width for effect in effects))
        if not pairs:
            break
        fitted = Candidate.fit(fitted.task, [*effects, *pairs], fitted.is_clipped, like=fitted)
    return fitted.keeping(_lively(fitted, design)).cautious(
        {**start.caution, Pair.family: PAIR_CAUTION}
    )


def _tuned(fitted: Candidate) -> Candidate:
    """Evidence takes the rows as independent. Where they aren't, the folds ask for more caution."""
    if not fitted.task.kind.has_units:
        return fitted
    for family in reversed(dict.fromkeys(effect.family for effect in fitted.effects)):
        for _ in range(7):
            tried = fitted.cautious({**fitted.caution, family: 10 * fitted.caution.get(family, 1)})
            if tried.errors.sum() > 0.99 * fitted.errors.sum():
                break
            fitted = tried
    return fitted


def _simplest_good(candidates: list[Candidate]) -> Candidate:
    """A later one must beat an earlier by a margin, which grows as the folds disagree."""
    best = candidates[0]
    for other in candidates[1:]:
        gains = best.errors - other.errors
        standard_error = gains.std() / np.sqrt(max(len(gains) - 1, 1))
        if gains.mean() > (1 if best.task.kind.has_units else 0.5) * standard_error:
            best = other
    return best
