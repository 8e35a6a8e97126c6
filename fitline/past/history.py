"""The targets of every series in memory, with a cell for each step, so that gaps are allowed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from fitline.effects.features import Feature
from fitline.effects.reading import number_values
from fitline.errors import FitlineError
from fitline.names import listed
from fitline.past.horizon import Horizon, shown
from fitline.table.part import Part

type Scan = Callable[[Callable[[Part], Any]], Iterator[Any]]  # maps over a table's parts, in order

MOST_CELLS = 50_000_000
NO_CELL = -1


@dataclass(frozen=True)
class History:
    """The cells of one series lie together, from its first target on.

    Those of a live series go on for a horizon past the last target of any. The arrays other than
    `targets` have a place for each series.
    """

    ids: np.ndarray  # sorted
    firsts: np.ndarray  # the step of its first target
    lasts: np.ndarray  # and of its last
    is_live: np.ndarray  # has a recent target, or a row after the last of any
    starts: np.ndarray  # its first cell, and then the number of cells
    targets: np.ndarray  # of each cell, or NaN
    without_targets: int  # further series, which have only rows with an empty target

    @cached_property
    def end(self) -> int:
        """The last step that has a target."""
        return int(self.lasts.max())

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    def cells(self, ids: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """NO_CELL stands for a row with no time, or before any target of its series."""
        series = self.places(ids)
        ages = steps - self.firsts[series]
        is_inside = (self.ids[series] == ids) & (ages >= 0) & (ages < self.lengths[series])
        return np.where(is_inside, self.starts[series] + ages, NO_CELL).astype(np.intp)

    def cells_of(self, part: Part, horizon: Horizon) -> np.ndarray:
        return self.cells(horizon.series_of(part), horizon.steps_of(part))

    def places(self, ids: np.ndarray) -> np.ndarray:
        return _places(self.ids, ids)

    def steps(self) -> np.ndarray:
        """The step of each cell."""
        return np.arange(len(self.targets)) + np.repeat(
            self.firsts - self.starts[:-1], self.lengths
        )


class _Points(NamedTuple):
    """The rows of one part that have a time."""

    ids: np.ndarray
    steps: np.ndarray
    targets: np.ndarray


def read_history(scan: Scan, horizon: Horizon, target: Feature) -> History:
    parts: list[_Points] = list(scan(partial(_points, horizon, target)))
    ids = np.unique(np.concatenate([np.unique(own.ids[~np.isnan(own.targets)]) for own in parts]))
    if not len(ids):
        raise FitlineError(f'A forecast needs the past, and "{target.column}" has no values.')
    firsts, lasts, last_rows = _extents(parts, ids)
    end = lasts.max()
    is_live = (end - lasts < horizon.recent_steps) | (last_rows > end)
    lengths = np.maximum(last_rows, np.where(is_live, end + horizon.steps, lasts)) - firsts + 1
    _check_size(lengths, horizon)
    starts = np.append(0, lengths.cumsum()).astype(np.intp)
    targets, is_taken = np.full(starts[-1], np.nan), np.zeros(starts[-1], bool)
    with_gaps = np.concatenate([own.ids[np.isnan(own.targets)] for own in parts])
    history = History(
        ids=ids,
        firsts=firsts.astype(int),
        lasts=lasts.astype(int),
        is_live=is_live,
        starts=starts,
        targets=targets,
        without_targets=len(np.setdiff1d(with_gaps, ids)),
    )
    for points in parts:
        cells = history.cells(points.ids, points.steps)
        values, cells = points.targets[cells != NO_CELL], cells[cells != NO_CELL]
        in_order = np.sort(cells)
        repeats = np.append(cells[is_taken[cells]], in_order[1:][np.diff(in_order) == 0])
        if len(repeats):
            raise _two_rows(scan, horizon, history, repeats[0])
        targets[cells], is_taken[cells] = values, True
    return history


def _points(horizon: Horizon, target: Feature, part: Part) -> _Points:
    targets, _ = number_values(part, target.column, target.meaning)
    steps = horizon.steps_of(part)
    has_time = ~np.isnan(steps)
    if (is_lost := ~has_time & ~np.isnan(targets)).any():
        raise FitlineError(
            f'{part.where(int(is_lost.argmax()))}: column "{horizon.time.column}" has no value, '
            "so a forecast cannot place the row."
        )
    return _Points(horizon.series_of(part)[has_time], steps[has_time], targets[has_time])


def _places(known: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Where each series is among the sorted ones. An unknown one gets the place of another."""
    return np.searchsorted(known, ids).clip(max=len(known) - 1)


def _extents(parts: list[_Points], ids: np.ndarray) -> np.ndarray:
    """The steps of each series' first target, last target and last row."""
    extents = np.full((3, len(ids)), [[np.inf], [-np.inf], [-np.inf]])
    for points in parts:
        series = _places(ids, points.ids)
        has_target, is_listed = ~np.isnan(points.targets), ids[series] == points.ids
        np.minimum.at(extents[0], series[has_target], points.steps[has_target])
        np.maximum.at(extents[1], series[has_target], points.steps[has_target])
        np.maximum.at(extents[2], series[is_listed], points.steps[is_listed])
    return extents


def _check_size(lengths: np.ndarray, horizon: Horizon) -> None:
    if lengths.sum() > MOST_CELLS:
        raise FitlineError(
            f"The series span {lengths.sum():,.0f} {horizon.clock.noun}s in all, and a forecast's "
            f"limit is {MOST_CELLS:,}. Look for a mistyped time, or use fewer rows."
        )


def _two_rows(scan: Scan, horizon: Horizon, history: History, cell: int) -> FitlineError:
    def rows_there(part: Part) -> list[tuple[str, str]]:
        rows = np.flatnonzero(history.cells_of(part, horizon) == cell)[:2].tolist()
        return [(part.where(row), _identity(horizon, part, row)) for row in rows]

    (one, identity), (other, _), *_ = (row for rows in scan(rows_there) for row in rows)
    remedy = "Add up such rows, or put the columns that tell them apart in `series`."
    if horizon.clock.noun == "day":
        remedy += " For hourly rows, put the date and the hour in one column."
    if horizon.clock.scale == "elapsed" and not horizon.time.meaning.zone:
        remedy += " If the clocks went back, give the times their offsets, or write them in UTC."
    return FitlineError(f"Two rows have {identity}: {one} and {other}. {remedy}")


def _identity(horizon: Horizon, part: Part, row: int) -> str:
    return listed(f'{key.column} "{shown(part, row, key)}"' for key in horizon.keys)
