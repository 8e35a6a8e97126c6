"""The rows of one part that the model is fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fitline.effects.design import Design
from fitline.effects.features import Inputs, Number, read_inputs
from fitline.split.dataset import Rows
from fitline.split.keys import TEST
from fitline.table.cells.values import floats
from fitline.table.part import Part


def is_fitted(rows: Rows, complete: Sequence[Number]) -> np.ndarray:
    chosen = rows.labels != TEST
    for number in complete:
        chosen &= ~np.isnan(floats(rows.part.cells(number.column), number.meaning))
    return chosen


def needed_columns(design: Design) -> list[str]:
    return design.columns + [number.column for number in design.complete]


@dataclass(frozen=True)
class Fitted:
    part: Part
    inputs: Inputs
    target: np.ndarray  # logged if it is to be, and centred
    roots: np.ndarray | None  # of the weights, which have a mean of 1

    @staticmethod
    def of(rows: Rows, chosen: np.ndarray, design: Design, mean_weight: float) -> "Fitted":
        part = rows.part.take(chosen)
        target = design.target.forward(rows.target[chosen]) - design.target.centre
        roots = None if rows.weights is None else np.sqrt(rows.weights[chosen] / mean_weight)
        return Fitted(part, read_inputs(design.features, part), target, roots)
