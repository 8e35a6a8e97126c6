"""Figures for each column of [1 X y] over the training rows. Locations count from its centre."""

from functools import partial
from typing import NamedTuple

import numpy as np

from fitline.algebra.rank import ROUNDING
from fitline.algebra.squares import Squares
from fitline.effects.design import Design
from fitline.effects.matrix import Matrix
from fitline.effects.units import key, less_one
from fitline.normalise.fitted import Fitted, is_fitted, needed_columns
from fitline.once import once
from fitline.split.dataset import Dataset, Rows


class Extremes(NamedTuple):
    low: np.ndarray
    high: np.ndarray
    mean_size: np.ndarray  # of the values with the centre put back


class Statistics:
    def __init__(self, dataset: Dataset, design: Design, whole: Squares, rows: int) -> None:
        self._dataset, self._design, self._rows = dataset, design, rows
        centres = [term[0].centre or 0 if len(term) == 1 else 0 for term in design.terms()]
        self.zero = -np.array([*centres, design.target.centre])
        self.mean = whole.matrix[0] / whole.matrix[0, 0]
        spreads = whole.spreads()
        self.noises = _noises(
            design, np.hypot(spreads, self.mean * np.sqrt(rows)), whole.resolution
        )
        self.sd = np.where(spreads > self.noises, spreads / np.sqrt(rows), 0)

    @once
    def extremes(self) -> Extremes:
        """They take a pass of their own, which most scalers are spared."""
        low, high, sizes = np.inf, -np.inf, 0
        work = partial(_extremes_part, self._design, self.zero)
        for part in self._dataset.map(work, "scaling", needed_columns(self._design)):
            low, high, sizes = np.minimum(low, part[0]), np.maximum(high, part[1]), sizes + part[2]
        return Extremes(np.array(low), np.array(high), np.array(sizes) / self._rows)


def _extremes_part(design: Design, zero: np.ndarray, rows: Rows) -> np.ndarray:
    fitted = Fitted.of(rows, np.flatnonzero(is_fitted(rows, design.complete)), design, 1)
    found = np.array([np.inf, -np.inf, 0])[:, None].repeat(len(zero), axis=1)
    for _, block in Matrix(design.effects).blocks(fitted.inputs, fitted.target):
        lines = block.dense()
        found[0], found[1] = (
            np.minimum(found[0], lines.min(axis=1)),
            np.maximum(found[1], lines.max(axis=1)),
        )
        found[2] += np.abs(lines - zero[:, None]).sum(axis=1)
    return found


def _noises(design: Design, norms: np.ndarray, resolution: float) -> np.ndarray:
    """Rounding an input x moves a term by ε·|x·∂term/∂x|, in which x has its centre back."""
    terms = design.terms()
    by_term = {key(term): norm for term, norm in zip(terms, norms, strict=False)}
    offsets = [
        sum(
            abs(factor.centre or 0) * by_term.get(rest, norms[0]) for rest, factor in less_one(term)
        )
        for term in terms
    ]
    offsets.append(abs(design.target.centre) * norms[0])
    degrees = np.array([*(len(term) or 1 for term in terms), 1])
    return resolution * degrees * norms + ROUNDING * np.array(offsets)
