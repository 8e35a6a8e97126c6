"""Some of the training rows, in memory: enough to place knots and to search for terms."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from fitline.effects.design import Design
from fitline.effects.features import Inputs
from fitline.normalise.fitted import Fitted, is_fitted, needed_columns
from fitline.split.dataset import Dataset, Rows
from fitline.split.keys import ranks, sampled

MOST_ROWS = 50_000
MOST_CELLS = 20_000_000


@dataclass(frozen=True)
class Sample:
    """Sorted by fold."""

    inputs: Inputs
    target: np.ndarray  # in its own units
    weights: np.ndarray
    folds: np.ndarray


def draw(dataset: Dataset, design: Design, rows: int, mean_weight: float) -> Sample:
    wanted = min(MOST_ROWS, MOST_CELLS // (len(design.features) + 1))
    work = partial(_draw_part, design, wanted, rows, mean_weight)
    parts = list(dataset.map(work, "sampling", needed_columns(design)))
    target, weights, folds, order = (
        np.concatenate(side) for side in zip(*(p[1:] for p in parts), strict=True)
    )
    kept = np.sort(np.argsort(order)[:wanted])
    kept = kept[np.argsort(folds[kept], kind="stable")]
    inputs = Inputs.joined([part[0] for part in parts])
    return Sample(inputs.take(kept), target[kept], weights[kept], folds[kept])


def _draw_part(
    design: Design, wanted: int, total: int, mean_weight: float, rows: Rows
) -> tuple[Inputs, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    order = ranks(rows.positions, rows.split.kind.seed)
    chosen = np.flatnonzero(is_fitted(rows, design.complete) & sampled(order, wanted, total))
    fitted = Fitted.of(rows, chosen, design, mean_weight)
    weights = np.ones(len(chosen)) if fitted.roots is None else fitted.roots**2
    return fitted.inputs, rows.target[chosen], weights, rows.labels[chosen], order[chosen]
