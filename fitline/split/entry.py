"""Dividing the rows into five training folds and a test set."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from msgspec import structs

from fitline.errors import FitlineError
from fitline.names import counted
from fitline.split.dataset import Dataset, Rows
from fitline.split.kinds import KINDS
from fitline.split.params import SplitParams
from fitline.split.record import Split
from fitline.split.target import choose_target, choose_weight
from fitline.table.store import Table


def split(table: Table, params: SplitParams, first: int | None = None) -> Dataset:
    """With `first`, as if the table ended after so many rows with a target."""
    summary = table.summary
    target = choose_target(summary, params.target)
    by = None if params.split_by is None else summary.column(params.split_by, "split_by")
    kind = KINDS[params.split](params.seed, by)
    kind.check()
    weight = choose_weight(summary, params.weight, target)
    uncut = Split(target, weight, kind, [part.rows for part in summary.parts])
    if target.gaps or weight:
        uncut = structs.replace(uncut, counts=list(Dataset(table, uncut).map(_count, "counting")))
    if first is not None:
        ends = np.minimum(np.cumsum(uncut.counts), first)
        uncut = structs.replace(uncut, counts=np.diff(ends, prepend=0).tolist())

    def scan(function: Callable[[np.ndarray], Any]) -> Iterator[Any]:
        return Dataset(table, uncut).map(partial(_of_keys, function), "splitting")

    kind, train_rows = kind.cut(scan, uncut.rows, _train_rows(uncut, params.train_fraction))
    return Dataset(table, structs.replace(uncut, kind=kind, train_rows=train_rows))


def _train_rows(uncut: Split, fraction: float) -> int:
    if not uncut.rows:
        weighted = " with a weight above 0" if uncut.weight else ""
        raise FitlineError(f'The target, "{uncut.target.name}", has no values{weighted}.')
    rows = int(uncut.rows * Fraction(str(fraction)))  # 100 × 0.29 is 29, not 28.99…
    if not rows:
        raise FitlineError(
            f"train_fraction: {fraction} of {counted(uncut.rows, 'row')} leaves none to train on."
        )
    return rows


def _count(rows: Rows) -> int:
    return rows.part.rows


def _of_keys(function: Callable[[np.ndarray], Any], rows: Rows) -> Any:
    return function(rows.keys)


def describe(dataset: Dataset) -> list[str]:
    split = dataset.split
    weighted = f", weighted by {split.weight.name}" if split.weight else ""
    lines = [
        f"Target: {split.target.name}{weighted}. Split {split.kind.describe()}: "
        f"{counted(split.train_rows, 'row')} to train, {split.test_rows:,} to test."
    ]
    if without := dataset.table.summary.rows - split.rows:
        why = "no target or a weight of 0" if split.weight else "no target"
        lines.append(f"Set aside {counted(without, 'row')} with {why}.")
    return lines
