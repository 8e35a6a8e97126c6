"""A block: some rows of the matrix [1 X y], stored transposed so that a column is one array.

A category, a curve or a grid has many columns, of which a row fills only a few. With enough such
columns, only the filled entries are kept. SciPy's sparse arrays are imported then, and no sooner.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
lazy from scipy.sparse import csr_array


@dataclass(frozen=True)
class Products:
    """Σ x·xᵀ over some rows, in the pieces that a block gives."""

    dense_places: np.ndarray
    with_dense: np.ndarray  # every column by the dense ones
    sparse: Any = 0

    def __add__(self, other: Products) -> Products:
        with_dense = self.with_dense + other.with_dense
        return Products(self.dense_places, with_dense, self.sparse + other.sparse)

    def matrix(self) -> np.ndarray:
        if len(self.dense_places) == len(self.with_dense):
            return self.with_dense
        whole = self.sparse.toarray()
        whole[:, self.dense_places], whole[self.dense_places] = self.with_dense, self.with_dense.T
        return whole


@dataclass(frozen=True)
class Dense:
    columns: np.ndarray

    def take(self, rows: np.ndarray) -> Dense:
        return Dense(self.columns[:, rows])

    def scaled(self, factors: np.ndarray) -> Dense:
        """This block with each row multiplied by its factor."""
        return self if (factors == 1).all() else Dense(self.columns * factors)

    def weigh(self, last_column: np.ndarray, factors: np.ndarray) -> None:
        """Sets the last column, and multiplies each row by its factor, without a copy."""
        self.columns[-1] = last_column
        np.multiply(self.columns, factors, out=self.columns)

    def times(self, vector: np.ndarray) -> np.ndarray:
        return vector @ self.columns

    def mapped(self, matrix: np.ndarray) -> Dense:
        """The block whose rows are matrix·x."""
        return Dense(matrix @ self.columns)

    def squared(self) -> Dense:
        return Dense(self.columns**2)

    def products(self) -> Products:
        # For so small a result, `@` would keep other threads waiting.
        return Products(np.arange(len(self.columns)), np.dot(self.columns, self.columns.T))

    def totals(self, units: np.ndarray, count: int) -> np.ndarray:
        """The sum of each unit's rows."""
        return np.column_stack([np.bincount(units, column, count) for column in self.columns])


@dataclass(frozen=True)
class Sparse:
    width: int
    dense_places: np.ndarray
    dense_columns: np.ndarray
    entry_places: np.ndarray  # these two have an array for each entry that a row may fill
    entry_values: np.ndarray

    def take(self, rows: np.ndarray) -> Sparse:
        arrays = self.dense_columns, self.entry_places, self.entry_values
        return Sparse(self.width, self.dense_places, *(array[:, rows] for array in arrays))

    def scaled(self, factors: np.ndarray) -> Sparse:
        dense, entries = self.dense_columns * factors, self.entry_values * factors
        return replace(self, dense_columns=dense, entry_values=entries)

    def weigh(self, last_column: np.ndarray, factors: np.ndarray) -> None:
        self.dense_columns[-1] = last_column
        for array in (self.dense_columns, self.entry_values):
            array *= factors

    @property
    def columns(self) -> np.ndarray:
        whole = self._entries().T.toarray()
        whole[self.dense_places] = self.dense_columns
        return whole

    def times(self, vector: np.ndarray) -> np.ndarray:
        of_entries = np.sum(vector[self.entry_places] * self.entry_values, axis=0)
        return vector[self.dense_places] @ self.dense_columns + of_entries

    def mapped(self, matrix: np.ndarray) -> Dense:
        of_dense = matrix[:, self.dense_places] @ self.dense_columns
        return Dense(of_dense + (self._entries() @ matrix.T).T)

    def squared(self) -> Sparse:
        return replace(self, dense_columns=self.dense_columns**2, entry_values=self.entry_values**2)

    def products(self) -> Products:
        entries = self._entries()
        by_column = entries.T.tocsr()
        with_dense = by_column @ self.dense_columns.T
        with_dense[self.dense_places] = self.dense_columns @ self.dense_columns.T
        return Products(self.dense_places, with_dense, by_column @ entries)

    def totals(self, units: np.ndarray, count: int) -> np.ndarray:
        cells = (units * self.width + self.entry_places).ravel()
        sums = np.bincount(cells, self.entry_values.ravel(), count * self.width).reshape(count, -1)
        sums[:, self.dense_places] = Dense(self.dense_columns).totals(units, count)
        return sums

    def quadratic(self, matrix: np.ndarray) -> np.ndarray:
        """xᵀ·matrix·x for each row x."""
        by_dense = matrix[:, self.dense_places]
        left = by_dense[self.dense_places] @ self.dense_columns + 2 * (self._entries() @ by_dense).T
        total = np.einsum("ij,ij->j", left, self.dense_columns)
        for places, values in zip(self.entry_places, self.entry_values, strict=True):
            total += values * np.sum(matrix[places, self.entry_places] * self.entry_values, axis=0)
        return total

    def _entries(self) -> Any:
        each, rows = self.entry_places.shape
        starts = np.arange(0, each * rows + 1, each, dtype=np.int32)
        values, places = self.entry_values.T.ravel(), self.entry_places.T.ravel()
        return csr_array((values, places, starts), (rows, self.width))


Block = Dense | Sparse


class Leverage:
    """The hat matrix's diagonal xᵀ(XᵀX)⁻¹x, from a root L with LᵀL = (XᵀX)⁻¹.

    It also gives the rows z from which to sum a sandwich's meat, and the bread that suits them:
    bread·z = (XᵀX)⁻¹x. Dense rows come as L·x, whose sums lose no digits. Sparse ones stay x.
    """

    def __init__(self, root: np.ndarray, for_sparse: bool) -> None:
        self.bread = root.T @ root if for_sparse else root.T

    def __call__(self, block: Block) -> tuple[np.ndarray, Block]:
        if isinstance(block, Sparse):
            return block.quadratic(self.bread), block
        whitened = self.bread.T @ block.columns
        return np.einsum("ij,ij->j", whitened, whitened), Dense(whitened)
