"""One pass that scores the model on the training and the test rows."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from msgspec import UNSET, structs

from fitline.evaluate.notes import score_notes
from fitline.evaluate.side import POINT, WORST_ROWS, Side
from fitline.fitting.rows import is_fitted
from fitline.model.file import ModelFile
from fitline.model.metrics import FIFTHS, EvaluateMetrics, Scores, rounded
from fitline.model.notes import Note, odd_row
from fitline.model.predictor import Predictions, Predictor
from fitline.names import counted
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
    metrics = EvaluateMetrics(
        train=structs.replace(_scores(train, model), skipped=skipped or UNSET)
    )
    if test.rows:
        has_intervals = model.interval and model.interval.has_width
        coverage = rounded(test.covered / test.weight) if has_intervals else None
        metrics = structs.replace(
            metrics,
            test=structs.replace(_scores(test, model), coverage=coverage),
            coverage_by_fifth=(has_intervals and coverage_by_fifth(test.sample())) or UNSET,
            # It starts with a letter, or DVC could take it for a number and subtract two of them.
            split=f"t{test.fingerprint >> 20:011x}",
        )
    return Evaluation(model, metrics, train, test, score_notes(dataset, model, train, test))


def coverage_by_fifth(points: np.ndarray) -> dict[str, float]:
    if len(points) < len(FIFTHS):
        return {}
    fifths = np.array_split(points[np.argsort(points["predicted"], kind="stable")], len(FIFTHS))
    return {
        name: rounded(
            np.average(
                _is_covered(own["actual"], own["lower"], own["upper"]), weights=own["weight"]
            )
        )
        for name, own in zip(FIFTHS, fifths, strict=True)
    }


def _is_covered(actual: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    return (lower <= actual) & (actual <= upper)


def _score_part(predictor: Predictor, test_rows: int, rows: Rows) -> tuple[Side, Side]:
    found = predictor(rows.part)
    training = np.flatnonzero(is_fitted(rows, predictor.design.complete))
    testing = np.flatnonzero(rows.labels == TEST)
    train, test = (
        _side(rows, found, training, rows.split.train_rows),
        _side(rows, found, testing, test_rows),
    )
    if test.rows:
        test = _examined(test, predictor, rows, found, testing)
    elif train.rows and not test_rows:  # a sample of these is shown in their place
        shown = training[
            sampled(ranks(rows.positions[training]), SAMPLE_ROWS, rows.split.train_rows)
        ]
        train = _examined(train, predictor, rows, found, shown)
    return train, test


def _side(rows: Rows, found: Predictions, chosen: np.ndarray, total: int) -> Side:
    if not len(chosen):
        return Side()
    actual, predicted, weights = (
        rows.target[chosen],
        found.prediction[chosen],
        rows.weights_of(chosen),
    )
    errors, weight = np.abs(actual - predicted), float(weights.sum())
    # Measured from the first value, so that a constant target has a spread of exactly 0.
    mean = float(actual[0] + weights @ (actual - actual[0]) / weight)
    shown = chosen[sampled(ranks(rows.positions[chosen]), SAMPLE_ROWS, total)]
    return Side(
        rows=len(chosen),
        weight=weight,
        rss=float(weights @ errors**2),
        absolute=float(weights @ errors),
        mean=mean,
        spread=float(weights @ (actual - mean) ** 2),
        samples=[_points(rows, found, shown)],
    )


def _examined(
    side: Side, predictor: Predictor, rows: Rows, found: Predictions, chosen: np.ndarray
) -> Side:
    """With the intervals, the fingerprint and the worst rows, of rows that include its sample."""
    actual, predicted, weights = (
        rows.target[chosen],
        found.prediction[chosen],
        rows.weights_of(chosen),
    )
    lower, upper = predictor.bounds(found, chosen)
    points = side.samples[0].copy()
    shown = np.searchsorted(rows.positions[chosen], points["row"] - 1)
    points["lower"], points["upper"] = lower[shown], upper[shown]
    squares = weights * (actual - predicted) ** 2
    return replace(
        side,
        covered=float(weights @ _is_covered(actual, lower, upper)),
        fingerprint=int(
            scrambled(ranks(rows.positions[chosen]) ^ (actual + 0.0).view(np.uint64)).sum()
        ),
        samples=[points],
        worst=[
            odd_row(
                predictor.design,
                rows.part,
                found.inputs,
                chosen[at],
                squares[at],
                actual[at],
                predicted[at],
            )
            for at in np.argsort(-squares)[:WORST_ROWS]
        ],
    )


def _points(rows: Rows, found: Predictions, chosen: np.ndarray) -> np.ndarray:
    points, part, positions = (
        np.zeros(len(chosen), POINT),
        rows.part.take(chosen),
        rows.positions[chosen],
    )
    points["rank"], points["row"] = ranks(positions), positions + 1
    points["moment"] = rows.split.kind.moments(positions, part)
    points["actual"], points["predicted"] = rows.target[chosen], found.prediction[chosen]
    points["weight"], points["part"], points["line"] = (
        rows.weights_of(chosen),
        rows.place.number,
        part.lines(),
    )
    return points


def _scores(side: Side, model: ModelFile) -> Scores:
    """With the weights scaled to a mean of 1."""
    total = side.spread + (0 if model.encoding.intercept else side.weight * side.mean**2)
    return Scores(
        side.rows,
        rounded(side.rss * side.rows / side.weight),
        rounded(np.sqrt(side.rss / side.weight)),
        rounded(side.absolute / side.weight),
        rounded(1 - side.rss / total) if total else None,
    )


def describe(evaluation: Evaluation) -> list[str]:
    metrics, interval = evaluation.metrics, evaluation.model.interval
    lines = []
    for title, scores in (("Train:", metrics.train), ("Test: ", metrics.test)):
        if scores is not UNSET:
            r2 = "undefined" if scores.r2 is None else f"{scores.r2:.3f}"
            lines.append(
                f"{title} RSS {scores.rss:.6g}, RMSE {scores.rmse:.4g}, R² {r2} on "
                f"{counted(scores.rows, 'row')}."
            )
            if interval and isinstance(scores.coverage, float):
                lines[-1] += (
                    f" The {100 * interval.coverage:g}% intervals held {scores.coverage:.1%}."
                )
    if metrics.coverage_by_fifth is not UNSET:
        shares = ", ".join(f"{share:.0%}" for share in metrics.coverage_by_fifth.values())
        lines.append(f"Coverage by fifth of the predictions, from the lowest: {shares}.")
    return lines + [f"Note: {note.text}" for note in evaluation.notes]
