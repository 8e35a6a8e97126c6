"""Two ways to condense the rows of [1 X y], each of which answers any least-squares question.

The triangle keeps every digit. The Gram matrix XᵀX is several times quicker, and is cheap for
sparse rows, but loses digits where columns nearly determine each other.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from fitline.algebra.block import Block
from fitline.algebra.rank import ROUNDING
from fitline.algebra.triangle import cholesky, inverse, triangle

MOST_INFLATION = 1e5  # of a variance; a Gram matrix then still gives ten digits


@dataclass(frozen=True)
class Triangle:
    resolution: ClassVar[float] = ROUNDING  # the least share of a column that is no rounding error
    leverage_error: ClassVar[float] = 1e-12

    matrix: np.ndarray

    @staticmethod
    def of(block: Block) -> Triangle:
        return Triangle(triangle(block.columns.T))

    @property
    def triangle(self) -> np.ndarray:
        return self.matrix

    @cached_property
    def gram(self) -> np.ndarray:
        return self.matrix.T @ self.matrix

    @property
    def weight(self) -> float:
        """The total weight of its rows."""
        return float(self.matrix[0, 0] ** 2)

    def __add__(self, other: Self) -> Triangle:
        return Triangle(triangle(self.matrix, other.matrix))

    def select(self, columns: list[int]) -> Triangle:
        is_all = columns == list(range(len(self.matrix)))
        return self if is_all else Triangle(triangle(self.matrix[:, columns]))

    def penalised(self, penalty: np.ndarray) -> Triangle:
        """Ridge as extra rows, which pull the weights towards 0."""
        return self + Triangle(cholesky(penalty))

    def norm(self, vector: np.ndarray) -> float:
        """|[1 X y]·vector|²"""
        return float(np.sum((self.matrix @ vector) ** 2))

    def spreads(self) -> np.ndarray:
        """Each column's root sum of squares about its mean."""
        return np.linalg.norm(self.matrix[1:], axis=0)

    def spreads_of(self, combinations: np.ndarray) -> np.ndarray:
        """The spread of each column of [1 X y]·combinations."""
        return np.linalg.norm(self.matrix[1:] @ combinations, axis=0)


@dataclass(frozen=True)
class Gram:
    resolution: ClassVar[float] = 1e-6
    leverage_error: ClassVar[float] = 1e-9

    matrix: np.ndarray

    @cached_property
    def triangle(self) -> np.ndarray:
        return cholesky(self.matrix)

    @property
    def gram(self) -> np.ndarray:
        return self.matrix

    @property
    def weight(self) -> float:
        return float(self.matrix[0, 0])

    def __add__(self, other: Self) -> Gram:
        return Gram(self.matrix + other.matrix)

    def select(self, columns: list[int]) -> Gram:
        is_all = columns == list(range(len(self.matrix)))
        return self if is_all else Gram(self.matrix[np.ix_(columns, columns)])

    def penalised(self, penalty: np.ndarray) -> Gram:
        return self + Gram(penalty)

    def norm(self, vector: np.ndarray) -> float:
        return max(float(vector @ self.matrix @ vector), 0.0)

    def spreads(self) -> np.ndarray:
        return np.sqrt(np.maximum(self.matrix.diagonal() - self.matrix[0] * means(self), 0))

    def spreads_of(self, combinations: np.ndarray) -> np.ndarray:
        products = self.matrix @ combinations
        squares = np.sum(combinations * products, axis=0)
        return np.sqrt(np.maximum(squares - products[0] ** 2 / self.weight, 0))

    def is_accurate(self) -> bool:
        filled = self.select(np.flatnonzero(self.matrix.diagonal()).tolist())
        inflation = np.sum(inverse(filled.triangle) ** 2, axis=1) * filled.matrix.diagonal()
        return bool(inflation.max() <= MOST_INFLATION)


Squares = Triangle | Gram


def means(squares: Squares) -> np.ndarray:
    """Each column's mean. In either form the first line is in proportion to the columns' sums."""
    return squares.matrix[0] / squares.matrix[0, 0]


def total(some: list[Squares]) -> Squares:
    matrices = [squares.matrix for squares in some]
    if isinstance(some[0], Triangle):
        return Triangle(triangle(*matrices))
    return Gram(sum(matrices[1:], matrices[0]))
