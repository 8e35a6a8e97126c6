"""The rows that come after a table of history, and their forecasts."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from fitline.effects.features import read_inputs
from fitline.errors import FitlineError
from fitline.model.output import AHEAD, OUTPUT
from fitline.model.recall import Recalled
from fitline.names import counted, listed, unique_names
from fitline.past.history import History
from fitline.past.horizon import Horizon
from fitline.past.times import times_as_text, times_of
from fitline.table import frames
from fitline.table.cells.values import as_text
from fitline.table.part import Part
from fitline.table.summary import Origin

SURELY_CLOSED = 8  # seasons with no row at some place in them, after which none is expected there
_FUTURE = Origin("row", ["the forecast"], [0], [1])


@dataclass(frozen=True)
class Future:
    """The rows of a forecast, sorted by series and time."""

    keys: dict[str, pl.Series]  # the series' columns, and then the time
    figures: list[pl.Series]
    series: np.ndarray  # each row's place among those of the history
    steps: np.ndarray
    sources: np.ndarray  # for each, the last row of its series in a frame
    warnings: list[str]

    @property
    def names(self) -> list[str]:
        """One of the user's that a figure has too is numbered."""
        names = unique_names([*(cells.name for cells in self.figures), *self.keys])
        return names[len(self.figures) :] + names[: len(self.figures)]

    def as_text(self) -> list[pl.Series]:
        *series, times = self.keys.values()
        return [*map(as_text, series), times_as_text(times), *self.figures]

    def frame_like(self, table: Any) -> Any:
        """The series and the time keep the types that they have in a frame."""
        if not frames.is_frame(table):
            return pl.DataFrame(
                dict(zip(self.names, [*self.keys.values(), *self.figures], strict=True))
            )
        *series, time = map(unique_names([str(name) for name in table.columns]).index, self.keys)
        *_, times = self.keys.values()
        columns = [frames.rows_of(table, self.sources, place) for place in series]
        columns.append(frames.times_like(table, time, times, times_as_text(times)))
        columns += [
            cells if isinstance(table, pl.DataFrame) else cells.to_numpy() for cells in self.figures
        ]
        return type(table)(dict(zip(self.names, columns, strict=True)))


@dataclass(frozen=True)
class _Found:
    """The table's rows at some cells of the history."""

    cells: np.ndarray
    columns: dict[str, pl.Series]
    numbers: np.ndarray  # of the rows, in a frame


def forecast(recalled: Recalled, explain: bool) -> Future:
    model, history, horizon = (
        recalled.applied.predictor.model,
        recalled.past.history,
        recalled.past.horizon,
    )
    assert model.forecast
    planned, time = model.forecast.planned, horizon.time.column
    kept = [name for name in model.columns if name not in planned]
    live = np.flatnonzero(history.is_live)
    last = _rows_at(recalled, history.cells(history.ids[live], history.lasts[live]), kept)
    in_order = _sorted([last.columns[key.column] for key in horizon.series])
    steps = history.end + 1 + np.arange(horizon.steps)
    steps = steps if planned else steps[_is_open(steps, history, horizon)]
    sources, steps = np.repeat(in_order, len(steps)), np.tile(steps, len(live))
    warnings = [f"Note: {note.text}" for note in recalled.notes] + _on_ended(history, horizon)

    given = {}
    if planned:
        plans = _rows_at(recalled, history.cells(history.ids[live[sources]], steps), planned)
        warnings += _on_plans(len(plans.cells), len(steps), model.target, planned)
        is_given = np.isin(history.cells(history.ids[live[sources]], steps), plans.cells)
        sources, steps, given = sources[is_given], steps[is_given], plans.columns
    columns = {name: cells.gather(sources) for name, cells in last.columns.items()} | given
    latest = Part(last.columns, len(live), _FUTURE).take(history.lasts[live].argmax(keepdims=True))
    columns[time] = times_of(steps, horizon, latest)
    part = Part(columns, len(steps), _FUTURE)
    figures, remarks = recalled.applied(part, bounds=True, effects=explain)
    figures.insert(0, figures.pop([*OUTPUT, AHEAD].index(AHEAD)))
    return Future(
        keys={key.column: columns[key.column] for key in horizon.keys},
        figures=figures,
        series=live[sources],
        steps=steps,
        sources=last.numbers[sources],
        warnings=warnings + remarks.warnings(),
    )


def _rows_at(recalled: Recalled, cells: np.ndarray, names: list[str]) -> _Found:
    """In the order of `cells`, but without those that the table has no row for."""
    found = [
        own for own in recalled.scan(partial(_part_at, recalled, cells, names)) if len(own.cells)
    ]
    if not found:
        return _Found(cells[:0], {}, cells[:0])
    joined = np.concatenate([own.cells for own in found])
    by_cell = np.argsort(joined)
    order = by_cell[np.searchsorted(joined[by_cell], cells[np.isin(cells, joined)])]
    columns = {name: _joined([own.columns[name] for own in found]).gather(order) for name in names}
    return _Found(joined[order], columns, np.concatenate([own.numbers for own in found])[order])


def _part_at(recalled: Recalled, cells: np.ndarray, names: list[str], part: Part) -> _Found:
    own = recalled.past.history.cells_of(part, recalled.past.horizon)
    rows = np.flatnonzero(np.isin(own, cells))
    part, design = part.take(rows), recalled.applied.predictor.design
    # Reading them here names a bad cell by its own line.
    read_inputs(
        (f for f in design.features if f.column in names and f.column != design.target.column), part
    )
    return _Found(
        own[rows], {name: part.cells(name) for name in names}, part.origin.firsts[0] + part.lines()
    )


def _joined(pieces: list[pl.Series]) -> pl.Series:
    """One part may hold whole numbers, and another fractions or nothing."""
    typed = (cells if cells.count() else pl.Series("cell", [None] * len(cells)) for cells in pieces)
    return pl.concat([cells.to_frame() for cells in typed], how="vertical_relaxed").to_series()


def _sorted(columns: list[pl.Series]) -> np.ndarray:
    """The order of the series, of which there is one if there are no columns."""
    if not columns:
        return np.zeros(1, int)
    frame = pl.DataFrame({str(place): cells for place, cells in enumerate(columns)})
    return frame.select(pl.arg_sort_by(frame.columns)).to_series().to_numpy()


def _is_open(steps: np.ndarray, history: History, horizon: Horizon) -> np.ndarray:
    """A place in a season at which no series has ever had a target, such as Sunday, is closed."""
    known, is_open = (
        np.unique(history.steps()[~np.isnan(history.targets)]),
        np.ones(len(steps), bool),
    )
    for season in horizon.clock.seasons:
        if np.ptp(known) >= SURELY_CLOSED * season.steps:
            is_open &= np.isin(steps % season.steps, known % season.steps)
    return is_open


def _on_ended(history: History, horizon: Horizon) -> list[str]:
    if not (ended := np.count_nonzero(~history.is_live)):
        return []
    recent = counted(horizon.recent_steps, horizon.clock.noun)
    return [
        f"Note: {ended:,} of the series ended before the last {recent}, and so have no forecast. "
        "To get one, give the series a row to come, with an empty target."
    ]


def _on_plans(given: int, wanted: int, target: str, planned: list[str]) -> list[str]:
    remedy = f"Add the rows to come, with those values and an empty {target}."
    if not given:
        raise FitlineError(f"The model needs the future values of {listed(planned)}. {remedy}")
    if given == wanted:
        return []
    lacking = f"{wanted - given:,} of the {counted(wanted, 'row')} to come"
    return [f"Note: The table has no {listed(planned)} for {lacking}, so they have no forecast."]
