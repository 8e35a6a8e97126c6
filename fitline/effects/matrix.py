"""The values of the terms. Training, evaluation and prediction all get them here."""

from collections.abc import Iterator

import numpy as np

from fitline.algebra.block import Block, Dense, Sparse
from fitline.effects.features import Inputs
from fitline.effects.kinds import NO_TERM, AnyEffect, spans

BLOCK_CELLS = 1 << 18


class Matrix:
    """[1 X], or [1 X y]. Terms can far outnumber columns, so the rows come in blocks."""

    def __init__(self, effects: list[AnyEffect]) -> None:
        placed = list(zip(effects, spans(effects), strict=True))
        self.width = 1 + sum(effect.width for effect in effects)
        self._dense = [(effect, span.start) for effect, span in placed if effect.is_dense]
        self._sparse = [
            (effect, np.where(terms == NO_TERM, NO_TERM, terms + span.start))
            for effect, span in placed
            if not effect.is_dense
            for terms in [effect.term_of_node()]
        ]
        entries = sum(effect.entries for effect, _ in self._sparse)
        # Roughly the nanoseconds that a row's products take either way.
        sparse_cost = 300 + entries * (3 * entries + 2 * len(self._dense))
        self.is_sparse = (
            bool(entries) and sparse_cost + len(self._dense) ** 2 / 50 < self.width**2 / 50
        )
        stored = entries + len(self._dense) + 2 if self.is_sparse else self.width
        self._block_rows = max(BLOCK_CELLS // stored, 4 * self.width)

    def blocks(
        self, inputs: Inputs, target: np.ndarray | None = None
    ) -> Iterator[tuple[slice, Block]]:
        build = self._sparse_block if self.is_sparse else self._dense_block
        for start in range(0, inputs.rows, self._block_rows):
            rows = slice(start, start + self._block_rows)
            yield rows, build(inputs.take(rows), [] if target is None else [target[rows]])

    def _dense_block(self, inputs: Inputs, target: list[np.ndarray]) -> Dense:
        width = self.width + len(target)
        allocate = np.zeros if self._sparse else np.empty
        lines = allocate((width + 1, inputs.rows))  # the last takes what has NO_TERM
        lines[0] = 1
        if target:
            lines[self.width] = target[0]
        for effect, column in self._dense:
            lines[column] = effect.touched(inputs).amounts
        for effect, columns in self._sparse:
            nodes, amounts = effect.touched(inputs)
            lines[columns[nodes], np.arange(inputs.rows)] = amounts
        return Dense(lines[:-1])

    def _sparse_block(self, inputs: Inputs, target: list[np.ndarray]) -> Sparse:
        width = self.width + len(target)
        places = [0, *(column for _, column in self._dense), *range(self.width, width)]
        own = (effect.touched(inputs).amounts for effect, _ in self._dense)
        lines = np.vstack([np.ones(inputs.rows), *own, *target])
        all_columns, all_values = [], []
        for effect, columns in self._sparse:
            nodes, amounts = effect.touched(inputs)
            all_columns.append(columns.clip(0).astype(np.int32)[nodes])
            all_values.append((columns != NO_TERM)[nodes] * amounts)
        return Sparse(width, np.array(places), lines, np.vstack(all_columns), np.vstack(all_values))


class Weighted:
    """Effects with their weights: what each adds to a prediction."""

    def __init__(self, effects: list[AnyEffect], weights: np.ndarray) -> None:
        self.constant = float(weights[0])
        self._effects = effects
        self._tables = [
            e.table(weights[span]) for e, span in zip(effects, spans(effects), strict=True)
        ]

    def total(self, inputs: Inputs, chosen: list[int] | None = None) -> np.ndarray:
        """Of the chosen effects, or of all with the constant."""
        total = np.full(inputs.rows, self.constant if chosen is None else 0.0)
        for index in range(len(self._effects)) if chosen is None else chosen:
            total += self._effects[index].contribution(inputs, self._tables[index])
        return total

    def doubt(self, inputs: Inputs) -> np.ndarray | float:
        return sum(
            e.doubt(inputs, table) for e, table in zip(self._effects, self._tables, strict=True)
        )
