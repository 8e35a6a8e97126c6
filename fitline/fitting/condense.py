"""Condensing each fold's rows of [1 X y] into squares. Each call is a fresh pass."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from fitline.algebra.block import Block, Products
from fitline.algebra.squares import Gram, Squares, Triangle, total
from fitline.effects.design import Design
from fitline.effects.matrix import DesignMatrix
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

    def blocks(self, rows: Observations) -> Iterator[Block]:
        """Each row is multiplied by the square root of its weight."""
        target, weights = self.response.working(rows.actual, rows.weights)
        for own, block in self.matrix.blocks(rows.inputs, target):
            yield block.scaled(np.sqrt(weights[own]))


def condense(training: TrainingSet, working: WorkingRows, is_penalised: bool) -> list[Squares]:
    """Each fold's squares: Gram matrices if they are accurate enough, or else triangles."""
    work = training.rows * working.matrix.width**2
    if is_penalised or work > QUICK:
        folds = fold_squares(training, working, as_grams=True)
        whole = Gram(total(folds).matrix)
        _check_finite(training.design, whole.matrix.diagonal())
        if is_penalised or (working.matrix.is_sparse and work > SLOW) or whole.is_accurate():
            return folds
    folds = fold_squares(training, working, as_grams=False)
    with np.errstate(over="ignore"):
        _check_finite(training.design, sum(np.sum(fold.matrix**2, axis=0) for fold in folds))
    return folds


def fold_squares(rows: TrainingRows, working: WorkingRows, as_grams: bool) -> list[Squares]:
    def of_fold(some: Observations) -> Any:
        with np.errstate(over="ignore", invalid="ignore"):  # `_check_finite` names the column
            return reduce(add, (condensed(block, as_grams) for block in working.blocks(some)))

    sums = sums_by_fold(rows.map_folds(of_fold, "factoring"))
    return as_squares(sums, working.matrix.width, as_grams)


def condensed(block: Block, as_grams: bool) -> Products | Triangle:
    return block.products() if as_grams else Triangle.of(block)


def sums_by_fold(results: Iterable[tuple[int, Any]]) -> dict[int, Any]:
    """They are added up as they come, so that memory is flat."""
    sums: dict[int, Any] = {}
    for fold, found in results:
        sums[fold] = sums[fold] + found if fold in sums else found
    return sums


def as_squares(sums: dict[int, Any], width: int, as_grams: bool) -> list[Squares]:
    """From the condensed rows of the folds that have any. `width` is that of [1 X]."""
    zeros = np.zeros((width + 1, width + 1))
    if as_grams:
        return [Gram(sums[fold].matrix() if fold in sums else zeros) for fold in range(FOLDS)]
    return [sums.get(fold) or Triangle(zeros) for fold in range(FOLDS)]


def _check_finite(design: Design, squares: Any) -> None:
    if not np.isfinite(squares).all():
        names = ["*".join(factor.label for factor in term) for term in design.terms()]
        name = [*names, design.target.name][np.isfinite(squares).argmin()]
        raise FitlineError(
            f'The values of "{name}" are too large to square. Use a larger unit, or `log`.'
        )
