"""Finding where to cut the sorted keys, without sorting or even holding them."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fitline.errors import FitlineError
from fitline.split.keys import FOLDS, GROUP_BITS

Scan = Callable[[Callable[[np.ndarray], Any]], Iterator[Any]]  # maps over each part's keys
Counts = tuple[np.ndarray, np.ndarray]  # distinct values, and how often each occurs
_DIGIT_BITS = 16


class Cut(NamedTuple):
    key: int
    below: int  # rows with a lower key


def around(scan: Scan, ranks: list[int]) -> list[tuple[Cut, Cut]]:
    """For each rank, the cuts just below and above it. They differ only where keys are equal.

    Radix selection: each pass counts the next digit among the keys that share the digits so far.
    """
    prefixes, below, tied = [0] * len(ranks), [0] * len(ranks), [0] * len(ranks)
    known = 0
    while below != ranks and known < 64:
        totals = {prefix: np.zeros(1 << _DIGIT_BITS, np.int64) for prefix in prefixes}
        for found in scan(partial(_next_digits, list(totals), known)):
            for total, (digits, counts) in zip(totals.values(), found, strict=True):
                total[digits] += counts
        for index, prefix in enumerate(prefixes):
            before = below[index] + np.append(0, totals[prefix].cumsum())
            digit = int(np.searchsorted(before, ranks[index], "right")) - 1
            below[index], tied[index] = int(before[digit]), int(totals[prefix][digit])
            prefixes[index] = prefix << _DIGIT_BITS | digit
        known += _DIGIT_BITS
    cuts = [Cut(prefix << 64 - known, rows) for prefix, rows in zip(prefixes, below, strict=True)]
    return [
        (cut, cut if cut.below == rank else Cut(cut.key + 1, cut.below + ties))
        for cut, rank, ties in zip(cuts, ranks, tied, strict=True)
    ]


def _next_digits(prefixes: list[int], known: int, keys: np.ndarray) -> list[Counts]:
    heads = keys >> 64 - known
    sharing = (keys[heads == prefix] if known else keys for prefix in prefixes)
    shift = 64 - known - _DIGIT_BITS
    tallies = (np.bincount((some >> shift).astype(np.uint16)) for some in sharing)
    return [(digits := np.flatnonzero(tally > 0), tally[digits]) for tally in tallies]


def between_groups(scan: Scan, train_rows: int) -> tuple[list[int], int]:
    """Cuts as near to the wanted sizes as whole groups allow, and the training rows they give."""
    sizes = np.zeros(1 << GROUP_BITS, np.int64)
    for keys, counts in scan(partial(np.unique, return_counts=True)):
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
    cuts = [int(groups[end]) for end in [*ends[1:], trained] if end < len(groups)]
    return cuts, int(below[trained])
