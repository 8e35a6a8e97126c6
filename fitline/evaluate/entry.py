"""One pass that scores the model on the training and the test rows."""

from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
from msgspec import UNSET, structs

from fitline.model.file import ModelFile
from fitline.model.metrics import EvaluateMetrics, Scores, rounded
from fitline.model.predictor import Predictions, Predictor
from fitline.names import counted
from fitline.split.dataset import Dataset, Rows
from fitline.split.keys import scrambled
from fitline.split.rule import TEST

SAMPLE_ROWS = 2_000
_POINT = np.dtype([("rank", "u8"), ("row", "u8"), ("actual", "f8"), ("predicted", "f8")])


@dataclass(frozen=True)
class Side:
    """Sums over some training rows, or some test rows."""

    rows: int
    rss: float
    absolute: float
    covered: int
    mean: float
    spread: float  # the target's sum of squares about `mean`
    fingerprint: int
    sample: np.ndarray  # the rows of lowest rank, which is a hash of the position

    def __add__(self, other: "Side") -> "Side":
        if not self.rows or not other.rows:
            return self if self.rows else other
        rows, shift = self.rows + other.rows, other.mean - self.mean
        sample = np.concatenate([self.sample, other.sample])
        return Side(
            rows,
            self.rss + other.rss,
            self.absolute + other.absolute,
            self.covered + other.covered,
            self.mean + shift * other.rows / rows,
            self.spread + other.spread + shift**2 * self.rows * other.rows / rows,
            (self.fingerprint + other.fingerprint) % 2**64,
            sample[_lowest(sample["rank"])],
        )


@dataclass(frozen=True)
class Evaluation:
    metrics: EvaluateMetrics
    train: Side
    test: Side


def evaluate(dataset: Dataset, model: ModelFile) -> Evaluation:
    parts = dataset.map(partial(_score_part, Predictor(model)), "scoring", model.encoding.columns)
    train, test = reduce(lambda sums, part: (sums[0] + part[0], sums[1] + part[1]), parts)
    metrics = EvaluateMetrics(train=_scores(train, model))
    if test.rows:
        coverage = (
            rounded(test.covered / test.rows) if model.interval and model.interval.sd else None
        )
        scores = structs.replace(_scores(test, model), coverage=coverage)
        # It starts with a letter, or DVC could take it for a number and subtract two of them.
        metrics = structs.replace(metrics, test=scores, split=f"t{test.fingerprint >> 20:011x}")
    return Evaluation(metrics, train, test)


def _score_part(predictor: Predictor, rows: Rows) -> tuple[Side, Side]:
    is_test = rows.labels == TEST
    predictions = predictor(rows.batch, bounded=is_test)
    return _side(rows, predictions, np.flatnonzero(~is_test)), _side(
        rows, predictions, np.flatnonzero(is_test)
    )


def _side(rows: Rows, predictions: Predictions, chosen: np.ndarray) -> Side:
    actual, predicted, positions = (
        rows.target[chosen],
        predictions.prediction[chosen],
        rows.positions[chosen],
    )
    residuals = actual - predicted
    # Measured from the first value, so that a constant target has a spread of exactly 0.
    mean = float(actual[0] + np.mean(actual - actual[0])) if len(actual) else 0.0
    ranks = scrambled(positions + 1)
    lowest = _lowest(ranks)
    sample = np.rec.fromarrays(
        [ranks[lowest], positions[lowest] + 1, actual[lowest], predicted[lowest]], _POINT
    )
    return Side(
        len(actual),
        float(np.sum(residuals**2)),
        float(np.sum(np.abs(residuals))),
        int(
            np.count_nonzero(
                (predictions.lower[chosen] <= actual) & (actual <= predictions.upper[chosen])
            )
        ),
        mean,
        float(np.sum((actual - mean) ** 2)),
        int(scrambled(ranks ^ (actual + 0.0).view(np.uint64)).sum()),
        sample,
    )


def _lowest(ranks: np.ndarray) -> np.ndarray:
    if len(ranks) <= SAMPLE_ROWS:
        return np.arange(len(ranks))
    return np.sort(np.argpartition(ranks, SAMPLE_ROWS)[:SAMPLE_ROWS])


def _scores(side: Side, model: ModelFile) -> Scores:
    total = side.spread + (0 if model.encoding.intercept else side.rows * side.mean**2)
    return Scores(
        side.rows,
        rounded(side.rss),
        rounded(np.sqrt(side.rss / side.rows)),
        rounded(side.absolute / side.rows),
        rounded(1 - side.rss / total) if total else None,
    )


def sample_csv(evaluation: Evaluation) -> bytes:
    """The test sample for DVC's plots, or the training sample if there is no test set."""
    side = evaluation.test if evaluation.test.rows else evaluation.train
    lines = [
        f"{row},{actual:.7g},{predicted:.7g},{actual - predicted:.7g}\n"
        for _, row, actual, predicted in side.sample.tolist()
    ]
    return "".join(["row,actual,predicted,residual\n", *lines]).encode()


def describe(metrics: EvaluateMetrics, model: ModelFile) -> list[str]:
    lines = []
    for title, scores in (("Train:", metrics.train), ("Test: ", metrics.test)):
        if scores is not UNSET:
            r2 = "undefined" if scores.r2 is None else f"{scores.r2:.3f}"
            lines.append(
                f"{title} RSS {scores.rss:.6g}, RMSE {scores.rmse:.4g}, "
                f"R² {r2} on {counted(scores.rows, 'row')}."
            )
            if model.interval and isinstance(scores.coverage, float):
                lines[-1] += (
                    f" The {100 * model.interval.coverage:g}% intervals held {scores.coverage:.1%}."
                )
    return lines
