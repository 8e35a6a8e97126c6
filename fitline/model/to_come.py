"""Making the rows that follow a table of history."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from fitline.effects.features import Lag, read_inputs
from fitline.errors import FitlineError
from fitline.model.recall import MatchedHistory
from fitline.names import counted, listed
from fitline.past.history import History
from fitline.past.horizon import Horizon, shown
from fitline.past.times import times_of
from fitline.table.cells.levels import levels
from fitline.table.part import Part
from fitline.table.summary import Meaning, Origin

SURELY_CLOSED = 8  # seasons with no row at some place in them, after which none is expected there
_ORIGIN = Origin("row", ["the forecast"], [0], [1])


class NoPlansError(FitlineError):
    """The model needs future values, and the table has none."""


@dataclass(frozen=True)
class RowsToCome:
    """The rows to forecast, sorted by series and time."""

    part: Part
    series: np.ndarray  # each row's place among those of the history
    steps: np.ndarray
    last_rows: np.ndarray  # the number of its series' last row, if the table is a frame
    notes: list[str]  # on the rows that are left out


@dataclass(frozen=True)
class _TableRows:
    """The table's rows at some cells of the history, sorted by cell."""

    cells: np.ndarray
    columns: dict[str, pl.Series]
    numbers: np.ndarray


def rows_to_come(matched: MatchedHistory) -> RowsToCome:
    """A horizon of rows for each live series. They copy its last row, but for what is planned."""
    history, horizon, planned = matched.past.history, matched.past.horizon, matched.planned
    live = np.flatnonzero(history.is_live)
    last = _rows_at(matched, history.cells(history.ids[live], history.lasts[live]))
    in_order = _order([last.columns[key.column] for key in horizon.series])
    sources = np.repeat(in_order, horizon.steps)  # among the last rows
    steps = history.end + np.tile(np.arange(1, horizon.steps + 1), len(live))
    cells = history.cells(history.ids[live[sources]], steps)
    given = _rows_at(matched, cells)
    is_kept = np.isin(cells, given.cells)
    if planned:
        notes = _on_plans(is_kept, matched.model.target, planned)
    else:
        is_kept |= _is_open(steps, history, horizon)
        notes = _on_closed(np.unique(steps[~is_kept]), horizon)
    sources, steps, cells = sources[is_kept], steps[is_kept], cells[is_kept]

    columns = {name: own.gather(sources) for name, own in last.columns.items()}
    for name in matched.model.encoding.feature_columns:
        columns[name] = _overwritten(columns[name], cells, given, name, keeps_gaps=name in planned)
    latest = Part(last.columns, len(live), _ORIGIN).take(history.lasts[live].argmax(keepdims=True))
    columns[horizon.time.column] = times_of(steps, horizon, latest)
    return RowsToCome(
        part=Part(columns, len(steps), _ORIGIN),
        series=live[sources],
        steps=steps,
        last_rows=last.numbers[sources],
        notes=_on_series(history, horizon, shown(latest, 0, horizon.time)) + notes,
    )


def _rows_at(matched: MatchedHistory, cells: np.ndarray) -> _TableRows:
    parts: list[_TableRows] = list(matched.scan(partial(_part_at, matched, cells)))
    found = np.concatenate([part.cells for part in parts])
    order = np.argsort(found)
    columns = {
        name: _joined([part.columns[name] for part in parts]).gather(order)
        for name in matched.model.columns
    }
    return _TableRows(found[order], columns, np.concatenate([p.numbers for p in parts])[order])


def _part_at(matched: MatchedHistory, cells: np.ndarray, part: Part) -> _TableRows:
    own = matched.past.history.cells_of(part, matched.past.horizon)
    rows = np.flatnonzero(np.isin(own, cells))
    part = part.take(rows)
    # Reading the features here names a bad cell by its own line.
    read_inputs((f for f in matched.model.encoding.features if not isinstance(f, Lag)), part)
    columns = {name: part.cells(name) for name in matched.model.columns}
    return _TableRows(own[rows], columns, part.origin.firsts[0] + part.lines())


def _overwritten(
    copied: pl.Series, cells: np.ndarray, given: _TableRows, name: str, keeps_gaps: bool
) -> pl.Series:
    """A column of the rows to come, with the table's own values where it has any."""
    own = given.columns[name]
    is_used = (levels(own, Meaning("text")) != "").to_numpy() | keeps_gaps
    places = len(copied) + np.searchsorted(given.cells, cells)
    places = np.where(np.isin(cells, given.cells[is_used]), places, np.arange(len(copied)))
    return _joined([copied, own]).gather(places)


def _joined(pieces: list[pl.Series]) -> pl.Series:
    """One piece may hold whole numbers, and another fractions or nothing."""
    dtype = next((cells.dtype for cells in pieces if cells.count()), pl.String)
    typed = (cells if cells.count() else cells.cast(dtype) for cells in pieces)
    return pl.concat([cells.to_frame() for cells in typed], how="vertical_relaxed").to_series()


def _order(columns: list[pl.Series]) -> np.ndarray:
    """The order of the series, of which there is one if there are no columns."""
    if not columns:
        return np.zeros(1, int)
    frame = pl.DataFrame({str(place): cells for place, cells in enumerate(columns)})
    return frame.select(pl.arg_sort_by(frame.columns)).to_series().to_numpy()


def _is_open(steps: np.ndarray, history: History, horizon: Horizon) -> np.ndarray:
    """A place in a season at which no series has had a target of late, as Sunday may, is closed."""
    known = np.unique(history.steps()[~np.isnan(history.targets)])
    is_open = np.ones(len(steps), bool)
    for season in horizon.clock.seasons:
        since = history.end - SURELY_CLOSED * season.steps
        recent = known[known > since]
        if known[0] <= since and len(recent) >= SURELY_CLOSED:
            is_open &= np.isin(steps % season.steps, recent % season.steps)
    return is_open


def _on_closed(steps: np.ndarray, horizon: Horizon) -> list[str]:
    if not len(steps):
        return []
    which = f"{len(steps):,} of the next {counted(horizon.steps, horizon.clock.noun)}"
    return [f"There is no forecast for {which}, as the table has had no rows at such times."]


def _on_series(history: History, horizon: Horizon, last_time: str) -> list[str]:
    notes = []
    if ended := np.count_nonzero(~history.is_live):
        recent = counted(horizon.recent_steps, horizon.clock.noun)
        notes.append(
            f"There is no forecast for {ended:,} series with no target in the last {recent}. "
            f"The latest time is {last_time}. If that is no mistake, give such a series a row to "
            "come, with an empty target."
        )
    if history.without_targets:
        notes.append(
            f"There is no forecast for {history.without_targets:,} series with no target yet."
        )
    return notes


def _on_plans(is_given: np.ndarray, target: str, planned: list[str]) -> list[str]:
    remedy = f"Add the rows to come, with those values and an empty {target}."
    if not is_given.any():
        raise NoPlansError(f"The model needs the future values of {listed(planned)}. {remedy}")
    if is_given.all():
        return []
    which = f"{np.count_nonzero(~is_given):,} of the {counted(len(is_given), 'row')} to come"
    return [f"There is no forecast for {which}, as the table lacks their {listed(planned)}."]
