"""The pass that condenses each fold's rows of [1 X y]."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from fitline.algebra.block import Block, Products
from fitline.algebra.squares import Gram, Squares, Triangle, total
from fitline.algebra.triangle import triangle
from fitline.effects.design import Design
from fitline.effects.features import Inputs
from fitline.effects.matrix import Matrix
from fitline.errors import FitlineError
from fitline.normalise.fitted import Fitted, is_fitted, needed_columns
from fitline.split.dataset import Dataset, Rows
from fitline.split.keys import FOLDS

# In rows × terms². Up to QUICK, triangles take no time to speak of. Past SLOW they take long, and
# for sparse rows a hundred times as long as their products.
QUICK, SLOW = 2e8, 2e11


def condense(
    dataset: Dataset, design: Design, mean_weight: float, is_penalised: bool
) -> tuple[list[Squares], list[int]]:
    """Each fold's squares and rows: Gram matrices if accurate enough, or else triangles."""
    matrix = Matrix(design.effects)
    one_pass = partial(_one_pass, dataset, design, matrix, mean_weight)
    work = dataset.split.train_rows * matrix.width**2
    if is_penalised or work > QUICK:
        products, rows = one_pass(products_of)
        grams: list[Squares] = [gram(fold, matrix.width + 1) for fold in products]
        whole = total(grams)
        assert isinstance(whole, Gram)
        _check_finite(design, whole.matrix.diagonal())
        if is_penalised or (matrix.is_sparse and work > SLOW) or whole.is_accurate():
            return grams, rows
    triangles, rows = one_pass(_triangle_of)
    folds: list[Squares] = [
        fold or Triangle(np.zeros((matrix.width + 1,) * 2)) for fold in triangles
    ]
    with np.errstate(over="ignore"):
        _check_finite(design, sum(np.sum(fold.matrix**2, axis=0) for fold in folds))
    return folds, rows


def gram(products: Products | None, width: int) -> Gram:
    return Gram(products.matrix() if products else np.zeros((width, width)))


def products_of(block: Block) -> Products:
    return block.products()


def _triangle_of(block: Block) -> Triangle:
    return Triangle(triangle(block.dense().T))


def summed(
    condensed: Callable[[Block], Any],
    matrix: Matrix,
    inputs: Inputs,
    target: np.ndarray,
    roots: np.ndarray | None,
) -> Any:
    """Over all the blocks of some rows. None for no rows."""
    whole = None
    for rows, block in matrix.blocks(inputs, target):
        whole = _plus(whole, condensed(block if roots is None else block.scaled(roots[rows])))
    return whole


def _plus(one: Any, other: Any) -> Any:
    return one + other if one and other else one or other


def _one_pass(
    dataset: Dataset,
    design: Design,
    matrix: Matrix,
    mean_weight: float,
    condensed: Callable[[Block], Any],
) -> tuple[list[Any], list[int]]:
    folds, rows = [None] * FOLDS, np.zeros(FOLDS, int)
    work = partial(_condense_part, design, matrix, mean_weight, condensed)
    for found, counts in dataset.map(work, "factoring", needed_columns(design)):
        folds, rows = list(map(_plus, folds, found)), rows + counts
    return folds, rows.tolist()


@np.errstate(over="ignore", invalid="ignore")  # `_check_finite` names the column
def _condense_part(
    design: Design,
    matrix: Matrix,
    mean_weight: float,
    condensed: Callable[[Block], Any],
    rows: Rows,
) -> tuple[list[Any], np.ndarray]:
    chosen = np.flatnonzero(is_fitted(rows, design.complete))
    chosen = chosen[np.argsort(rows.labels[chosen], kind="stable")]
    fitted = Fitted.of(rows, chosen, design, mean_weight)
    counts = np.bincount(rows.labels[chosen], minlength=FOLDS)
    folds = []
    for own in fold_slices(counts):
        roots = None if fitted.roots is None else fitted.roots[own]
        folds.append(summed(condensed, matrix, fitted.inputs.take(own), fitted.target[own], roots))
    return folds, counts


def fold_slices(counts: np.ndarray) -> Iterator[slice]:
    """Of rows that are sorted by fold."""
    return (slice(end - count, end) for count, end in zip(counts, counts.cumsum(), strict=True))


def _check_finite(design: Design, squares: Any) -> None:
    if not np.isfinite(squares).all():
        names = ["*".join(factor.label for factor in term) for term in design.terms()]
        name = [*names, design.target.name][np.isfinite(squares).argmin()]
        raise FitlineError(
            f'The values of "{name}" are too large to square. Use a larger unit, or `log`.'
        )
