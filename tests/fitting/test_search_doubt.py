"""terms: auto is honest about rows that it hasn't seen, and about those past its range."""

from unittest import mock

import numpy as np
import polars as pl
import pytest

import fitline
from benchmarks.doubt import FEW_ROWS, searched_figures
from benchmarks.situations import wild_cells
from fitline.fitting.search.pairs import PairScreen
from tests.helpers import CASES, numeric_table


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "runs"),
    [
        ("100 × 60, one matters", 4),
        ("500 × 100, ten matter", 2),
        ("8 × 3, one matters", 50),
    ],
)
def test_its_intervals_and_cv_rmse_hold_on_few_rows(name, runs):
    coverage, cv_over_true, over_lasso = searched_figures(*FEW_ROWS[name], runs)
    assert coverage >= 0.85 and 0.85 < cv_over_true < 1.15 and over_lasso < 1.15


@pytest.mark.slow
def test_cv_rmse_allows_for_the_rows_that_a_fold_lacks():
    _, cv_over_true, _ = searched_figures(rows=40, columns=24, matter=24, runs=12)
    assert 0.85 < cv_over_true < 1.15


def test_with_most_rows_outside_its_sample_it_searches_once(monkeypatch):
    monkeypatch.setattr("fitline.fitting.rows.MOST_SAMPLED_ROWS", 150)
    with mock.patch("fitline.fitting.search.entry.PairScreen", side_effect=PairScreen) as screen:
        fitline.fit(numeric_table(rows=400), terms="auto")
    assert screen.call_count == 1


def predicted(name, **params):
    model = fitline.fit(CASES / f"{name}.csv", terms="auto", **params)
    return model, model.predict(pl.read_csv(CASES / f"{name}-new.csv"))


def test_a_line_goes_on_and_its_interval_covers_staying_flat(caplog):
    _, found = predicted("straight-on")
    assert found["prediction"][0] == pytest.approx(55, abs=2.5)
    assert found["lower"][0] < 40 and found["upper"][0] > 55
    assert "outside the training range: x (1 row)" in caplog.text


def test_no_limit_caps_a_line_short_of_a_wild_value():
    year = np.repeat(np.arange(2010, 2020), 20)
    y = 10 * (year - 2000) + np.random.default_rng(0).normal(size=200)
    model = fitline.fit(pl.DataFrame({"year": year, "y": y}), terms="auto")
    later, mistyped = model.predict(pl.DataFrame({"year": [2035, 20150]}))["prediction"]
    assert later == pytest.approx(350, abs=5) and mistyped < 300


def falling(start):
    """The interval at x = 15 of a line that falls by 8 for each x, from 0 to 10."""
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 300)
    table = pl.DataFrame({"x": x, "y": (start - 8 * x + rng.normal(size=300)).clip(0)})
    return fitline.fit(table, terms="auto").predict(pl.DataFrame({"x": [15]})).row(0, named=True)


def test_the_interval_of_a_falling_line_covers_going_on_below_zero():
    found = falling(start=100)
    assert found["prediction"] == 0
    assert -25 < found["lower"] < -20 and found["upper"] > 20


def test_no_interval_passes_a_zero_that_targets_have_stopped_at():
    assert falling(start=79)["lower"] == 0


def test_a_plateau_stays_flat():
    assert predicted("plateau")[1]["prediction"].to_list() == pytest.approx([100] * 3, abs=2)


def test_no_limit_caps_a_trend_in_time(caplog):
    model, found = predicted("growth", split="ordered", split_by="month")
    assert "split: ordered" not in caplog.text
    assert found["prediction"].to_list() == pytest.approx([1052, 1440, 2305], rel=0.02)
    parts = model.explain(pl.read_csv(CASES / "growth-new.csv"))
    assert (parts["(limit)"] == 0).all()
    np.testing.assert_allclose(np.exp(parts.sum_horizontal()), found["prediction"])


@pytest.mark.parametrize("params", [{}, {"split": "ordered", "split_by": "year"}], ids=str)
def test_a_quickening_rise_goes_on(params):
    years = np.arange(480) / 12
    noise = np.random.default_rng(0).normal(0, 0.3, 480)
    y = 315 + 0.8 * years + 0.012 * years**2 + 3 * np.sin(2 * np.pi * years) + noise
    table = pl.DataFrame({"year": 1960 + years, "month": np.arange(480) % 12, "y": y})
    found = fitline.fit(table[:420], terms="auto", **params).predict(table[420:])
    assert (found["prediction"] - table["y"][420:]).abs().max() < 4


@pytest.mark.parametrize("phase", [0, 1.5])
def test_a_season_is_not_carried_on_as_a_trend(phase, caplog):
    days, known = np.arange(3 * 365), 2 * 365
    y = 100 + 0.02 * days + 20 * np.sin(2 * np.pi * days / 365.25 + phase)
    y += np.random.default_rng(0).normal(0, 3, len(days))
    table = pl.DataFrame({"day": days.astype("datetime64[D]"), "y": y})
    found = fitline.fit(table[:known], terms="auto").predict(table[known:])
    assert found["prediction"][-1] == pytest.approx(y[-1], abs=15)
    assert pl.Series(y[known:]).is_between(found["lower"], found["upper"]).mean() > 0.85
    assert "`split: ordered`: day (365 rows)" in caplog.text


def test_the_interval_of_a_clipped_line_covers_going_on():
    table, _ = wild_cells(np.random.default_rng(0))
    new = table.median().with_columns(column_1=500.0)
    found = fitline.fit(table, terms="auto").predict(new)
    assert found["prediction"][0] < 6 and found["upper"][0] > 50
