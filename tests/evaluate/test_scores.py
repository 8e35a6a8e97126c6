"""What `evaluate` measures and notices."""

import numpy as np
import polars as pl
import pytest

from tests.helpers import mixed_table, numeric_table


def test_copies_are_named_only_if_they_flatter(run):
    narrow, wide = numeric_table(rows=300), numeric_table(rows=100, columns=50, noise=5)
    assert "copies of training rows" in run(pl.concat([wide, wide]), solver="exact").output
    assert "copies of" not in run(pl.concat([narrow, narrow])).output


def test_weights_count_in_the_metrics_and_zeros_are_set_aside(run):
    table = mixed_table(rows=600).insert_column(0, pl.Series("w", np.linspace(0.2, 9, 600)))
    result = run(table, weight="w")
    test = table.filter(~result.is_training)
    found = result.load().predict(test.drop("w"))
    errors, weights = (
        (test["price"] - found["prediction"]).to_numpy(),
        test["w"].to_numpy() / test["w"].mean(),
    )
    held = test["price"].is_between(found["lower"], found["upper"]).to_numpy()
    assert [result.scores["test"][key] for key in ("rss", "mae", "coverage")] == pytest.approx(
        [weights @ errors**2, np.mean(weights * np.abs(errors)), np.mean(held)], rel=1e-6
    )
    padded = pl.concat(
        [table[:50].with_columns(w=0.0, price=1e9), table.with_columns(pl.col("w") * 1000)]
    )
    assert run(padded, weight="w").scores == result.scores
