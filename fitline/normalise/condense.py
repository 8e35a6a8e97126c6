"""The second pass over the training rows: one triangle of [1 X y] for each fold."""

from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from fitline.algebra.triangle import triangle
from fitline.effects.design import Encoding
from fitline.effects.inputs import Matrix
from fitline.errors import FitlineError
from fitline.split.dataset import Dataset, Rows
from fitline.split.rule import FOLDS


@dataclass
class Condensed:
    """All that is kept of some rows. The arrays have an entry for each column of a triangle."""

    folds: np.ndarray
    fold_rows: np.ndarray
    low: np.ndarray
    high: np.ndarray
    absolute: np.ndarray  # Σ|x| with the centre put back
    squared_size: np.ndarray  # Σx² with the centre put back; for a product, Σ(Σ|x·∂term/∂x|)²

    def __add__(self, other: "Condensed") -> "Condensed":
        return Condensed(
            np.stack([_merged(a, b) for a, b in zip(self.folds, other.folds, strict=True)]),
            self.fold_rows + other.fold_rows,
            np.minimum(self.low, other.low),
            np.maximum(self.high, other.high),
            self.absolute + other.absolute,
            self.squared_size + other.squared_size,
        )


def condense(dataset: Dataset, encoding: Encoding) -> Condensed:
    parts = dataset.map(partial(_condense_part, encoding), "factoring", encoding.columns)
    whole = reduce(Condensed.__add__, parts)
    if not np.isfinite(whole.squared_size).all():
        names = ["", *(term.name for term in encoding.terms), encoding.target.name]
        name = names[np.isfinite(whole.squared_size).argmin()]
        raise FitlineError(
            f'The values of "{name}" are too large to square. Use a larger unit, or `log`.'
        )
    return whole


def centres(encoding: Encoding) -> np.ndarray:
    """What was subtracted from each column of a triangle."""
    by_column: dict[tuple[str, ...], float] = {(n,): c for n, c in encoding.centres.items()}
    return np.array(
        [0, *(by_column.get(term.columns, 0) for term in encoding.terms), encoding.target.centre]
    )


def _merged(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return triangle(first, second) if first.any() and second.any() else first + second


@np.errstate(over="ignore", invalid="ignore")  # `condense` names the column
def _condense_part(encoding: Encoding, rows: Rows) -> Condensed:
    matrix = Matrix(encoding, rows.batch)
    target = matrix.centred(encoding.target)
    width = len(encoding.terms) + 2
    shifts = centres(encoding)[:, None]
    part = Condensed(
        np.zeros((FOLDS, width, width)),
        np.zeros(FOLDS, int),
        np.full(width, np.inf),
        np.full(width, -np.inf),
        np.zeros(width),
        np.zeros(width),
    )
    for fold in range(FOLDS):
        for chosen, block in matrix.blocks(np.flatnonzero(rows.labels == fold)):
            block[-1] = target[chosen]
            part.folds[fold] = triangle(part.folds[fold], block.T)
            part.fold_rows[fold] += block.shape[1]
            part.low = np.minimum(part.low, block.min(axis=1))
            part.high = np.maximum(part.high, block.max(axis=1))
            sizes = np.abs(block + shifts)
            part.absolute += sizes.sum(axis=1)
            _size_products(encoding, block, sizes)
            part.squared_size += np.einsum("ij,ij->i", sizes, sizes)
    return part


def _size_products(encoding: Encoding, block: np.ndarray, sizes: np.ndarray) -> None:
    """Rounding an input x moves a product by ε·|x·∂term/∂x|. Sum that by the product rule."""
    line = {
        term.columns: index for index, term in enumerate(encoding.terms, 1) if term.code is None
    }
    for columns, index in line.items():
        if len(columns) > 1:
            rest, last = line[columns[:-1]], line[columns[-1:]]
            sizes[index] = sizes[rest] * np.abs(block[last]) + np.abs(block[rest]) * sizes[last]
