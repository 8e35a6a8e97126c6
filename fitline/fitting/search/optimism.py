"""How much the folds flatter a searched model, since the search has seen their rows."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from msgspec import Struct

from fitline.effects.matrix import LinearPredictor
from fitline.fitting.response import Response
from fitline.fitting.rows import Observations
from fitline.fitting.search.candidate import Candidate

ENOUGH_ROWS = 500  # held out, so a large table is searched again only once
FEWEST_FOLDS = 3  # for a search of their own
LEAST_ERROR_SHARE = 0.5  # of a fold's squared error, that the model with all rows is taken to have


class Optimism(Struct, frozen=True):
    """Errors on rows that the search never saw, as multiples of those on the folds."""

    rmse: float = 1.0  # in the target's own units
    residual: float = 1.0  # the mean size, in those of the fit


def optimism(
    best: Candidate, search: Callable[[Observations, int], Candidate], training_rows: int
) -> Optimism:
    """Searches again without each fold in turn. `search` takes the rows and how many folds."""
    sample, rows = best.task.sample, 0
    if 2 * sample.inputs.rows <= training_rows:  # the folds are mostly rows that it never saw
        return Optimism()
    arranged = best.task.kind.trials(sample.fold_rows)
    seen, unseen, shortfalls = np.zeros(2), np.zeros(2), []
    for (folds, held_out), fit in reversed([*zip(arranged, best.fold_fits, strict=True)]):
        if rows >= ENOUGH_ROWS or len(folds) < FEWEST_FOLDS:
            break
        known = sample.take(np.flatnonzero(np.isin(sample.folds, folds)))
        again = search(replace(known, folds=np.searchsorted(folds, known.folds)), len(folds))
        new = sample.take(np.flatnonzero(sample.folds == held_out))
        seen += _errors(new, LinearPredictor(best.design, fit.coefficients), best.response)
        unseen += _errors(new, again.cautious_predictor, again.response)
        shortfalls.append(_free_share(again) / _free_share(best))
        rows += new.inputs.rows
    if not seen.all() or not np.isfinite(unseen).all():
        return Optimism()
    squared, absolute = np.maximum(unseen / seen, 1).tolist()
    # The model has more rows than a fold's has, which counts where terms are many and rows few.
    learning = float(np.clip(np.mean(shortfalls), LEAST_ERROR_SHARE, 1))
    return Optimism((squared * learning) ** 0.5, absolute)


def _free_share(candidate: Candidate) -> float:
    """The share of rows that the fit leaves free. Its squared error goes with the inverse."""
    rows = candidate.task.sample.inputs.rows
    return float(max(rows - 1 - candidate.posterior.freedoms.sum(), 1) / rows)


@np.errstate(over="ignore")
def _errors(rows: Observations, predictor: LinearPredictor, response: Response) -> np.ndarray:
    """The sum of squared errors, and that of the residuals' sizes."""
    fit = predictor(rows.inputs)
    squared = rows.weights @ (rows.actual - response.predict(fit)) ** 2
    return np.array([squared, np.abs(response.pearson(rows.actual, fit)[0]).sum()])
