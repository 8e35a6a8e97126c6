"""Dividing the rows into five training folds and a test set."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from msgspec import structs

from fitline.errors import FitlineError
from fitline.fitting.response import families_with, family_of
from fitline.names import counted
from fitline.split.cuts import Scan, around
from fitline.split.dataset import Dataset, Split
from fitline.split.forecast import check_forecast, describe_forecast, with_horizon
from fitline.split.kinds import KINDS
from fitline.split.params import SplitParams
from fitline.split.target import choose_target
from fitline.table.store import Table
from fitline.table.summary import Column, Summary


def split(table: Table, params: SplitParams) -> Dataset:
    return _cut(table, _uncut(table, params), params)


def earlier_splits(table: Table, params: SplitParams, rows: int) -> Iterator[Dataset]:
    """The splits that the table may have had when only so many of its rows had a target.

    Those were the first in the file or, if a column orders them, perhaps the earliest: a file
    that is sorted by store gets each new week in many places.
    """
    uncut = _uncut(table, params)
    ends = np.minimum(np.cumsum(uncut.counts), rows)
    possible = [structs.replace(uncut, counts=np.diff(ends, prepend=0).tolist())]
    if uncut.kind.is_ordered and uncut.kind.by and rows < uncut.rows:
        [(end, _)] = around(_scan_of_keys(table, uncut), [rows])
        if end.below == rows:
            possible.append(_recounted(table, structs.replace(uncut, end=end.key)))
    for earlier in possible:
        try:
            yield _cut(table, earlier, params)
        except FitlineError:  # then these were not the rows
            continue


def _uncut(table: Table, params: SplitParams) -> Split:
    summary, family = table.summary, _family(params)
    target, labels = choose_target(table, structs.replace(params, family=family))
    by = None if params.split_by is None else summary.column(params.split_by, "split_by")
    kind = KINDS[params.split](params.seed, by)
    kind.check()
    check_forecast(params, kind, target)
    weight = _numbers_beside(summary, params.weight, "weight", target)
    uncut = Split(
        target=target,
        weight=weight,
        kind=kind,
        counts=[part.rows for part in summary.parts],
        family=families_with("positive")[0] if labels and family == "auto" else family,
        labels=labels,
        exposure=_numbers_beside(summary, params.exposure, "exposure", target),
    )
    return _recounted(table, uncut) if target.gaps or weight else uncut


def _recounted(table: Table, uncut: Split) -> Split:
    whole = structs.replace(uncut, counts=[part.rows for part in table.summary.parts])
    counts = Dataset(table, whole).map(lambda rows: rows.part.rows, "counting")
    return structs.replace(uncut, counts=list(counts))


def _scan_of_keys(table: Table, uncut: Split) -> Scan:
    def scan(function: Callable[[np.ndarray], Any]) -> Iterator[Any]:
        return Dataset(table, uncut).map(lambda rows: function(rows.keys), "splitting")

    return scan


def _cut(table: Table, uncut: Split, params: SplitParams) -> Dataset:
    wanted = _train_rows(uncut, params.train_fraction)
    kind, train_rows = uncut.kind.cut(_scan_of_keys(table, uncut), uncut.rows, wanted)
    dataset = Dataset(table, structs.replace(uncut, kind=kind, train_rows=train_rows))
    return with_horizon(dataset, params.horizon, params.series) if params.horizon else dataset


def _family(params: SplitParams) -> str:
    """`positive` and `exposure` each belong to some families, and settle `auto`."""
    family = params.family
    for param in ("positive", "exposure"):
        owners = families_with(param)
        if getattr(params, param) is None or family in owners:
            continue
        if family != "auto":
            raise FitlineError(
                f"`{param}` needs `family: {owners[0]}`, but the family is {family}. "
                f"Change that, or set `{param}: null`."
            )
        family = owners[0]
    return family_of(family) if params.horizon else family


def _numbers_beside(table: Summary, name: str | None, param: str, target: Column) -> Column | None:
    if name is None:
        return None
    column = table.column(name, param)
    column.check()
    if column.name == target.name or not column.is_quantity:
        what = "is the target" if column.name == target.name else "holds no numbers"
        raise FitlineError(f'{param}: "{column.name}" {what}.')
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
    labels = split.labels
    meaning = f" = {labels.positive} (against {labels.negative})" if labels else ""
    lines = [
        f"Target: {split.target.name}{meaning}{weighted}. Split {split.kind.describe()}: "
        f"{counted(split.train_rows, 'row')} to train, {split.test_rows:,} to test."
    ]
    if split.family in families_with("positive"):
        lines.append("To predict the other label, name it in `positive`.")
    if without := dataset.table.summary.rows - split.rows:
        lines.append(set_aside(without, is_weighted=bool(split.weight)))
    return lines + describe_forecast(split)


def set_aside(rows: int, is_weighted: bool) -> str:
    why = "no target or a weight of 0" if is_weighted else "no target"
    return f"Set aside {counted(rows, 'row')} with {why}."
