"""Scoring two models on today's test rows."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from msgspec import structs

from fitline import names
from fitline.errors import FitlineError
from fitline.model.predictor import Predictor
from fitline.project.revisions import Revision
from fitline.review.verdict import MIN_UNITS, SAME, Differences, Verdict, decide
from fitline.split.cuts import keys_at
from fitline.split.dataset import Dataset, Rows
from fitline.split.keys import GROUP_BITS, labels
from fitline.split.rule import TEST, Key

BLOCKS = 8
UNITS = {"random": "row", "group": "group", "ordered": "block"}


@dataclass(frozen=True)
class _Scored:
    base_rss: float
    squares: float  # of the target
    rows: Differences  # with each row as a unit
    clusters: tuple[np.ndarray, np.ndarray, np.ndarray] | None  # each one's number, rows and total


def judge(dataset: Dataset, before: Revision, now: Revision) -> Verdict | str:
    """The verdict, or the reason why there is none."""
    if "test.rows" not in now.metrics:
        return "There are no test rows."
    if before.metrics.get("split") != now.metrics["split"]:
        return "The test rows differ, and the base may have trained on today's test rows."
    by_name = {column.name: column for column in dataset.table.columns}
    found = {name: names.matches(name, list(by_name)) for name in before.model.encoding.columns}
    if lacking := [name for name, own in found.items() if not own]:
        return f"Today's table lacks {names.listed(lacking)}, which the base needs."
    encoding = before.model.encoding.reading({name: by_name[own[0]] for name, own in found.items()})
    base = Predictor(structs.replace(before.model, encoding=encoding))
    try:
        sums, base_mse, mean_square = _differences(
            dataset, base, Predictor(now.model), now.metrics["test.rows"]
        )
    except FitlineError as error:
        return f"The base cannot score today's table: {error}"
    negligible = 1e-18 * mean_square
    if not math.isclose(
        base_mse, before.metrics["test.rmse"] ** 2, rel_tol=SAME, abs_tol=negligible
    ):
        return (
            "The base's columns hold other values today: "
            f"it gets a test RMSE of {math.sqrt(base_mse):.6g} "
            f"on them, and got {before.metrics['test.rmse']:.6g} on its own."
        )
    if sums.units < MIN_UNITS:
        unit = UNITS[dataset.rule.method]
        return (
            f"The test set has {names.counted(sums.units, unit)}, and a verdict needs {MIN_UNITS}."
        )
    return decide(sums, base_mse, negligible)


def _differences(
    dataset: Dataset, base: Predictor, new: Predictor, rows: int
) -> tuple[Differences, float, float]:
    blocks = []
    if dataset.rule.method == "ordered":
        first = sum(dataset.counts) - rows
        blocks = keys_at(dataset, [first + rows * block // BLOCKS for block in range(1, BLOCKS)])
    columns = base.encoding.columns + new.encoding.columns
    by_row = Differences.of(np.zeros(0), np.zeros(0))
    counts, totals = np.zeros((2, 1 << GROUP_BITS))
    base_rss = squares = 0.0
    for part in dataset.map(partial(_score_part, base, new, blocks), "comparing", columns):
        base_rss, squares, by_row = (
            base_rss + part.base_rss,
            squares + part.squares,
            by_row + part.rows,
        )
        if part.clusters:
            numbers, count, total = part.clusters
            counts[numbers] += count
            totals[numbers] += total
    sums = Differences.of(counts[counts > 0], totals[counts > 0]) if counts.any() else by_row
    return sums, base_rss / rows, squares / rows


def _score_part(base: Predictor, new: Predictor, blocks: list[Key], rows: Rows) -> _Scored:
    is_test = rows.labels == TEST
    batch, actual = rows.batch.filter(is_test), rows.target[is_test]
    unbounded = np.zeros(len(actual), bool)
    old_errors, new_errors = (
        (actual - model(batch, unbounded).prediction) ** 2 for model in (base, new)
    )
    differences = new_errors - old_errors
    scored = _Scored(
        float(old_errors.sum()),
        float(np.sum(actual**2)),
        Differences.of(np.ones(len(actual)), differences),
        None,
    )
    if rows.rule.method == "random":
        return scored
    units = rows.keys if rows.rule.method == "group" else labels(rows.keys, rows.positions, blocks)
    numbers, places, counts = np.unique(units[is_test], return_inverse=True, return_counts=True)
    return replace(scored, clusters=(numbers, counts, np.bincount(places, differences)))
