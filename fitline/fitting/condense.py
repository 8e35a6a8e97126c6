"""Condensing each fold's rows of [1 X y] into squares. Each call is a fresh pass."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import add, methodcaller
from typing import Any

import numpy as np

from fitline.algebra.block import Block
from fitline.algebra.squares import Gram, Squares, Triangle, total
from fitline.effects.design import Design
from fitline.effects.matrix import DesignMatrix, LinearPredictor
from fitline.errors import FitlineError
from fitline.fitting.response import Response
from fitline.fitting.rows import Observations, TrainingRows, TrainingSet
from fitline.split.keys import FOLDS

# In rows × terms². Up to QUICK, triangles take no time to speak of. Past SLOW they take long, and
# for sparse rows a hundred times as long as their products.
QUICK, SLOW = 2e8, 2e11


@dataclass(frozen=True)
class WorkingRows:
    """The rows of [1 X y] that least squares sees: y is the response's working target."""

    matrix: DesignMatrix
    response: Response
    fit_so_far: LinearPredictor | None = None

    def blocks(self, rows: Observations) -> Iterator[Block]:
        """Each row is multiplied by the square root of its working weight."""
        fit = self.fit_so_far(rows.inputs) if self.fit_so_far else None
        target, weights = self.response.working(rows.actual, rows.weights, fit)
        for own, block in self.matrix.blocks(rows.inputs, target):
            yield block.scaled(np.sqrt(weights[own]))


def condense(training: TrainingSet, working: WorkingRows, is_penalised: bool) -> list[Squares]:
    """Each fold's squares: Gram matrices if they are accurate enough, or else triangles."""
    work = training.rows * working.matrix.width**2
    if is_penalised or work > QUICK:
        folds = grams(training, working)
        whole = Gram(total(folds).matrix)
        _check_finite(training.design, whole.matrix.diagonal())
        if is_penalised or (working.matrix.is_sparse and work > SLOW) or whole.is_accurate():
            return folds
    sums = _sum_by_fold(training, working, Triangle.of)
    folds = [sums.get(fold) or Triangle(_zeros(working)) for fold in range(FOLDS)]
    with np.errstate(over="ignore"):
        _check_finite(training.design, sum(np.sum(fold.matrix**2, axis=0) for fold in folds))
    return folds


def grams(rows: TrainingRows, working: WorkingRows) -> list[Squares]:
    sums = _sum_by_fold(rows, working, methodcaller("products"))
    return [Gram(sums[fold].matrix() if fold in sums else _zeros(working)) for fold in range(FOLDS)]


def _sum_by_fold(
    rows: TrainingRows, working: WorkingRows, of_block: Callable[[Block], Any]
) -> dict[int, Any]:
    def of_fold(some: Observations) -> Any:
        with np.errstate(over="ignore", invalid="ignore"):  # `_check_finite` names the column
            return reduce(add, map(of_block, working.blocks(some)))

    sums: dict[int, Any] = {}
    for fold, found in rows.map_folds(of_fold, "factoring"):
        sums[fold] = sums[fold] + found if fold in sums else found
    return sums


def _zeros(working: WorkingRows) -> np.ndarray:
    return np.zeros((working.matrix.width + 1,) * 2)


def _check_finite(design: Design, squares: Any) -> None:
    if not np.isfinite(squares).all():
        names = ["*".join(factor.label for factor in term) for term in design.terms()]
        name = [*names, design.target.name][np.isfinite(squares).argmin()]
        raise FitlineError(
            f'The values of "{name}" are too large to square. Use a larger unit, or `log`.'
        )
