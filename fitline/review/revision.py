"""One side of a comparison, and its model applied to today's table."""

import math
from dataclasses import dataclass
from typing import Any

from msgspec import UNSET, structs

from fitline import names
from fitline.effects.labels import Labels
from fitline.errors import FitlineError
from fitline.evaluate import evaluate
from fitline.model.file import ModelFile
from fitline.model.forecaster import predictor_on
from fitline.model.matching import match_columns, matched
from fitline.model.metrics import EvaluateMetrics
from fitline.model.predictor import Predictor
from fitline.params import convert
from fitline.review.verdict import SAME
from fitline.split import Dataset, Split, SplitParams
from fitline.split.entry import earlier_splits

_OTHER_ROWS = "The test rows differ, and the base may have trained on today's test rows."


class NoVerdictError(Exception):
    """The message says why, and quotes no cell."""


@dataclass(frozen=True)
class Revision:
    model: ModelFile | None  # None if it can be neither found nor made again
    metrics: dict[str, Any]  # of both files, by keys such as test.rmse
    params: dict[str, Any]  # by keys such as read.dates

    @property
    def rows(self) -> int:
        """That its split covered."""
        return sum(
            self.metrics.get(f"{side}.{key}", 0)
            for side in ("train", "test")
            for key in ("rows", "skipped")
        )

    def got(self, metrics: EvaluateMetrics) -> bool:
        """Whether these are the scores that it recorded."""
        side, scores = ("train", metrics.train) if metrics.test is UNSET else ("test", metrics.test)
        recorded = self.metrics.get(f"{side}.rmse", math.inf)
        are_exact = self.metrics.get(f"{side}.r2") in (1, None) and scores.r2 in (1, None)
        is_close = are_exact or math.isclose(scores.rmse, recorded, rel_tol=SAME)
        return is_close and metrics.split == self.metrics.get("split")


def applied_today(before: Revision, now: Revision, today: Dataset) -> tuple[Predictor, Dataset]:
    """The base's model and its own split, once they have given its own scores on today's table."""
    if before.model is None:
        raise NoVerdictError(
            "The base's model is not in git, in DVC's cache or in its remote, and its params don't "
            "give its recorded RMSE here. Run `dvc push` where it was trained."
        )
    old, new = before.model.encoding.target.labels, today.split.labels
    if old and new and old.positive == new.negative:
        raise NoVerdictError("The base predicts the other label, as `positive` has changed.")
    if any(before.params.get(key) != now.params.get(key) for key in ("horizon", "series")):
        raise NoVerdictError("The test differs, as `horizon` or `series` has changed.")
    splits = _possible_splits(before, now, today)
    columns = {column.name: column for column in today.table.summary.columns}
    needed = before.model.columns
    try:
        found = match_columns(needed, list(columns), "")
    except FitlineError:
        lacking = [name for name in needed if len(names.matches(name, list(columns))) != 1]
        raise NoVerdictError(
            f"Today's table lacks {names.listed(lacking)}, which the base needs."
        ) from None
    found[before.model.encoding.target.column] = today.split.target.name
    base = matched(before.model, {name: columns[spelt] for name, spelt in found.items()})
    fingerprints = []
    for own in splits:
        metrics = evaluate(own, base).metrics
        if before.got(metrics):
            return predictor_on(today, base), own
        fingerprints.append(metrics.split)
    if before.metrics.get("split") not in fingerprints:
        raise NoVerdictError(_OTHER_ROWS)
    raise NoVerdictError(
        "The base's columns hold other values today: it no longer gets its recorded RMSE."
    )


def _possible_splits(before: Revision, now: Revision, today: Dataset) -> list[Dataset]:
    """Either the test rows are the same, or rows have been added since."""
    try:
        params = convert(before.params, SplitParams)
        if before.metrics.get("split") == now.metrics["split"]:
            weight = today.table.summary.column(params.weight, "weight") if params.weight else None
            return [Dataset(today.table, structs.replace(today.split, weight=weight))]
        has_grown = 0 < before.rows < today.split.rows
        splits = [*earlier_splits(today.table, params, before.rows)] if has_grown else []
    except FitlineError:
        raise NoVerdictError(_OTHER_ROWS) from None
    if not splits or _what_is_scored(splits[0].split) != _what_is_scored(today.split):
        raise NoVerdictError(_OTHER_ROWS)
    return splits


def _what_is_scored(split: Split) -> tuple[object, ...]:
    return split.target, split.weight, split.labels or Labels("0", "1")
