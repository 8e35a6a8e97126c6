"""The size of each effect over the training rows."""

import numpy as np

from fitline.effects.design import Design
from fitline.model.file import Strength

CANCELLING = 0.25  # the spread of some effects' sum, as a share of that of the largest
SMALLEST = 0.125  # the least spread of one of them, as such a share
NUDGE = 1e-9  # on each variance, since under a penalty two effects may be proportional
STRONGEST = 50  # effects, among which such sets are looked for


def strengths(design: Design, weights: np.ndarray, gram: np.ndarray) -> list[Strength]:
    """`gram` is that of [1 X]. Effects that nearly cancel each get the importance of their sum."""
    groups = design.group_columns()
    names, moments = list(groups), gram / gram[0, 0]
    means = np.array([moments[0, own] @ weights[own] for own in groups.values()])
    squares = [weights[own] @ moments[np.ix_(own, own)] @ weights[own] for own in groups.values()]
    variances = np.array(squares) - means**2
    strongest = [at for at in np.argsort(-variances)[:STRONGEST].tolist() if variances[at] > 0]
    weights_of_each = np.zeros((len(strongest), len(weights)))
    for row, at in enumerate(strongest):
        own = groups[names[at]]
        weights_of_each[row, own] = weights[own]
    covariances = weights_of_each @ moments @ weights_of_each.T
    covariances -= np.outer(means[strongest], means[strongest])
    partners: dict[int, list[str]] = {}
    for places in _cancelling(covariances):
        members = sorted(strongest[place] for place in places)
        variances[members] = covariances[np.ix_(places, places)].sum()
        partners |= {one: [names[at] for at in members if at != one] for one in members}
    return [
        Strength(
            name=name,
            importance=float(np.sqrt(max(variances[index], 0))),
            mean=float(means[index]),
            terms=int(np.count_nonzero(weights[groups[name]])),
            cancels=partners.get(index, []),
        )
        for index, name in enumerate(names)
    ]


def _cancelling(covariances: np.ndarray) -> list[list[int]]:
    """Regressed on the other effects, one that they cancel has slopes of about −1 on them."""
    precision = np.linalg.inv(covariances + NUDGE * np.diag(covariances.diagonal()))
    found, is_free = [], np.ones(len(covariances), bool)
    for first, variance in enumerate(covariances.diagonal()):
        is_comparable = covariances.diagonal() > SMALLEST**2 * variance
        slopes = -precision[first] / precision[first, first]  # −1 for the first itself
        members = np.flatnonzero((slopes < -0.5) & is_comparable & is_free)
        of_sum = covariances[np.ix_(members, members)].sum()
        if is_free[first] and of_sum < CANCELLING**2 * variance:
            found.append(members.tolist())
            is_free[members] = False
    return found
