"""One pass that scores the model on the training and the test rows."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from msgspec import UNSET, structs, to_builtins

from fitline.evaluate.groups import grouped
from fitline.evaluate.notes import score_notes
from fitline.evaluate.ranking import Ranking
from fitline.evaluate.side import POINT, WORST_ROWS, Side
from fitline.fitting.response import Response
from fitline.fitting.rows import is_fitted
from fitline.model.file import Interval, ModelFile
from fitline.model.metrics import FIFTHS, EvaluateMetrics, Scores, likelihood_scores, rounded
from fitline.model.notes import OddRow, odd_cells
from fitline.model.predictor import Predictions, Predictor
from fitline.names import counted
from fitline.notes import Note
from fitline.split.dataset import Dataset, Rows
from fitline.split.keys import TEST, ranks, sampled, scrambled

SAMPLE_ROWS = 50_000  # of each side


@dataclass(frozen=True)
class Evaluation:
    model: ModelFile
    metrics: EvaluateMetrics
    train: Side
    test: Side
    notes: list[Note]

    @property
    def shown(self) -> Side:
        """The test rows, if there are any."""
        return self.test if self.test.rows else self.train


def evaluate(dataset: Dataset, model: ModelFile) -> Evaluation:
    train = test = Side()
    work = partial(_score_part, Predictor(model), dataset.split.test_rows)
    for more_train, more_test in dataset.map(work, "scoring", model.encoding.training_columns):
        train, test = train + more_train, test + more_test
    skipped = dataset.split.train_rows - train.rows
    scores = structs.replace(_scores(train, model), skipped=skipped or UNSET)
    metrics = EvaluateMetrics(train=scores)
    if test.rows:
        # It starts with a letter, or DVC could take it for a number and subtract two of them.
        fingerprint = f"t{test.fingerprint >> 20:011x}"
        metrics = structs.replace(metrics, test=_scores(test, model), split=fingerprint)
        if "rate_by_fifth" in model.response.metrics:
            metrics = _with_rates(metrics, test, model.response)
        if "coverage" in model.response.metrics:
            metrics = _with_coverage(metrics, test, model.interval)
    return Evaluation(model, metrics, train, test, score_notes(dataset, model, train, test))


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
    is_covered = _is_covered(points["actual"], points["lower"], points["upper"])
    fifths = np.array_split(np.argsort(points["predicted"], kind="stable"), len(FIFTHS))
    shares = (rounded(is_covered[own].mean()) for own in fifths)
    return dict(zip(FIFTHS, shares, strict=True))


def _is_covered(actual: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    return (lower <= actual) & (actual <= upper)


def _score_part(predictor: Predictor, test_rows: int, rows: Rows) -> tuple[Side, Side]:
    found, response = predictor(rows.part), predictor.model.response
    training = np.flatnonzero(is_fitted(rows, predictor.design.complete))
    testing = np.flatnonzero(rows.labels == TEST)
    train = _side(response, rows, found, training, rows.split.train_rows)
    test = _side(response, rows, found, testing, test_rows)
    if test.rows:
        test = _examined(test, predictor, rows, found, testing)
    elif train.rows and not test_rows:  # their sample is shown in place of test rows
        train = _examined(train, predictor, rows, found, rows.places(train.sample()["row"] - 1))
    return train, test


def _side(
    response: Response, rows: Rows, found: Predictions, chosen: np.ndarray, total: int
) -> Side:
    if not len(chosen):
        return Side()
    actual, predicted = rows.target[chosen], found.prediction[chosen]
    weights = rows.weights_of(chosen)
    errors, weight = np.abs(actual - predicted), float(weights.sum())
    # Measured from the first value, so that a constant target has a spread of exactly 0.
    mean = float(actual[0] + weights @ (actual - actual[0]) / weight)
    shown = chosen[sampled(ranks(rows.positions[chosen]), SAMPLE_ROWS, total)]
    ranking = None
    if "auc" in response.metrics:
        ranking = Ranking.of(found.fit[chosen], actual, weights, is_exact=total <= SAMPLE_ROWS)
    return Side(
        rows=len(chosen),
        weight=weight,
        rss=float(weights @ errors**2),
        absolute=float(weights @ errors),
        mean=mean,
        spread=float(weights @ (actual - mean) ** 2),
        samples=[_points(rows, found, shown)],
        deviance=float(weights @ response.deviances(actual, predicted)),
        ranking=ranking,
    )


def _examined(
    side: Side, predictor: Predictor, rows: Rows, found: Predictions, chosen: np.ndarray
) -> Side:
    """Adds the intervals, the fingerprint and the worst rows, of rows that include its sample."""
    actual, predicted = rows.target[chosen], found.prediction[chosen]
    weights, positions = rows.weights_of(chosen), rows.positions[chosen]
    lower, upper = predictor.bounds(found, chosen)
    points = side.sample()
    shown = np.searchsorted(positions, points["row"] - 1)
    points["lower"], points["upper"] = lower[shown], upper[shown]
    squares = weights * (actual - predicted) ** 2
    worst = np.argpartition(-squares, min(WORST_ROWS, len(squares)) - 1)[:WORST_ROWS]
    part, inputs = rows.part.take(chosen[worst]), found.inputs.take(chosen[worst])
    cells = odd_cells(predictor.design, part, inputs, actual[worst])
    odd_rows = [
        OddRow(float(squares[at]), float(actual[at]), float(predicted[at]), *cell)
        for at, cell in zip(worst, cells, strict=True)
    ]
    return replace(
        side,
        covered=int(_is_covered(actual, lower, upper).sum()),
        fingerprint=int(scrambled(ranks(positions) ^ (actual + 0.0).view(np.uint64)).sum()),
        samples=[points],
        worst=sorted(odd_rows, key=lambda row: -row.error),
    )


def _points(rows: Rows, found: Predictions, chosen: np.ndarray) -> np.ndarray:
    part, positions = rows.part.take(chosen), rows.positions[chosen]
    points = np.zeros(len(chosen), POINT)
    points["rank"], points["row"] = ranks(positions), positions + 1
    points["moment"] = rows.split.kind.moments(positions, part)
    points["actual"], points["predicted"] = rows.target[chosen], found.prediction[chosen]
    points["weight"] = rows.weights_of(chosen)
    points["part"], points["line"] = rows.place.number, part.lines()
    return points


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
            errors = ", ".join([errors, *likelihood_scores(to_builtins(scores))])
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
