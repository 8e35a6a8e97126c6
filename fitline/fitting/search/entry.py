"""The steps of the search. The evidence proposes, and the split's own folds decide."""

from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np
from msgspec import Struct

from fitline.algebra.squares import total
from fitline.effects.design import Design
from fitline.effects.features import Calendar, Target
from fitline.effects.kinds import Ends, Levels
from fitline.fitting.response import Limits, Response, response_of
from fitline.fitting.rows import Observations
from fitline.fitting.search.candidate import FLAT, Candidate, Task, fitted, narrowed
from fitline.fitting.search.mains import bounded, heavy_tails, offered_mains, trend_curves
from fitline.fitting.search.optimism import Optimism, optimism
from fitline.fitting.search.pairs import PairScreen, categories_of
from fitline.fitting.search.scoring import held_out_sse, score
from fitline.fitting.search.sparsity import worth_fitting
from fitline.params import LARGEST
from fitline.split.keys import FOLDS
from fitline.split.kinds import Kind

MOST_TERMS = 1_500
MOST_PLAIN_TERMS = 1_000  # leaves room for the search
ROUNDS = 5  # of pairs
HOPELESS = 1.2  # a response's squared error without pairs, as a multiple of the best one's
RESPONSE_GAIN = 0.01  # the share of the score for which a harder reading is worth it
BENT_TREND = 0.7  # the most of a straight trend's squared error that a bent one may leave
REACH = 5.0  # training ranges past a number's own, beyond which a value is wild
MARGIN = 0.5  # the standard errors by which a candidate must beat a simpler one
CAUTION_FACTOR, CAUTION_STEPS = 10, 7  # so many raises of a penalty flatten any effect
CAUTION_GAIN = 0.01  # the share of the deviance that a raise must save
FLATTENING = 1e9  # a factor on a penalty that leaves nothing of its effect
CALENDAR_CAUTIONS = 10, 100, FLATTENING  # the factors that a forecast tries on a calendar part's
CALENDAR_GAIN = 0.005  # the share of the held-out error that a lower one must save


class Searched(Struct, frozen=True):
    """What the search has settled, beside the design."""

    penalties: list[float]  # of each effect's roughness
    limits: Limits | None
    reaches: dict[str, float]  # as in model.json
    optimism: Optimism


def search(
    design: Design,
    sample: Observations,
    kind: Kind,
    targets: list[Target],
    seen: Limits | None,
    trends: list[str],
    training_rows: int,
) -> tuple[Design, Searched]:
    """`targets` are the forms of the target to try, simplest first. `seen` is its range."""

    def best_of(responses: list[Response], rows: Observations, folds: int) -> Candidate:
        tails = heavy_tails([n for n in design.numbers if n.name not in trends], rows.inputs)
        task = Task(rows, kind, responses[0], design, folds, tails)
        return _best([task.with_response(response) for response in responses])

    responses = [response_of(t).limited(*seen) if seen else response_of(t) for t in targets]
    best = best_of(responses, sample, FOLDS)
    # A flat category had to stay until now, as it might have had a part in a pair.
    effects, categories = best.design.effects, categories_of(best.design).values()
    kept = (best.freedoms > FLAT) | np.array([effect not in categories for effect in effects], bool)
    kept &= np.array([best.caution.get(effect) != FLATTENING for effect in effects], bool)
    chosen = best.design.with_effects(compress(effects, kept))
    # No limit caps time. In a heavy tail a new extreme is often a mistake, as is any wild value.
    light = [number.name for number in chosen.numbers if number.name not in best.task.tails]
    searched = Searched(
        penalties=best.cautious_penalties[kept].tolist(),
        limits=best.task.response.limits,
        reaches={name: LARGEST if name in trends else REACH for name in light},
        optimism=optimism(best, partial(best_of, [best.task.response]), training_rows),
    )
    return chosen, searched


def _best(tasks: list[Task]) -> Candidate:
    """The best candidate for any of these tasks, which differ in their response.

    In all but the first, effects multiply. Pairs take long, so only the best of those gets any.
    """
    shortlists = [_without_pairs(task) for task in tasks]
    leaders = [min(shortlist, key=lambda own: own.held_out.sum()) for shortlist in shortlists]
    places = [0]
    if multiplying := leaders[1:]:
        places.append(1 + _winner(multiplying))
    sse = np.array([held_out_sse(leaders[place]) for place in places])
    categories = categories_of(bounded(tasks[0].design, {}))
    hopeful = compress(places, sse <= HOPELESS * sse.min())
    finalists = [_finished(shortlists[place], categories) for place in hopeful]
    return finalists[_winner(finalists)]


