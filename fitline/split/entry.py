"""Dividing the rows into five training folds and a test set."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from msgspec import structs

from fitline.errors import FitlineError
from fitline.names import counted, listed
from fitline.split.dataset import Dataset, Split
from fitline.split.kinds import KINDS
from fitline.split.params import SplitParams
from fitline.table.store import Table
from fitline.table.summary import Column, Summary

_HOLDS = {"flag": "yes/no", "text": "text", "time": "times of day"}


def split(table: Table, params: SplitParams, first: int | None = None) -> Dataset:
    """With `first`, it splits as if the table ended after so many rows with a target."""
    summary = table.summary
    target = _choose_target(summary, params.target)
    by = None if params.split_by is None else summary.column(params.split_by, "split_by")
    kind = KINDS[params.split](params.seed, by)
    kind.check()
    weight = _choose_weight(summary, params.weight, target)
    uncut = Split(target, weight, kind, [part.rows for part in summary.parts])
    if target.gaps or weight:
        counts = Dataset(table, uncut).map(lambda rows: rows.part.rows, "counting")
        uncut = structs.replace(uncut, counts=list(counts))
    if first is not None:
        ends = np.minimum(np.cumsum(uncut.counts), first)
        uncut = structs.replace(uncut, counts=np.diff(ends, prepend=0).tolist())

    def scan(function: Callable[[np.ndarray], Any]) -> Iterator[Any]:
        return Dataset(table, uncut).map(lambda rows: function(rows.keys), "splitting")

    kind, train_rows = kind.cut(scan, uncut.rows, _train_rows(uncut, params.train_fraction))
    return Dataset(table, structs.replace(uncut, kind=kind, train_rows=train_rows))


def _choose_target(table: Summary, name: str | None) -> Column:
    """The last column must hold numbers. One that the user names may also hold yes/no or dates."""
    column = table.columns[-1] if name is None else table.column(name, "target")
    column.check()
    spelling = column.meaning.spelling
    if not column.is_quantity and (name is None or spelling in ("text", "time")):
        holds = "no values" if column.empty else _HOLDS.get(spelling, "dates")
        numeric = [other.name for other in table.columns if other.is_quantity]
        advice = f"Set `target` to a column of numbers: {listed(numeric)}."
        if not numeric:
            advice = "No column holds numbers. Check the file, or set `read.separator`."
        which = "The target" if name else "The last column"
        raise FitlineError(f'{which}, "{column.name}", holds {holds}. {advice}')
    if name is None and (column.is_row_number or (column.unnamed and column.gaps)):
        what = "numbers the rows" if column.is_row_number else "has no name"
        raise FitlineError(
            f'The last column, "{column.name}", {what}. Set `target` to the column to predict.'
        )
    return column


def _choose_weight(table: Summary, name: str | None, target: Column) -> Column | None:
    if name is None:
        return None
    column = table.column(name, "weight")
    column.check()
    if column == target or not column.is_quantity:
        what = "is the target" if column == target else "holds no numbers"
        raise FitlineError(f'weight: "{column.name}" {what}.')
    return column


def _train_rows(uncut: Split, fraction: float) -> int:
    if not uncut.rows:
        weighted = " with a weight above 0" if uncut.weight else ""
        raise FitlineError(f'The target, "{uncut.target.name}", has no values{weighted}.')
    rows = int(uncut.rows * Fraction(str(fraction)))  # 100 × 0.29 is 29, not 28.99…
    if not rows:
        all_rows = counted(uncut.rows, "row")
        raise FitlineError(f"train_fraction: {fraction} of {all_rows} leaves none to train on.")
    return rows


def describe(dataset: Dataset) -> list[str]:
    split = dataset.split
    weighted = f", weighted by {split.weight.name}" if split.weight else ""
    lines = [
        f"Target: {split.target.name}{weighted}. Split {split.kind.describe()}: "
        f"{counted(split.train_rows, 'row')} to train, {split.test_rows:,} to test."
    ]
    if without := dataset.table.summary.rows - split.rows:
        lines.append(set_aside(without, is_weighted=bool(split.weight)))
    return lines


def set_aside(rows: int, is_weighted: bool) -> str:
    why = "no target or a weight of 0" if is_weighted else "no target"
    return f"Set aside {counted(rows, 'row')} with {why}."
