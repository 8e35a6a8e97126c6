"""Scoring two models on those of today's test rows that neither has trained on."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from fitline.algebra.block import Dense
from fitline.algebra.totals import UnitTotals
from fitline.errors import FitlineError
from fitline.fitting.response import squared_errors
from fitline.model.file import ModelFile
from fitline.model.forecaster import predictor_on
from fitline.model.notes import FEW
from fitline.model.predictor import Predictor
from fitline.names import counted
from fitline.notes import public_place
from fitline.review.revision import NoVerdictError, Revision, applied_today
from fitline.review.verdict import MIN_UNITS, Differences, Verdict, decide
from fitline.split import Dataset, Split
from fitline.split.dataset import Rows
from fitline.split.keys import TEST

Loss = Callable[[np.ndarray, np.ndarray], np.ndarray]  # of each row's target and prediction


class RisenLoss(NamedTuple):
    """A loss that both models' family has, and that has surely risen."""

    name: str  # of its metric
    verdict: Verdict


@dataclass(frozen=True)
class Comparison:
    verdict: Verdict
    rmse: tuple[float, float]  # the base's, and today's
    unit: str
    rows: int
    after_appending: bool
    worst: list[str]  # where the rows are that got worse by most
    risen_loss: RisenLoss | None = None  # it is looked for unless the verdict is `better`


@dataclass(frozen=True)
class _Scored:
    sums: np.ndarray  # of 1 and, weighted, of the base's losses and the squared targets
    by_row: Differences
    by_unit: tuple[np.ndarray, np.ndarray] | None
    worst: list[tuple[float, str]]


def judge(dataset: Dataset, before: Revision, now: Revision) -> Comparison | str:
    """The comparison, or the reason why there is none."""
    if "test.rows" not in now.metrics:
        return "There are no test rows."
    assert now.model
    try:
        base, own = applied_today(before, now, dataset)
        compare = partial(_compare, dataset, base, predictor_on(dataset, now.model), own)
        comparison = compare(squared_errors)
        if comparison.verdict.word == "better":
            return comparison
        return replace(comparison, risen_loss=_risen_loss(compare, base.model, now.model))
    except NoVerdictError as reason:
        return str(reason)
    except FitlineError:  # its message would quote the cell
        return "The base cannot score today's table. `fitline predict` with it names the cell."


def _risen_loss(
    compare: Callable[[Loss], Comparison], base: ModelFile, new: ModelFile
) -> RisenLoss | None:
    """Squared error hardly tells a good model of a rare event from a useless one. Deviance does."""
    names = [name for name in new.response.losses(0) if name in base.response.losses(0)]
    if not names:
        return None
    verdict = compare(new.response.deviances).verdict
    return RisenLoss(names[0], verdict.of_the_mean()) if verdict.word == "worse" else None


def _compare(
    dataset: Dataset, base: Predictor, new: Predictor, own: Dataset, loss: Loss
) -> Comparison:
    kind, old_kind = dataset.split.kind, own.split.kind
    columns = base.design.columns + new.design.columns + ([old_kind.by.name] if old_kind.by else [])
    sums, by_row = np.zeros(3), Differences.of(np.zeros(0), np.zeros(0))
    worst: list[tuple[float, str]] = []
    units = UnitTotals()
    work = partial(_score_part, base, new, loss, own.split)
    for part in dataset.map(work, "comparing", columns):
        sums, by_row = sums + part.sums, by_row + part.by_row
        worst = sorted(worst + part.worst, reverse=True)[:FEW]
        if part.by_unit:
            units.add(*part.by_unit)
    differences = Differences.of(*units.sums.T) if kind.has_units else by_row
    appended = own.split.rows < dataset.split.rows
    if differences.units < MIN_UNITS:
        which = " that the base never trained on" if appended else ""
        size = counted(differences.units, kind.unit)
        raise NoVerdictError(f"The test set has {size}{which}, and a verdict needs {MIN_UNITS}.")
    base_mse, mean_square = sums[1:] / by_row.n
    rmse = float(np.sqrt(base_mse)), float(np.sqrt(max(base_mse + by_row.d / by_row.n, 0)))
    places = [public_place(where) for rise, where in worst if rise > worst[0][0] / 100]
    verdict = decide(differences, base_mse, negligible_mse=1e-18 * mean_square)
    return Comparison(verdict, rmse, kind.unit, int(sums[0]), appended, places)


def _score_part(base: Predictor, new: Predictor, loss: Loss, old: Split, rows: Rows) -> _Scored:
    old_keys = old.kind.keys(rows.positions, rows.part)
    is_unseen = old.kind.unseen(old_keys, old.lacks(rows.positions, old_keys))
    chosen = np.flatnonzero((rows.labels == TEST) & is_unseen)
    predicted = np.stack([model(rows.part.take(chosen)).prediction for model in (base, new)])
    has_past = ~np.isnan(predicted[0])  # a forecast has no prediction for a series' first row
    chosen, predicted = chosen[has_past], predicted[:, has_past]
    part, actual, weights = rows.part.take(chosen), rows.target[chosen], rows.weights_of(chosen)
    old_errors, new_errors = (weights * loss(actual, own) for own in predicted)
    rises, by_unit = new_errors - old_errors, None
    if rows.split.kind.has_units:
        ids, places = np.unique(rows.units()[chosen], return_inverse=True)
        by_unit = ids, Dense(np.stack([weights, rises])).totals(places, len(ids))
    sums = np.array([len(chosen), old_errors.sum(), weights @ actual**2])
    worst = [(float(rises[row]), part.where(row)) for row in np.argsort(-rises)[:FEW]]
    return _Scored(sums, Differences.of(weights, rises), by_unit, worst)
