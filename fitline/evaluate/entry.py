"""One pass that scores the model on the training and the test rows."""

import zlib
from dataclasses import dataclass
from functools import partial

import numpy as np
from msgspec import UNSET, structs, to_builtins

from fitline.algebra.order import stable_order
from fitline.evaluate.groups import grouped
from fitline.evaluate.notes import score_notes
from fitline.evaluate.scoring import is_covered, score_part
from fitline.evaluate.side import Side
from fitline.fitting.response import Response
from fitline.model.file import Interval, ModelFile
from fitline.model.forecaster import predictor_on
from fitline.model.metrics import FIFTHS, EvaluateMetrics, Scores, extra_scores, rounded
from fitline.model.predictor import Predictor
from fitline.names import counted
from fitline.notes import Note
from fitline.split.dataset import Dataset


@dataclass(frozen=True)
class Evaluation:
    predictor: Predictor
    metrics: EvaluateMetrics
    train: Side
    test: Side
    notes: list[Note]

    @property
    def model(self) -> ModelFile:
        return self.predictor.model

    @property
    def shown(self) -> Side:
        """The test rows, if there are any."""
        return self.test if self.test.rows else self.train


def evaluate(dataset: Dataset, model: ModelFile) -> Evaluation:
    train = test = Side()
    predictor = predictor_on(dataset, model)
    work = partial(score_part, predictor, dataset.split.test_rows)
    for more_train, more_test in dataset.map(work, "scoring", model.encoding.training_columns):
        train, test = train + more_train, test + more_test
    skipped = dataset.split.train_rows - train.rows
    scores = structs.replace(_scores(train, model), skipped=skipped or UNSET)
    metrics = EvaluateMetrics(train=scores)
    if test.rows:
        # It starts with a letter, or DVC could take it for a number and subtract two of them.
        fingerprint = f"t{(test.fingerprint >> 20) ^ _fingerprint_of_horizon(model):011x}"
        skipped = dataset.split.test_rows - test.rows
        scores = structs.replace(_scores(test, model), skipped=skipped or UNSET)
        if train.breakdown and test.breakdown:
            naive_rmse = test.breakdown.rmse(train.breakdown.better_naive)
            scores = structs.replace(scores, naive_rmse=rounded(naive_rmse))
        metrics = structs.replace(metrics, test=scores, split=fingerprint)
        if "rate_by_fifth" in model.response.metrics:
            metrics = _with_rates(metrics, test, model.response)
        if "coverage" in model.response.metrics:
            metrics = _with_coverage(metrics, test, model.interval)
    return Evaluation(predictor, metrics, train, test, score_notes(dataset, model, train, test))


def _fingerprint_of_horizon(model: ModelFile) -> int:
    """Forecasts from other origins are another test, even on the same rows."""
    if not model.forecast:
        return 0
    horizon = model.forecast.horizon
    return zlib.crc32(repr([horizon.steps, *(key.name for key in horizon.series)]).encode())


def _with_coverage(
    metrics: EvaluateMetrics, test: Side, interval: Interval | None
) -> EvaluateMetrics:
    assert metrics.test is not UNSET
    if not interval or not interval.has_width:
        return structs.replace(metrics, test=structs.replace(metrics.test, coverage=None))
    scores = structs.replace(metrics.test, coverage=rounded(test.covered / test.rows))
    fifths = coverage_by_fifth(test.sample()) or UNSET
    return structs.replace(metrics, test=scores, coverage_by_fifth=fifths)


def _with_rates(metrics: EvaluateMetrics, test: Side, response: Response) -> EvaluateMetrics:
    if test.rows < len(FIFTHS):
        return metrics
    fifths = grouped(test.sample(), response, len(FIFTHS))
    return structs.replace(
        metrics,
        rate_by_fifth=dict(zip(FIFTHS, map(rounded, fifths.actual), strict=True)),
        predicted_by_fifth=dict(zip(FIFTHS, map(rounded, fifths.predicted), strict=True)),
    )


def coverage_by_fifth(points: np.ndarray) -> dict[str, float]:
    if len(points) < len(FIFTHS):
        return {}
    is_inside = is_covered(points["actual"], points["lower"], points["upper"])
    fifths = np.array_split(stable_order(points["predicted"]), len(FIFTHS))
    shares = (rounded(is_inside[own].mean()) for own in fifths)
    return dict(zip(FIFTHS, shares, strict=True))


def _scores(side: Side, model: ModelFile) -> Scores:
    """Row weights are scaled to a mean of 1."""
    total = side.spread + (0 if model.encoding.intercept else side.weight * side.mean**2)
    rss, rmse = side.rss * side.rows / side.weight, np.sqrt(side.rss / side.weight)
    r2 = rounded(1 - side.rss / total) if total else None
    scores = Scores(
        side.rows, rounded(rss), rounded(rmse), rounded(side.absolute / side.weight), r2
    )
    if side.ranking:
        auc = side.ranking.auc()
        scores = structs.replace(scores, auc=None if auc is None else rounded(auc))
    losses = model.response.losses(side.deviance / side.weight)
    return structs.replace(scores, **{name: rounded(loss) for name, loss in losses.items()})


def describe(evaluation: Evaluation) -> list[str]:
    metrics, interval = evaluation.metrics, evaluation.model.interval
    lines = []
    for title, scores in (("Train:", metrics.train), ("Test: ", metrics.test)):
        if scores is not UNSET:
            r2 = "undefined" if scores.r2 is None else f"{scores.r2:.3f}"
            errors = f"RSS {scores.rss:.6g}, RMSE {scores.rmse:.4g}, R² {r2}"
            errors = ", ".join([errors, *extra_scores(to_builtins(scores))])
            lines.append(f"{title} {errors} on {counted(scores.rows, 'row')}.")
            if interval and isinstance(scores.coverage, float):
                promised = 100 * interval.coverage
                lines[-1] += f" The {promised:g}% intervals held {scores.coverage:.1%}."
    if metrics.coverage_by_fifth is not UNSET:
        shares = ", ".join(f"{share:.0%}" for share in metrics.coverage_by_fifth.values())
        lines.append(f"Coverage by fifth of the predictions, from the lowest: {shares}.")
    if metrics.rate_by_fifth is not UNSET and metrics.predicted_by_fifth is not UNSET:
        both = zip(metrics.rate_by_fifth.values(), metrics.predicted_by_fifth.values(), strict=True)
        rates = ", ".join(f"{actual:.1%} ({predicted:.1%})" for actual, predicted in both)
        outcome = evaluation.model.encoding.target.outcome
        lines.append(f"Actual (and predicted) rate of {outcome}, by fifth: {rates}.")
    return lines + [f"Note: {note.text}" for note in evaluation.notes]
