"""Telling a table in which few columns matter. Given them all, the search would fit their noise."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from fitline.algebra.evidence import Prior
from fitline.algebra.selection import Selection
from fitline.effects.kinds import AnyEffect, columns_by_effect

FEW_SHARE, FEW_AT_MOST = 1 / 8, 12  # effects that count as few: of those given, and in number
JOINT_GAIN = 2  # in log evidence, from which the other effects matter together


def worth_fitting(
    given: list[AnyEffect], offered: list[AnyEffect], gram: np.ndarray, rows: int
) -> list[AnyEffect]:
    """The effects of the few features that stand out, and any others that matter together."""
    effects, few = given + offered, int(min(FEW_SHARE * len(given), FEW_AT_MOST))
    if not few:
        return effects
    columns = {effect: np.array(own) for effect, own in columns_by_effect(effects).items()}
    selection = Selection(gram, rows, [Prior(columns[e], e.roughness()) for e in effects])
    chosen = list(islice(_standing_out(selection, columns), few + 1))
    if len(chosen) > few:
        return effects
    asked_for = [effect for effect in given if not effect.is_plain]
    features = {name for effect in chosen + asked_for for name in effect.features}
    kept = {effect for effect in effects if features.issuperset(effect.features)}
    if _matter_together(selection, [columns[e] for e in given if e not in chosen]):
        kept.update(given)
    if _matter_together(selection, [columns[e] for e in offered if e not in chosen]):
        kept.update(effects)
    return [effect for effect in effects if effect in kept]


def _matter_together(selection: Selection, columns: list[np.ndarray]) -> bool:
    """Whether one prior on all of these gains enough. If so, the selection takes it."""
    joined = np.concatenate([np.zeros(0, int), *columns])
    gain, penalty = selection.gain(joined)
    if gain > JOINT_GAIN:
        selection.add(joined, penalty)
    return gain > JOINT_GAIN


def _standing_out(
    selection: Selection, columns: dict[AnyEffect, np.ndarray]
) -> Iterator[AnyEffect]:
    """All sets of one size are as likely beforehand, so the best of many effects must gain more."""
    waiting = dict(columns)
    for count in range(1, len(columns) + 1):
        gains = {effect: selection.gain(own) for effect, own in waiting.items()}
        best = max(gains, key=gains.__getitem__)
        gain, penalty = gains[best]
        if gain <= np.log(len(waiting) / count):
            return
        selection.add(waiting.pop(best), penalty)
        yield best
