"""The rows that a model is fitted on: all of them, part by part, or a sample in memory."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise

import numpy as np

from fitline.effects.design import Design
from fitline.effects.features import Inputs, Number, read_inputs
from fitline.effects.matrix import LinearPredictor
from fitline.fitting.response import Response
from fitline.split.dataset import Dataset, Rows
from fitline.split.keys import FOLDS, ranks, sampled
from fitline.table.cells.values import values_of
from fitline.table.passes import map_parts

MOST_SAMPLED_ROWS = 50_000
MOST_SAMPLED_CELLS = 20_000_000


def is_fitted(rows: Rows, complete: Sequence[Number]) -> np.ndarray:
    """Which rows are for training, and have a value for each number in `complete`."""
    chosen = rows.is_training()
    for number in complete:
        chosen &= ~np.isnan(values_of(rows.part, number.column, number.meaning))
    return chosen


@dataclass(frozen=True)
class Observations:
    """Some training rows in memory."""

    inputs: Inputs
    actual: np.ndarray  # the target, in its own units
    weights: np.ndarray  # with a mean of 1 over all training rows
    folds: np.ndarray
    positions: np.ndarray  # among all the rows of the split

    @property
    def fold(self) -> int:
        """The fold of rows that all lie in one."""
        return int(self.folds[0])

    @property
    def fold_rows(self) -> list[int]:
        return np.bincount(self.folds, minlength=FOLDS).tolist()

    def take(self, rows: np.ndarray | slice) -> Observations:
        vectors = self.actual[rows], self.weights[rows], self.folds[rows], self.positions[rows]
        return Observations(self.inputs.take(rows), *vectors)

    def by_fold(self) -> list[Observations]:
        """The rows of each fold that has any. They must be sorted by fold, as a sample is."""
        edges = np.searchsorted(self.folds, np.arange(FOLDS + 1, dtype=self.folds.dtype))
        return [self.take(slice(start, end)) for start, end in pairwise(edges) if start < end]

    def map_folds[Result](
        self, function: Callable[[Observations], Result], label: str
    ) -> Iterator[tuple[int, Result]]:
        """Each fold's number, with the result for its rows."""
        return map_parts(lambda rows: (rows.fold, function(rows)), self.by_fold(), label)


@dataclass(frozen=True)
class TrainingPart:
    design: Design
    mean_weight: float
    rows: Rows

    def observations(self, among: np.ndarray | None = None) -> Observations:
        """Its training rows in the table's order, or those of them that `among` marks."""
        is_chosen = is_fitted(self.rows, self.design.complete)
        return self._read(np.flatnonzero(is_chosen if among is None else is_chosen & among))

    def by_fold(self) -> list[Observations]:
        """The training rows of each fold that has any."""
        is_chosen, labels = is_fitted(self.rows, self.design.complete), self.rows.labels
        folds = [np.flatnonzero(is_chosen & (labels == fold)) for fold in range(FOLDS)]
        in_order = np.concatenate(folds)
        del folds  # reading makes a copy of the part, which is the peak of a pass's memory
        return self._read(in_order).by_fold()

    def _read(self, chosen: np.ndarray) -> Observations:
        rows = self.rows
        return Observations(
            inputs=read_inputs(self.design.inputs, rows.part.take(chosen)),
            actual=rows.target.take(chosen),
            weights=rows.weights_of(chosen) / self.mean_weight,
            folds=rows.labels.take(chosen),
            positions=rows.positions.take(chosen),
        )


@dataclass(frozen=True)
class TrainingSet:
    """Passes over all the training rows, read as a design reads them."""

    dataset: Dataset
    design: Design
    rows: int
    mean_weight: float

    def map[Result](
        self, function: Callable[[TrainingPart], Result], label: str, columns: Sequence[str] = ()
    ) -> Iterator[Result]:
        """`columns` are any that the function needs beside the design's."""
        part_of = partial(TrainingPart, self.design, self.mean_weight)
        needed = [*self.design.training_columns, *columns]
        return self.dataset.map(lambda rows: function(part_of(rows)), label, needed)

    def map_folds[Result](
        self, function: Callable[[Observations], Result], label: str
    ) -> Iterator[tuple[int, Result]]:
        """A fold's number and a result, for each fold of each part."""

        def of_part(part: TrainingPart) -> list[tuple[int, Result]]:
            return [(rows.fold, function(rows)) for rows in part.by_fold()]

        return chain.from_iterable(self.map(of_part, label))

    def sample(self) -> Observations:
        """Enough rows to place knots and to search for terms, drawn by the split's seed."""
        wanted = min(MOST_SAMPLED_ROWS, MOST_SAMPLED_CELLS // (len(self.design.features) + 1))
        seed, total = self.dataset.split.kind.seed, self.rows

        def of_part(part: TrainingPart) -> Observations:
            return part.observations(sampled(ranks(part.rows.positions, seed), wanted, total))

        parts = self.map(of_part, "sampling")
        inputs, *vectors = zip(*(vars(part).values() for part in parts), strict=True)
        drawn = Observations(Inputs.joined(inputs), *map(np.concatenate, vectors))
        kept = np.argsort(ranks(drawn.positions, seed))[:wanted]
        by_fold_then_position = np.lexsort([drawn.positions[kept], drawn.folds[kept]])
        return drawn.take(kept[by_fold_then_position])


@dataclass(frozen=True)
class PooledRows:
    """All the training rows as one fold. That spares a pass from sorting them."""

    training: TrainingSet

    def map_folds[Result](
        self, function: Callable[[Observations], Result], label: str
    ) -> Iterator[tuple[int, Result]]:
        def of_part(part: TrainingPart) -> list[tuple[int, Result]]:
            rows = part.observations()
            return [(0, function(rows))] if rows.inputs.rows else []

        return chain.from_iterable(self.training.map(of_part, label))


TrainingRows = TrainingSet | PooledRows | Observations


def mean_corrected(response: Response, rows: TrainingRows, predictor: LinearPredictor) -> Response:
    """The rows are read only if the response needs a correction."""

    def totals(some: Observations) -> np.ndarray:
        return response.totals(some.actual, predictor(some.inputs), some.weights)

    return response.corrected(found for _, found in rows.map_folds(totals, "correcting"))
