"""Errors and intervals where the best possible are known."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from fitline.train.ahead import ForecastErrors
from tests.past.helpers import by_quarter, fitted, rmse, sales, with_predictions

DAYS = 500
WEEKS = np.arange(160)


def panel(values):
    """A row of `values` for each store, by day, with the rows that are held out marked."""
    days = pd.date_range("2020-01-01", periods=DAYS).to_numpy()
    return pl.DataFrame(
        {
            "store": np.repeat(np.arange(len(values)), DAYS),
            "week": np.tile(days, len(values)),
            "units": values.ravel(),
        }
    )


def held_out(table, **params):
    rows = with_predictions(fitted(table, horizon=9, **params), table)
    return rows.filter(pl.col("week").rank("dense") > 0.8 * DAYS).with_columns(
        error=pl.col("units") - pl.col("prediction"),
        width=pl.col("upper") - pl.col("lower"),
        is_held=pl.col("units").is_between("lower", "upper"),
    )


def test_a_random_walks_interval_grows_with_the_root_of_the_steps():
    rows = held_out(panel(1000 + np.random.default_rng(0).normal(size=(60, DAYS)).cumsum(axis=1)))
    by_step = rows.group_by("ahead").agg(pl.col("width", "is_held").mean()).sort("ahead")
    np.testing.assert_allclose(by_step["width"], 2 * 1.645 * np.sqrt(by_step["ahead"]), rtol=0.2)
    np.testing.assert_allclose(by_step["is_held"], 0.9, atol=0.04)


def test_each_series_gets_the_interval_of_its_own_noise():
    sds = np.repeat([1, 10], 20)
    rows = held_out(panel(100 + sds[:, None] * np.random.default_rng(0).normal(size=(40, DAYS))))
    by_sd = (
        rows.group_by(pl.col("store") // 20).agg(pl.col("width", "is_held").mean()).sort("store")
    )
    np.testing.assert_allclose(by_sd["width"], [3.29, 32.9], rtol=0.12)
    np.testing.assert_allclose(by_sd["is_held"], 0.9, atol=0.025)


def test_unlike_series_in_one_table_each_come_near_their_best():
    random = np.random.default_rng(0)
    noise = random.normal(size=(3, 10, DAYS))
    weekly = random.normal(0, 9, (10, 7))[:, np.arange(DAYS) % 7]
    rows = held_out(
        panel(
            np.vstack([200 + noise[0].cumsum(axis=1), 1e6 + 1e4 * noise[1], 50 + weekly + noise[2]])
        )
    )
    errors = [rmse(rows.filter(pl.col("store") // 10 == kind)["error"]) for kind in range(3)]
    assert np.all(np.divide(errors, [np.sqrt(5), 1e4, 1]) < [1.05, 1.05, 1.15])


def test_a_yearly_peak_is_found_in_daily_rows():
    steps = np.arange(5 * 364)
    units = np.random.default_rng(0).normal(100, 2, len(steps)) + 30 * (steps % 364 == 5)
    days = pd.date_range("2018-01-01", periods=len(steps)).to_numpy()
    table = pl.DataFrame({"store": "a", "week": days, "units": units})
    found = fitted(table, horizon=9, train_fraction=1).forecast(table)["prediction"]
    assert found.arg_max() == 5 and found.max() > 107


def test_random_walks_get_little_effect_of_the_week_or_the_month():
    days, importance = pd.date_range("2018-01-01", periods=1200).to_numpy(), 0
    for seed in range(6):
        units = 1000 + np.random.default_rng(seed).normal(size=1200).cumsum()
        table = pl.DataFrame({"store": "a", "week": days, "units": units})
        effects = fitted(table, horizon=14, terms="auto").file.effects
        importance += sum(
            effect.importance for effect in effects if effect.name.startswith("week.")
        )
    assert 1000 * importance / 6 < 0.5  # in steps of the walk


def test_a_new_series_has_the_interval_that_the_others_needed_when_they_were_new():
    random = np.random.default_rng(0)
    table = panel(
        100 + random.normal(0, 9, (90, 7))[:, np.arange(DAYS) % 7] + random.normal(size=(90, DAYS))
    )
    found = fitted(table, horizon=3).forecast(table.filter(pl.col("week").rank("dense") <= 2))
    both = found.join(table, on=["store", "week"])
    assert 0.8 < both.select(pl.col("units").is_between("lower", "upper").mean()).item() < 0.97


def steady_stores():
    """Twelve, with the same season and a noise of 5%."""
    season = 1 + 0.3 * np.sin(2 * np.pi * np.tile(WEEKS, 12) / 52)
    noise = np.random.default_rng(0).normal(1, 0.05, len(season))
    return sales(12).with_columns(units=200 * season * noise)


@pytest.mark.parametrize(
    ("units", "low", "high"),
    [
        (np.where(WEEKS < 148, 1000, 500), 450, 600),
        (np.where(WEEKS < 140, 1000, 10), 0, 100),
        (3000 * 0.98**WEEKS, 70, 140),
        (30 * 1.02**WEEKS, 620, 820),
        (np.where(WEEKS == 107, 10_000, 100), 85, 115),
        (np.where(WEEKS == 107, -3_000, 100), 85, 115),
    ],
    ids=[
        "halved",
        "collapsed",
        "fading",
        "growing",
        "a bulk order a year ago",
        "a return a year ago",
    ],
)
def test_a_series_unlike_the_steady_ones_that_the_model_knows(units, low, high):
    table, noise = steady_stores(), np.random.default_rng(1).normal(1, 0.03, 160)
    odd = table[:160].with_columns(units=units * noise)
    assert low < fitted(table, terms="auto").forecast(odd)["prediction"][0] < high


@pytest.mark.parametrize("before", [0, 20])
@pytest.mark.parametrize("launch", [52, 107, 155])
def test_the_weeks_before_a_launch_count_for_nothing(before, launch):
    table = steady_stores()
    model = fitted(table)
    launched = table[:160].with_columns(
        units=np.where(launch > WEEKS, before, table["units"][:160])
    )
    assert_frame_equal(model.forecast(launched), model.forecast(table[launch:160]))


@pytest.mark.parametrize("value", [0, 50])
def test_a_series_that_has_stuck_stays_there(value):
    table = steady_stores()
    stuck = table[:160].with_columns(table["units"][:160].clone().scatter(WEEKS[140:], value))
    assert fitted(table).forecast(stuck)["prediction"].to_list() == [value] * 4


@pytest.mark.parametrize("has_run_down", [False, True])
def test_three_years_of_weeks_get_about_the_interval_and_the_cv_rmse_of_their_noise(has_run_down):
    table = steady_stores()
    if has_run_down:  # with no noise at all
        table = table.with_columns(table["units"].clone().scatter(WEEKS, 1000 - 4.5 * WEEKS))
    model = fitted(table, terms="auto")
    found = model.forecast(table).filter(pl.col("store") != "s0")
    assert ((found["upper"] - found["lower"]) / found["prediction"]).mean() < 2 * 3.29 * 0.05
    assert not any("Cross-validated" in note for note in fitted(table).file.notes)
    assert model.metrics["cv_rmse"] < 2 * model.metrics["test"]["rmse"]


@pytest.mark.parametrize("mean", [0.1, 0.3, 1])
def test_a_slow_sellers_interval_holds_its_zeros(mean):
    rows = held_out(panel(np.random.default_rng(0).poisson(mean, (30, DAYS))))
    assert rows["is_held"].mean() > 0.88
    assert rows["prediction"].mean() == pytest.approx(mean, rel=0.2)


def test_the_errors_from_before_the_season_was_known_do_not_narrow_later_intervals():
    season = 100 + 30 * np.sin(np.pi / 2 * np.arange(60))
    panels = season * np.random.default_rng(0).normal(1, 0.05, (8, 4, 60))
    coverages = [fitted(by_quarter(values)).metrics["test"]["coverage"] for values in panels]
    assert np.mean(coverages) == pytest.approx(0.9, abs=0.06)


@pytest.mark.parametrize("quarters", [6, 9, 12])
def test_a_very_short_walk_gets_no_wild_forecast_and_an_interval_that_mostly_holds(quarters):
    is_held = []
    for values in 100 + np.random.default_rng(0).normal(size=(25, 1, quarters + 2)).cumsum(axis=2):
        table = by_quarter(values[:, :-2])
        found = fitted(table, horizon=2).forecast(table)
        assert abs(found["prediction"][0] - values[0, -3]) < 6
        is_held += [*found.select(pl.lit(values[0, -2:]).is_between("lower", "upper")).to_series()]
    assert np.mean(is_held) > 0.75


def test_one_or_two_errors_are_not_taken_for_a_series_noise():
    table = by_quarter(np.random.default_rng(0).normal(100, 1, (150, 8)))
    found = fitted(table, horizon=2).forecast(table)
    assert (found["upper"] - found["lower"]).mean() < 1.5 * 3.29


def test_a_new_series_that_has_jumped_gets_a_wide_interval():
    table = sales()
    found = fitted(table).forecast(table[-3:].with_columns(units=np.array([0, 0, 30])))
    assert found["lower"][0] == 0 and found["upper"][0] > 30


def test_later_rows_count_more():
    random = np.random.default_rng(0)
    is_promoted = random.random((10, DAYS)) < 0.2
    uplift = np.where(np.arange(DAYS) < DAYS / 2, 0, 0.1)
    table = panel(100 * (1 + uplift * is_promoted) + random.normal(0, 15, (10, DAYS)))
    table = table.with_columns(promotion=1 * is_promoted.ravel())
    terms = fitted(table, columns=["promotion"], train_fraction=1).terms
    assert terms[-1].name == "promotion" and 0.062 < terms[-1].coefficient < 0.1


def test_neither_the_folds_bias_nor_one_wild_error_tilts_the_margins():
    random, gathered = np.random.default_rng(0), ForecastErrors(rows=2000)
    steps = random.integers(1, 10, 2000)
    errors = random.normal(-2, 1, 2000) * np.sqrt(steps)
    errors[steps.argmax()] = 1e6
    gathered.samples.append(np.stack([steps, np.ones(2000), errors]))
    growth, least_noise, standardised = gathered.standardised()
    standardised *= np.hypot(1, least_noise)
    assert growth == pytest.approx(0.5, abs=0.05)
    assert np.quantile(standardised, [0.05, 0.95]) == pytest.approx([-3.28, 3.28], abs=0.3)
