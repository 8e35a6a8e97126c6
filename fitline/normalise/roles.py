"""Whether each column is a number, a category or left out."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from msgspec import structs
lazy import polars as pl

from fitline.effects.calendar import FINE_PERIODS, PERIODS, Period
from fitline.effects.features import Exposure
from fitline.errors import FitlineError
from fitline.model.notes import DROPPED
from fitline.names import matches, suggests_codes
from fitline.normalise.known import lag_columns, unusable_columns
from fitline.normalise.named import Named, named_by
from fitline.normalise.params import NormaliseParams
from fitline.split.changes import Changes
from fitline.split.dataset import Dataset
from fitline.split.keys import TEST
from fitline.table.cells.dates import MONTHS
from fitline.table.cells.levels import distinct_keys
from fitline.table.cells.numbers import unit_of
from fitline.table.summary import Column, Summary

IDENTIFIER, COUNTER = "identifier", "counts the rows, and a date says more"
IDENTIFIER_SAMPLE = 100_000
MOST_RANGES = 12  # so few levels like 05-09 may be ages, hours or seasons, and not days


@dataclass
class Roles:
    features: list[Column] = field(default_factory=list)
    categories: set[str] = field(default_factory=set)
    named_categories: set[str] = field(default_factory=set)
    logged: set[str] = field(default_factory=set)
    calendar: dict[str, list[Period]] = field(default_factory=dict)
    errors_by: Column | None = None
    exposure: Exposure | None = None
    left_out: dict[str, str] = field(default_factory=dict)
    quantities: dict[str, str] = field(default_factory=dict)  # text such as "5 kg", by column
    without_years: list[str] = field(default_factory=list)  # text such as 4-Jan
    lags: list[str] = field(default_factory=list)  # the features that are a forecast's own
    planned: list[str] = field(default_factory=list)  # whose future values a forecast needs
    without_line: str | None = None  # a forecast's date, whose trend is in the level already

    @property
    def guessed_categories(self) -> set[str]:
        return self.categories - self.named_categories

    @property
    def numbers(self) -> list[Column]:
        return [column for column in self.features if column.name not in self.categories]


def assign_roles(dataset: Dataset, params: NormaliseParams) -> Roles:
    table, target = dataset.table.summary, dataset.split.target
    named = named_by(params, table, target.name)
    roles = Roles(named_categories=named.categorical, logged=named.log)
    roles.errors_by = table.column(params.errors_by, "errors_by") if params.errors_by else None
    if exposure := dataset.split.exposure:
        roles.exposure = Exposure(exposure.name, exposure.name, exposure.meaning, log=True)
        if exposure.name in named.drop.union(named.categorical, named.columns):
            raise FitlineError(
                f'"{exposure.name}" is the exposure. '
                "Take it off `columns`, `drop` and `categorical`."
            )
    unusable = _add_past(roles, dataset, named) if isinstance(dataset, Changes) else {}
    as_numbers = named.log | named.curves  # whatever their names suggest
    for column in _in_order(table, named.columns):
        if column.name == target.name or column == exposure:
            continue
        if reason := unusable.get(column.name) or _reason_to_leave_out(
            column, dataset, roles, named
        ):
            roles.left_out[column.name] = reason
        else:
            is_code = column.is_category or (column.whole and suggests_codes(column.name))
            _add_feature(roles, column, is_code=is_code and column.name not in as_numbers)
    for name in named.columns:
        if name in roles.left_out:
            raise FitlineError(f'columns: "{name}" can be no feature ({roles.left_out[name]}).')
    if params.terms == "auto" and any(column.is_date for column in roles.numbers):
        counters = {column.name for column in roles.numbers if column.counts_rows}
        roles.left_out |= dict.fromkeys(sorted(counters - as_numbers - {*named.columns}), COUNTER)
    _leave_out_identifiers(dataset, roles, named.columns)
    roles.features = [column for column in roles.features if column.name not in roles.left_out]
    quantities = {column.name for column in [*roles.numbers, target] if column.is_quantity}
    for name in sorted(named.log - quantities):
        raise FitlineError(f'log: "{name}" is not used as a number, so it has no logarithm.')
    roles.calendar = _calendar(roles, named.calendar, params)
    return roles


def _add_past(roles: Roles, changes: Changes, named: Named) -> dict[str, str]:
    """Gives a forecast its lags. Returns the columns that it can't use, each with the reason."""
    roles.features += lag_columns(changes)
    roles.lags = [column.name for column in roles.features]
    unusable, roles.planned = unusable_columns(changes, named)
    time = changes.past.horizon.time.name
    roles.without_line = None if time in named.curves.union(named.columns) else time
    return unusable


def _in_order(table: Summary, first: list[str]) -> list[Column]:
    places = {name: place for place, name in enumerate(first)}
    return sorted(table.columns, key=lambda column: places.get(column.name, len(first)))


