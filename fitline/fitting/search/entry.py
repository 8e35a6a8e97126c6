"""The steps of the search. The evidence proposes, and the split's own folds decide."""

from dataclasses import replace
from itertools import compress

import numpy as np
from msgspec import Struct, structs

from fitline.effects.design import Design
from fitline.effects.features import Number
from fitline.fitting.response import Limits, Response, response_of
from fitline.fitting.rows import Observations
from fitline.fitting.search.candidate import FLAT, Candidate, Task
from fitline.fitting.search.mains import bounded, offered_mains
from fitline.fitting.search.pairs import PairScreen, categories_of
from fitline.split.kinds import Kind

MOST_TERMS = 1_500
MOST_PLAIN_TERMS = 1_000  # leaves room for the search
ROUNDS = 5  # of pairs
HOPELESS = 1.2  # a response's squared error without pairs, as a multiple of the best one's
RESPONSE_GAIN = 0.01  # the share of the squared error for which a harder reading is worth it
MARGIN = 0.5  # the standard errors by which a candidate must beat a simpler one
CAUTION_FACTOR, CAUTION_STEPS = 10, 7  # so many raises of a penalty flatten any effect
CAUTION_GAIN = 0.01  # the share of the squared error that a raise must save


class Searched(Struct, frozen=True):
    """What the search has settled, beside the design."""

    penalties: list[float]  # of each effect's roughness
    limits: Limits | None


def search(
    design: Design, sample: Observations, kind: Kind, targets: list[Number], seen: Limits
) -> tuple[Design, Searched]:
    """`targets` are the forms of the target to try, simplest first. `seen` is its range."""
    responses = [response_of(target).limited(*seen) for target in targets]
    shortlists = [_without_pairs(design, response, sample, kind) for response in responses]
    least = np.array([min(c.held_out_sse.sum() for c in shortlist) for shortlist in shortlists])
    best, *others = map(_finished, compress(shortlists, least <= HOPELESS * least.min()))
    for other in others:
        if other.held_out_sse.sum() < (1 - RESPONSE_GAIN) * best.held_out_sse.sum():
            best = other
    # A flat category had to stay until now, as it might have had a part in a pair.
    effects, categories = best.design.effects, categories_of(best).values()
    kept = (best.freedoms > FLAT) | np.array([effect not in categories for effect in effects], bool)
    searched = Searched(best.cautious_penalties[kept].tolist(), best.task.response.limits)
    return best.design.with_effects(compress(effects, kept)), searched


def _without_pairs(
    design: Design, response: Response, sample: Observations, kind: Kind
) -> list[Candidate]:
    """The given effects alone, and with further main effects."""
    design = structs.replace(design, target=response.target)
    given = Task(sample, kind, response, bounded(design, sample.inputs, clips_tails=False)).fit([])
    if not kind.trials(sample.fold_rows) or not design.effects:
        return [given]
    return [_cautious(given), _simplest_good([*map(_cautious, _with_mains(given.task))])]


def _with_mains(task: Task) -> list[Candidate]:
    """One candidate whose lines are clipped at their tails, and one whose lines go on."""
    design, inputs = task.design, task.sample.inputs
    offered = offered_mains(design, inputs, task.kind, _room(design.width))
    clipped = replace(task, design=bounded(design, inputs, clips_tails=True)).fit(offered).pruned()
    return [clipped, task.fit(clipped.design.effects[len(design.effects) :], like=clipped)]


def _finished(shortlist: list[Candidate]) -> Candidate:
    if len(shortlist) == 1:  # there are no effects to pair, or no folds to judge by
        return shortlist[0]
    return _simplest_good([*shortlist, _cautious(_with_pairs(shortlist[-1]))])


def _with_pairs(start: Candidate) -> Candidate:
    screen, candidate, task = PairScreen(start), start, start.task
    for _ in range(ROUNDS):
        added = candidate.useful_additions
        pairs = screen.best(candidate, _room(task.design.width + sum(e.width for e in added)))
        if not pairs:
            break
        candidate = task.fit([*added, *pairs], like=candidate)
    return replace(candidate.pruned(), caution=start.caution)


def _room(width: int) -> int:
    """How many terms a design matrix of this width may gain."""
    return MOST_TERMS - (width - 1)


def _cautious(candidate: Candidate) -> Candidate:
    """The evidence takes rows as independent. Where they aren't, the folds raise the penalties."""
    if not candidate.task.kind.has_units:
        return candidate
    for family in reversed(dict.fromkeys(effect.family for effect in candidate.design.effects)):
        for _ in range(CAUTION_STEPS):
            tried = candidate.more_cautious(family, CAUTION_FACTOR)
            if tried.held_out_sse.sum() > (1 - CAUTION_GAIN) * candidate.held_out_sse.sum():
                break
            candidate = tried
    return candidate


def _simplest_good(candidates: list[Candidate]) -> Candidate:
    """As in the one-standard-error rule, a later one must gain more than luck would give it."""
    best = candidates[0]
    for other in candidates[1:]:
        gains = best.held_out_sse - other.held_out_sse
        standard_error = gains.std() / np.sqrt(max(len(gains) - 1, 1))
        if gains.mean() > MARGIN * standard_error:
            best = other
    return best
