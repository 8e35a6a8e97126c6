"""Rows that decide a fit or a score."""

import numpy as np
import polars as pl
import pytest

import fitline
from tests.helpers import BOSTON, CASES, boston


def test_a_mistyped_year_is_named(fit_all):
    result = fit_all(CASES / "mistyped-year.csv")
    (note,) = result.model["notes"]
    assert "line 11 (day is " in note and "l2" not in note
    assert "line 11 (see day)" in result.model["public_notes"][0]


def test_a_row_that_is_fitted_exactly_hides_no_influential_one():
    random = np.random.default_rng(0)
    x = random.normal(size=200)
    y = x + random.normal(size=200)
    x[17] = 300
    table = pl.DataFrame({"x": x, "only_once": np.arange(200) == 5, "y": y})
    (note,) = fitline.fit(table, train_fraction=1).file.notes
    assert 'row 17 (x is "300")' in note


@pytest.mark.parametrize("column", ["NOX", "LSTAT", "MEDV"])
@pytest.mark.parametrize("is_training", [True, False])
def test_one_wild_cell_is_named(run, column, is_training):
    row = int(np.flatnonzero(run(BOSTON).is_training == is_training)[7])
    table = boston()
    table[row, column] = 123456
    notes = [line for line in run(table, lr="auto").output.splitlines() if line.startswith("Note")]
    assert len(notes) == 1 and f'line {row + 2} ({column} is "123456")' in notes[0]


@pytest.mark.parametrize("seed", range(8))
def test_boston_gets_no_note(run, seed):
    assert "Note" not in run(BOSTON, seed=seed).output


@pytest.mark.parametrize("totals", [0, 1, 2])
def test_a_total_that_was_kept_is_named_and_is_no_leak(totals):
    random = np.random.default_rng(0)
    x = random.uniform(1, 9, 300)
    table = pl.DataFrame({"shop": ["a", "b"] * 150, "x": x, "y": 30 + x + random.normal(size=300)})
    table = pl.concat([table, *[table.sum().with_columns(shop=pl.lit("Total"))] * totals])
    notes = fitline.fit(table, train_fraction=1, read={"totals": "keep"}).file.notes
    assert len(notes) == bool(totals)
    assert all("variance of y" in note and "row 300" in note for note in notes)


@pytest.mark.parametrize("weight", [1, 5])
def test_one_wild_row_on_the_line_is_no_leak(weight):
    random = np.random.default_rng(0)
    x, weights = np.append(random.normal(size=300), 1e5), [1] * 300 + [weight]
    table = pl.DataFrame({"x": x, "w": weights, "y": 2 * x + random.normal(size=301)})
    assert "leak" not in " ".join(fitline.fit(table, weight="w", train_fraction=1).file.notes)


def test_a_leak_is_named_beside_a_large_sale_and_its_refund():
    net = np.append(np.random.default_rng(0).normal(0, 100, 300), [30_000, -30_000])
    model = fitline.fit(pl.DataFrame({"net": net, "y": (1.19 * net).round(2)}), train_fraction=1)
    assert "y follows almost exactly from net" in model.file.notes[0]


@pytest.mark.parametrize("seed", range(5))
def test_a_leak_is_named_beside_extreme_rows(seed):
    net = np.random.default_rng(seed).lognormal(5, 1.5, 300).round(2)
    model = fitline.fit(pl.DataFrame({"net": net, "y": (1.19 * net).round(2)}), train_fraction=1)
    assert "y follows almost exactly from net" in model.file.notes[0]
