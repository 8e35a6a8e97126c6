"""Some rows of the matrix [1 X y], stored with one line for each of its columns.

A category, a curve or a grid has many columns, of which a row fills only a few. With enough such
columns, only the filled entries are kept. SciPy's sparse arrays are imported then, and no sooner.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Products:
    """Σ x·xᵀ over some rows, in the pieces that a block gives."""

    places: np.ndarray
    with_dense: np.ndarray  # every column by the dense ones
    sparse: Any = 0

    def __add__(self, other: "Products") -> "Products":
        return Products(self.places, self.with_dense + other.with_dense, self.sparse + other.sparse)

    def matrix(self) -> np.ndarray:
        if len(self.places) == len(self.with_dense):
            return self.with_dense
        whole = self.sparse.toarray()
        whole[:, self.places], whole[self.places] = self.with_dense, self.with_dense.T
        return whole


@dataclass(frozen=True)
class Dense:
    lines: np.ndarray

    def scaled(self, factors: np.ndarray) -> "Dense":
        """With each row multiplied by its factor."""
        return Dense(self.lines * factors)

    def dense(self) -> np.ndarray:
        return self.lines

    def times(self, vector: np.ndarray) -> np.ndarray:
        return vector @ self.lines

    def products(self) -> Products:
        return Products(np.arange(len(self.lines)), self.lines @ self.lines.T)

    def totals(self, units: np.ndarray, count: int) -> np.ndarray:
        """The sum of each unit's rows."""
        return np.column_stack([np.bincount(units, line, count) for line in self.lines])


@dataclass(frozen=True)
class Sparse:
    width: int
    places: np.ndarray  # of the dense lines
    lines: np.ndarray
    columns: np.ndarray  # these two have a line for each entry that a row may fill
    values: np.ndarray

    def scaled(self, factors: np.ndarray) -> "Sparse":
        return Sparse(
            self.width, self.places, self.lines * factors, self.columns, self.values * factors
        )

    def dense(self) -> np.ndarray:
        whole = self._entries().T.toarray()
        whole[self.places] = self.lines
        return whole

    def times(self, vector: np.ndarray) -> np.ndarray:
        return vector[self.places] @ self.lines + np.sum(vector[self.columns] * self.values, axis=0)

    def products(self) -> Products:
        entries = self._entries()
        by_column = entries.T.tocsr()
        with_dense = by_column @ self.lines.T
        with_dense[self.places] = self.lines @ self.lines.T
        return Products(self.places, with_dense, by_column @ entries)

    def totals(self, units: np.ndarray, count: int) -> np.ndarray:
        cells = (units * self.width + self.columns).ravel()
        sums = np.bincount(cells, self.values.ravel(), count * self.width).reshape(count, -1)
        sums[:, self.places] = Dense(self.lines).totals(units, count)
        return sums

    def quadratic(self, matrix: np.ndarray) -> np.ndarray:
        """xᵀ·matrix·x for each row x."""
        beside = matrix[:, self.places]
        reach = beside[self.places] @ self.lines + 2 * (self._entries() @ beside).T
        total = np.einsum("ij,ij->j", reach, self.lines)
        for columns, values in zip(self.columns, self.values, strict=True):
            total += values * np.sum(matrix[columns, self.columns] * self.values, axis=0)
        return total

    def _entries(self) -> Any:
        from scipy.sparse import csr_array

        each, rows = self.columns.shape
        starts = np.arange(0, each * rows + 1, each, dtype=np.int32)
        return csr_array(
            (self.values.T.ravel(), self.columns.T.ravel(), starts), (rows, self.width)
        )


Block = Dense | Sparse


class Leverage:
    """xᵀ(XᵀX)⁻¹x for each row x, from a matrix L with LᵀL = (XᵀX)⁻¹."""

    def __init__(self, root: np.ndarray, for_sparse: bool) -> None:
        self._root = root
        self._square = root.T @ root if for_sparse else root

    def __call__(self, block: Block) -> tuple[np.ndarray, Block]:
        """And the rows to sum further. Dense ones come as L·x, so their sums lose no digits."""
        if isinstance(block, Sparse):
            return block.quadratic(self._square), block
        whitened = self._root @ block.lines
        return np.einsum("ij,ij->j", whitened, whitened), Dense(whitened)