def _winner(candidates: list[Candidate]) -> int:
    """The place of the best. A later response is harder to read, so it must gain enough."""
    best = 0
    for place, other in enumerate(candidates[1:], 1):
        if score(other) < (1 - RESPONSE_GAIN) * score(candidates[best]):
            best = place
    return best


def _without_pairs(task: Task) -> list[Candidate]:
    """The given effects alone, and with further main effects."""
    if not task.kind.trials(task.fold_rows) or not task.design.effects:
        return [_clipped(task, {}).fit([])]
    with_mains = _with_mains(task)
    given = _clipped(with_mains[0].task, {}).fit([])
    given, *with_mains = (_cautious(_with_proven_calendar(own)) for own in [given, *with_mains])
    return [given, _with_bent_trend(_simplest_good(with_mains))]


def _clipped(task: Task, ends: Ends) -> Task:
    return replace(task, design=bounded(task.design, ends))


def _with_mains(task: Task) -> list[Candidate]:
    """A candidate whose lines go on, and one whose lines are clipped at any heavy tails."""
    design, inputs, tails = task.design, task.sample.inputs, task.tails
    task = _clipped(task, tails)
    offered = offered_mains(design, inputs, task.kind, tails, _room(task.design.width))
    whole, folds = task.condensed(offered)
    kept = worth_fitting(task.design.effects, offered, total(folds).gram, inputs.rows)
    task = task.keeping(kept)
    clipped = fitted(task, *narrowed(whole, folds, kept)).settled().pruned()
    if not tails:
        return [clipped]
    return [_clipped(task, {}).fit(clipped.useful_additions, like=clipped), clipped]


def _with_bent_trend(straight: Candidate) -> Candidate:
    """A trend's last bend goes on for ever, so it must do far better on every later fold."""
    task = straight.task
    bends = trend_curves(straight.design, task.sample.inputs, task.kind)
    if not bends or len(straight.held_out) < 2:
        return straight
    bent = _cautious(task.fit(straight.useful_additions + bends, like=straight))
    is_better = bent.held_out < BENT_TREND * straight.held_out
    return bent if is_better[1:].all() else straight  # the first fold can't show a bend


def _finished(shortlist: list[Candidate], categories: dict[str, Levels]) -> Candidate:
    if len(shortlist) == 1:  # there are no effects to pair, or no folds to judge by
        return shortlist[0]
    return _simplest_good([*shortlist, _cautious(_with_pairs(shortlist[-1], categories))])


def _with_pairs(start: Candidate, categories: dict[str, Levels]) -> Candidate:
    screen, candidate, task = PairScreen(start, categories), start, start.task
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


def _with_proven_calendar(candidate: Candidate) -> Candidate:
    """A forecast's errors overlap, so the evidence would take chance for a month's effect.

    Each part of a date gets the highest penalty that the folds don't speak against.
    """
    design = candidate.design
    if not design.target.is_relative:
        return candidate
    parts = {feature.name for feature in design.features if isinstance(feature, Calendar)}
    mains = [effect for name, effect in categories_of(design).items() if name in parts]
    for effect in sorted(mains, key=lambda own: -own.width):
        tried = [
            candidate,
            *(candidate.more_cautious(effect, factor) for factor in CALENDAR_CAUTIONS),
        ]
        least = min(own.held_out.sum() for own in tried)
        candidate = [own for own in tried if own.held_out.sum() <= (1 + CALENDAR_GAIN) * least][-1]
    return candidate


def _cautious(candidate: Candidate) -> Candidate:
    """The evidence takes rows as independent. Where they aren't, the folds raise the penalties."""
    if not candidate.task.kind.has_units:
        return candidate
    for family in reversed(dict.fromkeys(effect.family for effect in candidate.design.effects)):
        for _ in range(CAUTION_STEPS):
            tried = candidate.more_cautious(family, CAUTION_FACTOR)
            if tried.held_out.sum() > (1 - CAUTION_GAIN) * candidate.held_out.sum():
                break
            candidate = tried
    return candidate


def _simplest_good(candidates: list[Candidate]) -> Candidate:
    """As in the one-standard-error rule, a later one must gain more than luck would give it."""
    best = candidates[0]
    for other in candidates[1:]:
        gains = best.held_out - other.held_out
        standard_error = gains.std() / np.sqrt(max(len(gains) - 1, 1))
        if gains.mean() > MARGIN * standard_error:
            best = other
    return best