def _reason_to_leave_out(
    column: Column, dataset: Dataset, roles: Roles, named: Named
) -> str | None:
    is_chosen = column.name in named.columns
    if column.name in named.drop:
        return DROPPED
    if column == dataset.split.kind.no_feature:
        return "groups the split"
    if column == dataset.split.weight:
        return "holds the weights"
    if named.columns and column.name not in named.features and column.name != roles.without_line:
        return "not in columns"
    if column.empty:
        column.check()
    if column.name in named.categorical:
        return None
    if column.empty and not column.is_category:  # as levels, None and NA may well differ
        return "empty"
    if column == roles.errors_by and not is_chosen:
        return "clusters the errors"
    if column.is_category or is_chosen or column.name in named.log | named.curves:
        return None
    columns = dataset.table.summary.columns
    is_index = column.whole and all(c.unnamed for c in columns[: columns.index(column) + 1])
    return IDENTIFIER if is_index or column.is_row_number else None


def _add_feature(roles: Roles, column: Column, is_code: bool) -> None:
    is_named = column.name in roles.named_categories
    is_declared = is_named or (column.is_category and is_code)
    if is_declared and column.meaning.spelling != "flag":
        column = with_exact_levels(column)
    if not is_named and not is_code:
        column.check()
    if is_named or is_code or not column.is_numeric:
        roles.categories.add(column.name)
    roles.features.append(column)


def with_exact_levels(column: Column) -> Column:
    """The column with a level for each letter case, and for each time of day and not each hour."""
    spelling = "text" if column.meaning.spelling == "time" else column.meaning.spelling
    meaning = structs.replace(column.meaning, spelling=spelling, exact=True)
    return structs.replace(column, meaning=meaning)


def _leave_out_identifiers(dataset: Dataset, roles: Roles, chosen: list[str]) -> None:
    """Those with mostly unique values in the first training rows, so that memory is bounded."""
    guessed = roles.guessed_categories.difference(chosen)
    columns = [c for c in roles.features if c.name in guessed]
    columns = [column for column in columns if column.meaning.spelling not in ("time", "flag")]
    if not columns:
        return
    hashes: dict[str, list[np.ndarray]] = {column.name: [] for column in columns}
    room = IDENTIFIER_SAMPLE
    for rows in dataset.parts(list(hashes)):
        part = rows.part.take(np.flatnonzero(rows.labels != TEST)[:room])
        for column in columns:
            keys, places = distinct_keys(part.cells(column.name), column.as_levels)
            filled = places[(keys != "").to_numpy()[places]]
            hashes[column.name].append(keys.hash().to_numpy()[filled])
            if room == IDENTIFIER_SAMPLE and _are_quantities(keys.filter(keys != "")[:50]):
                roles.quantities[column.name] = keys.filter(keys != "")[0]
            if room == IDENTIFIER_SAMPLE and _are_days(keys.filter(keys != "")):
                roles.without_years.append(column.name)
        room -= part.rows
        if not room:
            break
    for name, found in hashes.items():
        counts = np.unique(np.concatenate(found), return_counts=True)[1]
        singles, seen = np.count_nonzero(counts == 1), IDENTIFIER_SAMPLE - room
        if 2 * singles > max(int(counts.sum()), min(seen, 20)):  # a few filled cells show nothing
            roles.left_out[name] = IDENTIFIER


def _are_days(keys: pl.Series) -> bool:
    day, month = "[0-3]?[0-9]", f"({'|'.join(name[:3] for name in MONTHS.lower().split())})[a-z]*"
    in_digits = r"[0-3][0-9][-/.](0[1-9]|1[0-2])\.?|(0[1-9]|1[0-2])[-/.][0-3][0-9]"
    with_a_name = rf"{day}\.?[-/ ]{month}|{month}[-/ ]{day}"
    patterns = f"{with_a_name}|{in_digits}" if len(keys) > MOST_RANGES else with_a_name
    return not keys.is_empty() and keys.str.contains(f"^({patterns})$").all()


def _are_quantities(keys: Iterable[str]) -> bool:
    units = [unit_of(key) for key in keys]
    return len(units) >= 20 and all(units)


def _calendar(roles: Roles, whole: set[str], params: NormaliseParams) -> dict[str, list[Period]]:
    """The periods to count, for the dates in `calendar` and those whose parts `pairs` names."""
    dates = [column.name for column in roles.numbers if column.is_date]
    for name in sorted(whole - set(dates)):
        raise FitlineError(f'calendar: "{name}" is not used as a date.')

    def is_wanted(date: str, period: Period) -> bool:
        is_asked_for = date in whole and period not in FINE_PERIODS
        is_paired = bool(matches(f"{date}.{period}", params.paired))
        return params.terms == "auto" or is_asked_for or is_paired

    return {date: [period for period in PERIODS if is_wanted(date, period)] for date in dates}
