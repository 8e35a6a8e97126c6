"""Dividing the rows into five training folds and a test set."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from msgspec import structs

from fitline.errors import FitlineError
from fitline.names import counted
from fitline.params import SplitParams
from fitline.split.cuts import between_groups, keys_at
from fitline.split.dataset import Dataset, Rows
from fitline.split.rule import FOLDS, Rule, Split
from fitline.split.target import choose_target
from fitline.table.summary import Column, Table


def split_rows(table: Table, params: SplitParams) -> Split:
    target = choose_target(table, params.target)
    rule = Rule(target, table.missing, params.split, params.seed, split_column(table, params))
    dataset = Dataset(table, rule, [part.rows for part in table.parts], Path.cwd())
    if target.gaps:
        dataset = replace(dataset, counts=list(dataset.map(_with_target, "counting", columns=[])))
    rows = sum(dataset.counts)
    if not rows:
        raise FitlineError(f'The target, "{target.name}", has no values.')
    train_rows = int(rows * Fraction(str(params.train_fraction)))  # 100 × 0.29 is 29, not 28.99…
    if not train_rows:
        raise FitlineError(
            "train_fraction: "
            f"{params.train_fraction} of {counted(rows, 'row')} leaves none to train on."
        )
    if params.split == "group":
        cuts, train_rows = between_groups(dataset, train_rows)
    else:
        ranks = [train_rows * fold // FOLDS for fold in range(1, FOLDS + 1)]
        cuts = keys_at(dataset, [rank for rank in ranks if rank < rows])
    return Split(structs.replace(rule, cuts=cuts), list(dataset.counts), train_rows)


def split_column(table: Table, params: SplitParams) -> Column | None:
    if params.split == "group" and params.split_by is None:
        raise FitlineError(
            "`split: group` needs `split_by`: the column that names each row's group."
        )
    if params.split_by is None:
        return None
    if params.split == "random":
        raise FitlineError(
            "`split_by` needs `split: group` or `split: ordered`. Set one, or `split_by: null`."
        )
    column = table.column(params.split_by, "split_by")
    if params.split == "ordered":
        if not column.is_numeric:
            raise FitlineError(
                f'split_by: "{column.name}" holds neither numbers nor dates, so it gives no order.'
            )
        column.check()
    return column


def _with_target(rows: Rows) -> int:
    return len(rows.target)


def describe(split: Split, table: Table) -> list[str]:
    rule = split.rule
    how = {
        "random": f"at random (seed {rule.seed})",
        "group": f"by groups of {rule.by and rule.by.name} (seed {rule.seed})",
        "ordered": f"in order of {rule.by.name if rule.by else 'the file'}",
    }[rule.method]
    lines = [
        f"Target: {rule.target.name}. Split {how}: {counted(split.train_rows, 'row')} to train, "
        f"{split.test_rows:,} to test."
    ]
    if without := table.rows - sum(split.counts):
        lines.append(f"Set aside {counted(without, 'row')} with no target.")
    return lines
