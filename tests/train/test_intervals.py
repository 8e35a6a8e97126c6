"""Prediction intervals hold what they promise."""

import numpy as np
import polars as pl
import pytest

import fitline
from tests.helpers import CASES, numeric_table


def test_intervals_follow_noise_that_grows():
    random = np.random.default_rng(0)
    x = random.uniform(1, 10, 20_000)
    table = pl.DataFrame({"x": x, "y": 5 * x + x * random.gumbel(size=len(x))})
    fifths = {
        errors: fitline.fit(table, errors=errors).metrics["coverage_by_fifth"].values()
        for errors in ("auto", "classical")
    }
    assert max(abs(share - 0.9) for share in fifths["auto"]) < 0.03 < 0.9 - min(fifths["classical"])


@pytest.mark.parametrize(
    ("rows", "columns", "l2"),
    [
        (15, 3, 0),
        (100, 10, 0),
        (60, 10, 0.01),
        (60, 10, 3),
        (60, 10, "auto"),
        (60, 50, 0.001),
        (40, 200, "auto"),
    ],
)
@pytest.mark.slow
def test_intervals_hold_their_share_of_new_rows(rows, columns, l2):
    held = []
    for seed in range(120 if rows < 20 else 40):
        table = numeric_table(seed, rows + 500, columns, noise=4)
        model = fitline.fit(table[:rows], l2=l2, solver="exact", train_fraction=1)
        new = model.predict(table[rows:])
        held.append(table["y"][rows:].is_between(new["lower"], new["upper"]).mean())
    assert 0.88 <= np.mean(held) <= 0.92


@pytest.mark.parametrize("errors", ["auto", "classical"])
def test_intervals_count_rows_and_not_weights(run, errors):
    table = pl.read_csv(CASES / "group-means.csv")
    result = run(table, weight="n", errors=errors)
    tested = table.filter(~result.is_training)
    found = result.load().predict(tested)
    held = tested["y"].is_between(found["lower"], found["upper"]).mean()
    assert held > 0.85 and result.scores["test"]["coverage"] == pytest.approx(held)


def test_intervals_hold_for_a_table_that_is_sorted_by_its_target():
    random = np.random.default_rng(0)
    levels = random.integers(2, size=10_000)
    table = pl.DataFrame({"c": np.array(["a", "b"])[levels], "y": random.normal(levels)})
    assert fitline.fit(table.sort("y")).metrics["test"]["coverage"] == pytest.approx(0.9, abs=0.02)
