"""Whether each column is a number, a category or left out."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from msgspec import structs

from fitline.effects.design import DROPPED
from fitline.errors import FitlineError
from fitline.params import NormaliseParams
from fitline.split.dataset import Dataset
from fitline.split.rule import TEST
from fitline.table.cells.values import level_keys, levels
from fitline.table.summary import NUMBER_READINGS, Column

IDENTIFIER_SAMPLE = 100_000
_QUANTITY = r"^[-+]?[0-9][0-9.,]* ?[a-z°µ/²³]{1,5}$"


@dataclass(frozen=True)
class Roles:
    features: list[Column]
    categories: set[str]
    logged: set[str]
    left_out: dict[str, str]
    quantities: dict[str, str]  # identifiers that look like "5 kg", with an example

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
            left_out[column.name] = DROPPED
        elif column == rule.target:
            continue
        elif rule.method == "group" and column == rule.by:
            left_out[column.name] = "groups the split"
        elif column.empty:
            left_out[column.name] = "empty"
        elif column.name not in categorical and column.is_row_number:
            left_out[column.name] = "identifier"
    candidates = [c for c in table.columns if c.name not in left_out and c != rule.target]
    texts = [c for c in candidates if c.reading == "text" and c.name not in categorical]
    samples = _samples(dataset, texts)
    left_out |= {name: "identifier" for name, keys in samples.items() if _mostly_unique(keys)}
    quantities = {
        name: keys[0]
        for name, keys in samples.items()
        if name in left_out and keys.str.contains(_QUANTITY).all()
    }
    features = [
        structs.replace(c, reading="text") if c.name in categorical and c.reading == "time" else c
        for c in candidates
        if c.name not in left_out
    ]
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
    return Roles(features, categories, logged, left_out, quantities)


def _samples(dataset: Dataset, columns: list[Column]) -> dict[str, pl.Series]:
    """The filled levels of the first training rows, so that memory is bounded."""
    heads: dict[str, list[pl.Series]] = {column.name: [] for column in columns}
    room = IDENTIFIER_SAMPLE
    for rows in dataset.parts(list(heads)) if columns else ():
        training = np.flatnonzero(rows.labels != TEST)[:room]
        for name, head in heads.items():
            head.append(levels(rows.batch.cells(name)[training], "text", rows.rule.missing))
        room -= len(training)
        if not room:
            break
    keys = {name: level_keys(pl.concat(head), "text") for name, head in heads.items()}
    return {name: found.filter(found != "") for name, found in keys.items()}


def _mostly_unique(keys: pl.Series) -> bool:
    return 2 * keys.is_unique().sum() > len(keys)
