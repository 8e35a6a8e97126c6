"""The scalers. Each gives a shift and a scale for every column: scaled = (x − shift) / scale."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from fitline.algebra.rank import ROUNDING
from fitline.algebra.squares import Squares, means
from fitline.effects.baselines import baseline_terms
from fitline.effects.design import Design
from fitline.effects.units import key, less_one
from fitline.fitting.condense import WorkingRows
from fitline.fitting.rows import TrainingPart, TrainingSet


class Extremes(NamedTuple):
    low: np.ndarray
    high: np.ndarray
    mean_size: np.ndarray  # of the values with the centre put back


class Statistics:
    """Figures of each column of [1 X y] in training, and then of each of the baselines' terms.

    Locations count from a column's centre.
    """

    def __init__(self, training: TrainingSet, working: WorkingRows, whole: Squares) -> None:
        self._training, self._working = training, working
        design, rows = training.design, training.rows
        self._baselines = baselines = baseline_terms(design)
        centres = [term[0].centre or 0 if len(term) == 1 else 0 for term in design.terms()]
        self.zero = -np.array([*centres, design.target.centre, *np.zeros(baselines.shape[1])])
        mean, spreads = means(whole), whole.spreads()
        noises = _noises(design, np.hypot(spreads, mean * np.sqrt(rows)), whole.resolution)
        self.mean = np.append(mean, mean @ baselines)
        self.noises = np.append(noises, noises @ np.abs(baselines))
        spreads = np.append(spreads, whole.spreads_of(baselines))
        self.sd = np.where(spreads > self.noises, spreads / np.sqrt(rows), 0)

    @cached_property
    def extremes(self) -> Extremes:
        """They take a pass of their own, which most scalers are spared."""
        work = partial(_extremes_part, self._working, self._baselines, self.zero)
        low, high, sizes = np.stack(list(self._training.map(work, "scaling")), axis=1)
        return Extremes(low.min(axis=0), high.max(axis=0), sizes.sum(axis=0) / self._training.rows)


def _extremes_part(
    working: WorkingRows, baselines: np.ndarray, zero: np.ndarray, part: TrainingPart
) -> np.ndarray:
    rows = part.observations()
    low, high, sizes = np.full((3, len(zero)), [[np.inf], [-np.inf], [0.0]])
    for block in working.blocks(replace(rows, weights=np.ones_like(rows.weights))):
        columns = np.vstack([block.columns, baselines.T @ block.columns])
        low, high = np.minimum(low, columns.min(axis=1)), np.maximum(high, columns.max(axis=1))
        sizes += np.abs(columns - zero[:, None]).sum(axis=1)
    return np.stack([low, high, sizes])


def _noises(design: Design, norms: np.ndarray, resolution: float) -> np.ndarray:
    """Rounding an input x moves a term by ε·|x·∂term/∂x|, in which x has its centre back."""
    terms = design.terms()
    by_term = {key(term): norm for term, norm in zip(terms, norms, strict=False)}
    offsets = [
        sum(abs(x.centre or 0) * by_term.get(rest, norms[0]) for rest, x in less_one(term))
        for term in terms
    ]
    offsets.append(abs(design.target.centre) * norms[0])
    degrees = np.array([*(len(term) or 1 for term in terms), 1])
    return resolution * degrees * norms + ROUNDING * np.array(offsets)


SCALERS: dict[str, Callable[[Statistics], tuple[np.ndarray, np.ndarray]]] = {
    "standard": lambda x: (x.mean, x.sd),
    "minmax": lambda x: (x.extremes.low, x.extremes.high - x.extremes.low),
    "mean": lambda x: (x.zero, x.extremes.mean_size),
    "none": lambda x: (x.zero, np.ones_like(x.zero)),
}


def scaling(scaler: str, statistics: Statistics, intercept: bool) -> tuple[np.ndarray, np.ndarray]:
    shifts, scales = SCALERS[scaler](statistics)
    shifts = shifts.copy() if intercept else np.zeros_like(shifts)
    scales = np.where(scales > 0, scales, 1)
    shifts[0], scales[0] = 0, 1
    return shifts, scales
