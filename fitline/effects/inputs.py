"""The values of the terms. Training, evaluation and prediction all get them here."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import polars as pl

from fitline.effects.design import Category, Encoding, Number
from fitline.table.cells.checks import number_values
from fitline.table.cells.values import factorise, level_keys, levels
from fitline.table.part import Batch

BLOCK_CELLS = 1 << 19


class Matrix:
    """The terms of a batch. They can far outnumber its columns, so they come in blocks."""

    def __init__(self, encoding: Encoding, batch: Batch) -> None:
        self._encoding, self._batch = encoding, batch
        self.filled = Counter[str]()  # missing numbers, by column
        self.unlisted = Counter[str]()  # levels that have no code of their own, by column
        self._values = {
            f.name: self.centred(f) if isinstance(f, Number) else self._codes(f)
            for f in encoding.features
        }

    def centred(self, number: Number) -> np.ndarray:
        values = number_values(
            self._batch, number.name, number.reading, number.log, self._encoding.missing
        )
        centred = values - number.centre
        gaps = np.flatnonzero(np.isnan(centred))
        centred[gaps] = number.fill - number.centre
        self.filled[number.name] += len(gaps)
        return centred

    def _codes(self, category: Category) -> np.ndarray:
        distinct, places = factorise(self._batch.cells(category.name))
        reading = category.reading
        listed = level_keys(pl.Series(category.levels), reading)
        keys = level_keys(levels(distinct, reading, self._encoding.missing), reading)
        codes = keys.replace_strict(
            listed, range(len(listed)), default=-1, return_dtype=pl.Int16
        ).to_numpy()[places]
        self.unlisted[category.name] += int(np.count_nonzero(codes < 0))
        return np.where(codes < 0, category.fallback, codes)

    def blocks(
        self, rows: np.ndarray | None = None
    ) -> Iterator[tuple[np.ndarray | slice, np.ndarray]]:
        """Some of `rows`, and their block: lines for the ones and each term, and a spare one."""
        terms = self._encoding.terms
        count = self._batch.frame.height if rows is None else len(rows)
        size = max(BLOCK_CELLS // (len(terms) + 2), 4 * len(terms))
        for start in range(0, count, size):
            stop = min(start + size, count)
            chosen = slice(start, stop) if rows is None else rows[start:stop]
            values = {name: column[chosen] for name, column in self._values.items()}
            block = np.empty((len(terms) + 2, stop - start))
            block[0] = 1
            for line, term in zip(block[1:], terms, strict=False):
                first, *others = (values[name] for name in term.columns)
                line[:] = first if term.code is None else first == term.code
                for factor in others:
                    line *= factor
            yield chosen, block
