"""What the page shows of a forecast's series: each one's error, and the timeline of two."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from fitline.evaluate.entry import Evaluation
from fitline.model.forecaster import Forecaster
from fitline.model.future import forecast
from fitline.model.output import OUTPUT
from fitline.model.recall import recall_table
from fitline.model.to_come import NoPlansError
from fitline.split.dataset import Dataset, Rows
from fitline.split.keys import TEST
from fitline.table.params import ReadParams

MOST_LISTED = 200  # series
SHOWN_HORIZONS, SHOWN_SEASONS, LEAST_SHOWN = 5, 2, 24  # a chart's history is the longest of these


class SeriesError(NamedTuple):
    name: str
    size: float  # the mean size of its target
    rmse: float
    naive_rmse: float


@dataclass(frozen=True)
class Timeline:
    """One series' latest steps. Each array has a column for each point, whose time comes first."""

    title: str
    name: str
    actual: np.ndarray  # with NaN for a gap
    tested: np.ndarray  # the prediction, and its lower and upper bound
    future: np.ndarray  # the same


class SeriesReport:
    def __init__(self, dataset: Dataset, evaluation: Evaluation) -> None:
        assert isinstance(evaluation.predictor, Forecaster)
        assert evaluation.train.breakdown and evaluation.shown.breakdown
        self._dataset, self._forecaster = dataset, evaluation.predictor
        self._history, self._horizon = self._forecaster.past.history, self._forecaster.past.horizon
        self._sums = evaluation.shown.breakdown.by_series
        self._scored = np.flatnonzero(self._sums["rows"])
        self.naive = evaluation.train.breakdown.better_naive

    @property
    def count(self) -> int:
        return len(self._scored)

    def errors(self) -> list[SeriesError]:
        """Those with most squared error come first."""
        order = np.argsort(-self._sums["model"][self._scored], kind="stable")
        listed = self._scored[order[:MOST_LISTED]]
        names, sums = self._names(listed), self._sums[listed]
        rmses = (np.sqrt(sums[key] / sums["rows"]) for key in ("model", self.naive))
        return [*map(SeriesError, names, sums["size"] / sums["rows"], *rmses, strict=True)]

    def timelines(self) -> Iterator[Timeline]:
        chosen = self._to_draw()
        places = np.array(list(chosen.values()))
        future, series = self._future()
        for title, place, name in zip(chosen, chosen.values(), self._names(places), strict=True):
            actual, work = self._actual(place), partial(self._tested, place)
            by_part = self._dataset.map(work, "drawing", self._forecaster.design.columns)
            tested = np.hstack(list(by_part))
            is_shown = tested[0] >= actual[0, 0]
            yield Timeline(title, name, actual, tested[:, is_shown], future[:, series == place])

    def _to_draw(self) -> dict[str, int]:
        """The places of the largest series, and of the worst of the others, by their titles."""
        sums = self._sums[self._scored]
        largest = int(sums["size"].argmax())
        chosen = {"The largest series": int(self._scored[largest])}
        if len(sums) > 1:
            ratios = sums["model"] / np.where(sums[self.naive] > 0, sums[self.naive], np.inf)
            ratios[largest] = -1
            chosen["The worst beside the naive forecast"] = int(self._scored[ratios.argmax()])
        return chosen

    def _actual(self, place: int) -> np.ndarray:
        history, horizon = self._history, self._horizon
        shown = max(SHOWN_HORIZONS * horizon.steps, SHOWN_SEASONS * horizon.window, LEAST_SHOWN)
        steps = np.arange(history.firsts[place], history.lasts[place] + 1)[-shown:]
        cells = history.cells(np.full(len(steps), history.ids[place]), steps)
        return np.stack([horizon.clock.times(steps), history.targets[cells]])

    def _tested(self, place: int, rows: Rows) -> np.ndarray:
        is_own = self._horizon.series_of(rows.part) == self._history.ids[place]
        part = rows.part.filter(is_own & (rows.labels == TEST))
        found = self._forecaster(part)
        times = self._horizon.clock.times(self._horizon.steps_of(part))
        return np.stack([times, found.prediction, *self._forecaster.bounds(found)])

    def _future(self) -> tuple[np.ndarray, np.ndarray]:
        """The points of every series' forecast, and the place of each one's series."""
        matched = recall_table(self._forecaster.model, self._dataset.table, ReadParams())
        try:
            future = forecast(matched, explain=False)
        except NoPlansError:
            return np.zeros((1 + len(OUTPUT), 0)), np.zeros(0)
        times = self._horizon.clock.times(future.rows.steps)
        return np.stack([times, *(future.figures[name] for name in OUTPUT)]), future.rows.series

    def _names(self, places: np.ndarray) -> list[str]:
        ids = self._history.ids[places]

        def names_in(rows: Rows) -> dict[int, str]:
            present, firsts = np.unique(self._horizon.series_of(rows.part), return_index=True)
            wanted = np.isin(present, ids)
            names = (self._horizon.series_name(rows.part, row) for row in firsts[wanted].tolist())
            return dict(zip(present[wanted].tolist(), names, strict=True))

        by_id = {
            key: name
            for found in self._dataset.map(names_in, "naming")
            for key, name in found.items()
        }
        return [by_id[key] for key in ids.tolist()]
