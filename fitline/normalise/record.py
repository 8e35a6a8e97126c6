"""What `normalise` hands to `train`."""

import io
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec import Struct

from fitline.algebra.squares import Gram, Squares, Triangle, total
from fitline.effects.baselines import baseline_terms
from fitline.effects.design import Design
from fitline.effects.kinds import Term
from fitline.effects.units import Expansion
from fitline.fitting.response import Response, response_of
from fitline.fitting.rows import TrainingSet
from fitline.fitting.search.entry import Searched
from fitline.notes import Note
from fitline.split.dataset import Dataset
from fitline.table.summary import Column


class Prepared(Struct, frozen=True):
    """The lists of floats follow the columns of [1 X y]. Scaled is (centred − offset) / scale."""

    design: Design
    scaler: str
    offsets: list[float]
    scales: list[float]
    baseline_scales: list[float]  # one for each column of `baseline_terms`
    noises: list[float]  # how far our arithmetic may have moved each column
    roundings: list[float]  # and how far the table's own precision may have
    fold_rows: list[int]
    are_grams: bool
    mean_weight: float
    errors_by: Column | None
    searched: Searched | None
    planned: list[str]  # the columns whose future values a forecast needs
    left_out: dict[str, str]
    notes: list[Note]


@dataclass(frozen=True)
class Terms:
    prepared: Prepared
    folds: list[Squares]

    @property
    def design(self) -> Design:
        return self.prepared.design

    @property
    def response(self) -> Response:
        searched = self.prepared.searched
        return response_of(self.design.target, searched.limits if searched else None)

    @cached_property
    def squares(self) -> Squares:
        return total(self.folds)

    @cached_property
    def factors(self) -> list[Term]:
        """Those of each column of [1 X]."""
        return self.design.terms()

    @cached_property
    def baselines(self) -> np.ndarray:
        return baseline_terms(self.design)

    @cached_property
    def names(self) -> list[str]:
        return Expansion(self.factors).names

    def training_set(self, dataset: Dataset) -> TrainingSet:
        rows, mean_weight = sum(self.prepared.fold_rows), self.prepared.mean_weight
        return TrainingSet(dataset, self.design, rows, mean_weight)

    def folds_to_bytes(self) -> bytes:
        """The entries of the upper halves that aren't 0, which for a category are few."""
        file = io.BytesIO()
        for fold in self.folds:
            filled = np.triu(fold.matrix != 0)
            np.save(file, np.packbits(filled))
            np.save(file, fold.matrix[filled])
        return file.getvalue()

    @staticmethod
    def from_bytes(prepared: Prepared, content: bytes) -> Terms:
        file, width = io.BytesIO(content), len(prepared.scales)
        folds: list[Squares] = []
        for _ in prepared.fold_rows:
            filled = np.unpackbits(np.load(file), count=width**2).view(bool).reshape(width, width)
            matrix, values = np.zeros((width, width)), np.load(file)
            matrix[filled] = values
            if prepared.are_grams:
                matrix.T[filled] = values
            folds.append(Gram(matrix) if prepared.are_grams else Triangle(matrix))
        return Terms(prepared, folds)
