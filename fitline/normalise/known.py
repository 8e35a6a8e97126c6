"""Which columns a forecast may use: only those that are known before the target is."""

from functools import partial

import numpy as np

from fitline.errors import FitlineError
from fitline.names import listed, setting
from fitline.normalise.named import Named
from fitline.notes import Note
from fitline.past.lags import lag_names
from fitline.split.changes import Changes
from fitline.split.dataset import Dataset, Rows
from fitline.table.cells.levels import level_ids
from fitline.table.cells.values import values_of
from fitline.table.summary import Column, Meaning

NOT_KNOWN = "not known in advance"
ROWS_A_LAG = 10  # with fewer training rows, the less useful lags are left out


def lag_columns(changes: Changes) -> list[Column]:
    past = changes.past
    if not past.is_fitted.any():
        raise FitlineError("No series has two training rows, so there is no past to learn from.")
    names = [*lag_names(past.horizon).values()][: past.is_fitted.sum() // ROWS_A_LAG]
    return [Column(name, Meaning("point")) for name in names]


def unusable_columns(changes: Changes, named: Named) -> tuple[dict[str, str], list[str]]:
    """Why each column that is no feature isn't, and those whose future values must be given."""
    horizon, target = changes.past.horizon, changes.split.target.name
    if target in named.log:
        raise FitlineError(
            f'log: "{target}" is the target, whose effects a forecast takes as shares already. '
            "Take it off the list."
        )
    reasons = {key.name: "names the series" for key in horizon.series}
    if horizon.clock.scale == "number":
        reasons[horizon.time.name] = "orders the rows"
    reasons = {name: why for name, why in reasons.items() if name not in named.features}
    settled = {target, *named.drop, *(key.name for key in horizon.keys)}
    others = [column for column in changes.table.summary.columns if column.name not in settled]
    if named.columns:
        others = [column for column in others if column.name in named.features]
    varying = _varying(changes, others)
    unknown = [name for name in varying if name not in named.columns]
    if asked_for := [name for name in unknown if name in named.features]:
        raise FitlineError(
            f'"{asked_for[0]}" changes within a series, so a forecast can use it only if it is '
            f"known in advance. If it is, set {setting('columns', [*named.columns, *asked_for])}."
        )
    planned = [name for name in varying if name in named.columns]
    return reasons | dict.fromkeys(unknown, NOT_KNOWN), planned


def forecast_notes(left_out: dict[str, str], planned: list[str], constants: set[str]) -> list[Note]:
    notes = []
    if names := [name for name, why in left_out.items() if why == NOT_KNOWN]:
        text = f"Left out {listed(names)}, which may not be known before the target is."
        notes.append(Note(f"{text} Name any that is, such as a planned price, in `columns`."))
    if names := [name for name in planned if name in constants]:
        text = f"The model can't learn the effect of {listed(names)}, as no fitted row shows it."
        notes.append(Note(f"{text} To fit the latest rows too, raise `train_fraction`."))
    return notes


def _varying(changes: Changes, columns: list[Column]) -> list[str]:
    """The names of the columns that have two values in any one series."""
    if not columns:
        return []
    history, names = changes.past.history, [column.name for column in columns]
    shape = len(columns), len(history.ids)
    lowest, highest = np.full(shape, 2**64 - 1, np.uint64), np.zeros(shape, np.uint64)
    given = Dataset(changes.table, changes.split)
    for ids, codes in given.map(partial(_codes, columns), "comparing columns", names):
        series = history.places(ids)
        for low, high, own in zip(lowest, highest, codes, strict=True):
            np.minimum.at(low, series, own)
            np.maximum.at(high, series, own)
    return [name for name, own in zip(names, lowest != highest, strict=True) if own.any()]


def _codes(columns: list[Column], rows: Rows) -> tuple[np.ndarray, list[np.ndarray]]:
    """Each row's series, and for each column a number that equal cells share."""
    assert rows.split.horizon
    codes = []
    for column in columns:
        if column.is_numeric and not column.problem:
            values = values_of(rows.part, column.name, column.meaning)
            codes.append(np.nan_to_num(values + 0.0, nan=np.inf).view(np.uint64))
        else:
            codes.append(level_ids(rows.part.cells(column.name), column.as_levels))
    return rows.split.horizon.series_of(rows.part), codes
