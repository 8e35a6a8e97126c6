"""Finding where to cut the sorted keys, without sorting or even holding them."""

from functools import partial

import numpy as np

from fitline.errors import FitlineError
from fitline.split.dataset import Dataset, Rows
from fitline.split.keys import GROUP_BITS
from fitline.split.rule import FOLDS, Key

_DIGIT_BITS = 16
_DIGITS = 128 // _DIGIT_BITS
Counts = tuple[np.ndarray, np.ndarray]  # distinct values, and how often each occurs


def keys_at(dataset: Dataset, ranks: list[int]) -> list[Key]:
    """For each rank, a key with exactly that many rows below it.

    Radix selection: each pass counts the next digit among the keys that share the digits so far.
    """
    if dataset.rule.method == "ordered" and dataset.rule.by is None:
        return [(0, rank) for rank in ranks]
    prefixes, remaining = [0] * len(ranks), list(ranks)
    depth = 0
    while any(remaining):
        totals = {prefix: np.zeros(1 << _DIGIT_BITS, np.int64) for prefix in prefixes}
        for found in dataset.map(partial(_next_digits, list(totals), depth), "splitting"):
            for total, (digits, counts) in zip(totals.values(), found, strict=True):
                total[digits] += counts
        for index, prefix in enumerate(prefixes):
            below = np.concatenate([[0], totals[prefix].cumsum()])
            digit = int(np.searchsorted(below, remaining[index], "right")) - 1
            remaining[index] -= int(below[digit])
            prefixes[index] = prefix << _DIGIT_BITS | digit
        depth += 1
    return [divmod(prefix << _DIGIT_BITS * (_DIGITS - depth), 1 << 64) for prefix in prefixes]


def _next_digits(prefixes: list[int], depth: int, rows: Rows) -> list[Counts]:
    in_second_word, known = divmod(_DIGIT_BITS * depth, 64)
    found = []
    for prefix in prefixes:
        words = rows.positions[rows.keys == prefix >> known] if in_second_word else rows.keys
        if known:
            words = words[words >> 64 - known == prefix % (1 << known)]
        digits = (words >> 64 - known - _DIGIT_BITS).astype(np.uint16)
        found.append(np.unique(digits, return_counts=True))
    return found


def between_groups(dataset: Dataset, train_rows: int) -> tuple[list[Key], int]:
    """Cuts as near to the wanted sizes as whole groups allow, and the training rows they give."""
    sizes = np.zeros(1 << GROUP_BITS, np.int64)
    for keys, counts in dataset.map(_group_sizes, "splitting"):
        sizes[keys] += counts
    groups = sizes.nonzero()[0]
    below = np.concatenate([[0], sizes[groups].cumsum()])

    def nearest(rows: float, least: int, most: int) -> int:
        return min(max(int(np.abs(below - rows).argmin()), least), most)

    trained = len(groups)
    if train_rows < below[-1]:
        if len(groups) < 2:
            raise FitlineError("split_by: all rows are in one group, so none can be held out.")
        trained = nearest(train_rows, 1, len(groups) - 1)
    ends = [0]
    for fold in range(1, FOLDS):  # no fold is empty while there are groups enough
        room = max(trained - FOLDS + fold, min(fold, trained))
        ends.append(nearest(below[trained] * fold / FOLDS, ends[-1] + 1, room))
    cuts = [(int(groups[end]), 0) for end in [*ends[1:], trained] if end < len(groups)]
    return cuts, int(below[trained])


def _group_sizes(rows: Rows) -> Counts:
    return np.unique(rows.keys, return_counts=True)
