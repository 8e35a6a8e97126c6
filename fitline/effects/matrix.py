"""The design matrix and the linear predictor. Training, scoring and predicting all use these."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from fitline.algebra.block import Block, Dense, Sparse
from fitline.effects.design import Design
from fitline.effects.features import Inputs
from fitline.effects.kinds import NO_TERM, AnyEffect, spans
from fitline.effects.unknown import variance_of_unknown

BLOCK_CELLS = 1 << 19  # with more they leave the cache, and with fewer threads wait for Python


class _SparseEffect(NamedTuple):
    effect: AnyEffect
    column_of_node: np.ndarray  # in the design matrix, or NO_TERM


class DesignMatrix:
    """[1 X], or with a target [1 X y]. Terms can far outnumber features, so it comes in blocks."""

    def __init__(self, design: Design) -> None:
        self.width = design.width
        self._dense: dict[int, AnyEffect] = {}  # by the column of its one term
        self._sparse: list[_SparseEffect] = []
        for effect, span in zip(design.effects, spans(design.effects), strict=True):
            if effect.is_dense:
                self._dense[span.start] = effect
            else:
                terms = effect.term_of_node()
                columns = np.where(terms == NO_TERM, NO_TERM, span.start + terms)
                self._sparse.append(_SparseEffect(effect, columns))
        entries = sum(effect.entries for effect, _ in self._sparse)
        self.is_sparse = _is_quicker_as_sparse(self.width, len(self._dense), entries)
        cells_a_row = entries + len(self._dense) + 2 if self.is_sparse else self.width
        # A block much shorter than it is wide would take less time than adding up its products.
        self._block_rows = max(BLOCK_CELLS // cells_a_row, 4 * self.width)

    def blocks(
        self, inputs: Inputs, target: np.ndarray | None = None
    ) -> Iterator[tuple[slice, Block]]:
        """Each run of rows, with its block."""
        build = self._sparse_block if self.is_sparse else self._dense_block
        for start in range(0, inputs.rows, self._block_rows):
            rows = slice(start, start + self._block_rows)
            yield rows, build(inputs.take(rows), [] if target is None else [target[rows]])

    def _dense_block(self, inputs: Inputs, target: list[np.ndarray]) -> Dense:
        allocate = np.zeros if self._sparse else np.empty
        # A spare last column, which the index NO_TERM reaches, takes the nodes that have no term.
        columns = allocate((self.width + len(target) + 1, inputs.rows))
        columns[0] = 1
        if target:
            columns[self.width] = target[0]
        for column, effect in self._dense.items():
            effect.write(inputs, columns[column])
        for effect, column_of_node in self._sparse:
            nodes, amounts = effect.touched(inputs)
            columns[column_of_node[nodes], np.arange(inputs.rows)] = amounts
        return Dense(columns[:-1])

    def _sparse_block(self, inputs: Inputs, target: list[np.ndarray]) -> Sparse:
        dense = [effect.touched(inputs).amounts for effect in self._dense.values()]
        places, values = [], []
        for effect, column_of_node in self._sparse:
            nodes, amounts = effect.touched(inputs)
            # A node with no term becomes an entry of 0 in the first column.
            places.append(column_of_node.clip(0).astype(np.int32)[nodes])
            values.append((column_of_node != NO_TERM)[nodes] * amounts)
        return Sparse(
            width=self.width + len(target),
            dense_places=np.array([0, *self._dense, *[self.width] * len(target)]),
            dense_columns=np.vstack([np.ones(inputs.rows), *dense, *target]),
            entry_places=np.vstack(places),
            entry_values=np.vstack(values),
        )


def averaged_block(design: Design, inputs: Inputs) -> Dense:
    """[1 X], in which an unknown level has each level's share, and not the baseline's zeros."""
    columns = [np.ones((1, inputs.rows))]
    for effect in design.effects:
        nodes, amounts = effect.touched(inputs)
        columns.append(np.sum(effect.table(np.eye(effect.width)).T[:, nodes] * amounts, axis=1))
    return Dense(np.vstack(columns))


def _is_quicker_as_sparse(width: int, dense_terms: int, entries: int) -> bool:
    """Compares rough measurements, in nanoseconds, of what one row's products take either way."""
    as_sparse = 300 + entries * (3 * entries + 2 * dense_terms) + dense_terms**2 / 50
    return entries > 0 and as_sparse < width**2 / 50


class LinearPredictor:
    """A design with its coefficients. It adds up the effects, and so needs no matrix."""

    def __init__(self, design: Design, coefficients: np.ndarray) -> None:
        self.constant = float(coefficients[0]) + design.target.centre
        self._design = design
        self._effects = [
            (effect, effect.table(coefficients[span]))
            for effect, span in zip(design.effects, spans(design.effects), strict=True)
        ]

    def __call__(self, inputs: Inputs) -> np.ndarray:
        """Each row's fit."""
        fixed = self.constant + self._design.offset(inputs)
        return self.sum_of(range(len(self._effects)), inputs) + fixed

    def sum_of(self, chosen: Iterable[int], inputs: Inputs) -> np.ndarray:
        """What the effects at these places add to each row's fit."""
        total = np.zeros(inputs.rows)
        for index in chosen:
            effect, table = self._effects[index]
            total += effect.contribution(inputs, table)
        return total

    def doubt(self, inputs: Inputs) -> np.ndarray:
        """The variance that levels which training never saw add to each row's fit."""
        return variance_of_unknown(self._effects, inputs)
