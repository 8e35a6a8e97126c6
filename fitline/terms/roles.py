"""Whether each column is a number, a category or left out."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from fitline.base.errors import FitlineError
from fitline.base.names import key
from fitline.base.params import NormaliseParams
from fitline.cells.values import level_keys, levels
from fitline.records.split import TEST
from fitline.records.table import NUMBER_READINGS, Column
from fitline.rows.dataset import Dataset

IDENTIFIER_SAMPLE = 100_000
_LIKE_ID = re.compile(
    r"(.*[ _.-])?(id|no|nr|index|idx)\.?|(row|record|obs|case|serial|line)[ _]?(id|no|num|number)?"
    r"|num|number|unnamed: \d+|#|n°|№|序号|编号"
)


@dataclass(frozen=True)
class Roles:
    features: list[Column]
    categories: set[str]
    logged: set[str]
    left_out: dict[str, str]

    @property
    def numbers(self) -> list[Column]:
        return [column for column in self.features if column.name not in self.categories]


def assign_roles(dataset: Dataset, params: NormaliseParams) -> Roles:
    table, rule = dataset.table, dataset.rule
    dropped, categorical, logged = (
        {table.column(name, param).name for name in getattr(params, param)}
        for param in ("drop", "categorical", "log")
    )
    for param, chosen in (("drop", dropped), ("categorical", categorical)):
        if rule.target.name in chosen:
            raise FitlineError(
                f'{param}: "{rule.target.name}" is the target. Take it off the list, '
                "or set another `target`."
            )
    left_out = {}
    for column in table.columns:
        if column.name in dropped:
            left_out[column.name] = "named in drop"
        elif column == rule.target:
            continue
        elif rule.method == "group" and column == rule.by:
            left_out[column.name] = "groups the split"
        elif column.empty:
            left_out[column.name] = "empty"
        elif column.name not in categorical and _is_row_number(column):
            left_out[column.name] = "identifier"
    candidates = [c for c in table.columns if c.name not in left_out and c != rule.target]
    texts = [c for c in candidates if c.reading == "text" and c.name not in categorical]
    left_out |= dict.fromkeys(_mostly_unique(dataset, texts), "identifier")
    features = [column for column in candidates if column.name not in left_out]
    categories = {c.name for c in features if c.name in categorical or not c.is_numeric}
    for column in [*features, rule.target]:
        if column.name not in categorical:
            column.check()
        if column.name in logged and (
            column.name in categories or column.reading not in NUMBER_READINGS
        ):
            raise FitlineError(
                f'log: "{column.name}" is not used as a number, so it has no logarithm.'
            )
    return Roles(features, categories, logged, left_out)


def _is_row_number(column: Column) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name)  # CustomerId
    return column.counts_rows and (column.unnamed or bool(_LIKE_ID.fullmatch(key(words))))


def _mostly_unique(dataset: Dataset, columns: list[Column]) -> list[str]:
    """Judged by the first training rows, so that memory is bounded."""
    heads: dict[str, list[pl.Series]] = {column.name: [] for column in columns}
    room = IDENTIFIER_SAMPLE if columns else 0
    for rows in dataset.parts(list(heads)):
        if room <= 0:
            break
        training = np.flatnonzero(rows.labels != TEST)[:room]
        for name, head in heads.items():
            head.append(levels(rows.batch.cells(name)[training], "text", rows.rule.missing))
        room -= len(training)
    unique = []
    for name, head in heads.items():
        keys = level_keys(pl.concat(head), "text")
        counts = keys.filter(keys != "").unique_counts().to_numpy()
        if 2 * np.count_nonzero(counts == 1) > counts.sum():
            unique.append(name)
    return unique
