"""Scoring the training rows and the test rows of one part."""

from dataclasses import replace

import numpy as np

from fitline.algebra.hashing import scrambled
from fitline.evaluate.naive import Breakdown
from fitline.evaluate.ranking import Ranking
from fitline.evaluate.side import POINT, WORST_ROWS, Side
from fitline.fitting.rows import is_fitted
from fitline.model.forecaster import Forecaster
from fitline.model.notes import OddRow, odd_cells
from fitline.model.predictor import Predictions, Predictor
from fitline.split.dataset import Rows
from fitline.split.keys import TEST, ranks, sampled

SAMPLE_ROWS = 50_000  # of each side


def score_part(predictor: Predictor, test_rows: int, rows: Rows) -> tuple[Side, Side]:
    """The part's training side and its test side. `test_rows` counts those of the whole table."""
    found, train, test = predictor(rows.part), Side(), Side()
    is_training, is_test = is_fitted(rows, predictor.design.complete), rows.labels == TEST
    if found.origins:
        is_training &= found.origins.is_complete
        is_test &= found.origins.has_past
    training, testing = np.flatnonzero(is_training), np.flatnonzero(is_test)
    if len(training):
        scored = _ScoredRows(predictor, rows, found, training, rows.split.train_rows)
        train = scored.training_side(is_shown=not test_rows)
    if len(testing):
        test = _ScoredRows(predictor, rows, found, testing, test_rows).test_side()
    return train, test


def is_covered(actual: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    return (lower <= actual) & (actual <= upper)


class _ScoredRows:
    """The rows of one side that lie in a part, at the places `chosen`. All parts have `total`."""

    def __init__(
        self, predictor: Predictor, rows: Rows, found: Predictions, chosen: np.ndarray, total: int
    ) -> None:
        self._predictor, self._rows, self._found, self._chosen = predictor, rows, found, chosen
        self._actual, self._predicted = rows.target.take(chosen), found.prediction.take(chosen)
        self._weights, self._ranks = rows.weights_of(chosen), ranks(rows.positions.take(chosen))
        self._errors = np.abs(self._actual - self._predicted)
        self._sample = np.flatnonzero(sampled(self._ranks, SAMPLE_ROWS, total))  # among `chosen`
        self._is_small = total <= SAMPLE_ROWS

    def training_side(self, is_shown: bool) -> Side:
        """With no test rows, the page shows these, and lists the worst of them."""
        worst = self._worst() if is_shown else []
        return replace(self._sums(), samples=[self._points()], worst=worst)

    def test_side(self) -> Side:
        """Only test rows get intervals and a fingerprint."""
        lower, upper = self._predictor.bounds(self._found, self._chosen)
        points = self._points()
        points["lower"], points["upper"] = lower[self._sample], upper[self._sample]
        return replace(
            self._sums(),
            covered=int(is_covered(self._actual, lower, upper).sum()),
            fingerprint=int(scrambled(self._ranks ^ (self._actual + 0.0).view(np.uint64)).sum()),
            samples=[points],
            worst=self._worst(),
        )

    def _sums(self) -> Side:
        response = self._predictor.model.response
        actual, weights, errors = self._actual, self._weights, self._errors
        weight = float(weights.sum())
        # Measured from the first value, so that a constant target has a spread of exactly 0.
        mean = float(actual[0] + weights @ (actual - actual[0]) / weight)
        ranking = None
        if "auc" in response.metrics:
            fit = self._found.fit[self._chosen]
            ranking = Ranking.of(fit, actual, weights, is_exact=self._is_small)
        return Side(
            rows=len(actual),
            weight=weight,
            rss=float(weights @ errors**2),
            absolute=float(weights @ errors),
            mean=mean,
            spread=float(weights @ (actual - mean) ** 2),
            deviance=float(weights @ response.deviances(actual, self._predicted)),
            ranking=ranking,
            breakdown=self._breakdown(),
        )

    def _breakdown(self) -> Breakdown | None:
        if not isinstance(self._predictor, Forecaster) or not self._found.origins:
            return None
        history, horizon = self._predictor.past.history, self._predictor.past.horizon
        series = history.places(horizon.series_of(self._rows.part.take(self._chosen)))
        origins, shape = self._found.origins.take(self._chosen), (len(history.ids), horizon.steps)
        return Breakdown.of(self._actual, self._predicted, origins, series, shape)

    def _worst(self) -> list[OddRow]:
        actual, predicted = self._actual, self._predicted
        squares = self._weights * self._errors**2
        worst = np.argpartition(-squares, min(WORST_ROWS, len(squares)) - 1)[:WORST_ROWS]
        places = self._chosen[worst]
        part, inputs = self._rows.part.take(places), self._found.inputs.take(places)
        cells = odd_cells(self._predictor.design, part, inputs, actual[worst])
        odd_rows = [
            OddRow(float(squares[at]), float(actual[at]), float(predicted[at]), *cell)
            for at, cell in zip(worst, cells, strict=True)
        ]
        return sorted(odd_rows, key=lambda row: -row.error)

    def _points(self) -> np.ndarray:
        rows, among = self._rows, self._sample
        places = self._chosen[among]
        part, positions = rows.part.take(places), rows.positions[places]
        points = np.zeros(len(among), POINT)
        points["rank"], points["row"] = self._ranks[among], positions + 1
        points["moment"] = rows.split.kind.moments(positions, part)
        points["actual"], points["predicted"] = self._actual[among], self._predicted[among]
        points["weight"] = self._weights[among]
        points["part"], points["line"] = rows.place.number, part.lines()
        return points
