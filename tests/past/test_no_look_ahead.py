"""A forecast sees nothing that would be unknown at its origin, and no series spoils another."""

from datetime import timedelta
from functools import cache

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import fitline
from tests.past.helpers import KEYS, by_quarter, fitted, rmse, sales, with_predictions

ORIGIN = pl.col("week") - pl.duration(weeks=pl.col("ahead"))
BOUNDS = ["prediction", "lower", "upper"]


@cache
def with_gaps():
    table = sales().sample(fraction=0.93, seed=0, shuffle=True)
    return table, fitted(table, terms="auto")


@cache
def two_seasons():
    """Days, long enough to use the year too."""
    days = pl.date_range(pl.date(2020, 1, 1), pl.date(2022, 3, 1), eager=True)
    table = pl.DataFrame({"store": "a", "week": days, "units": sales(1, len(days))["units"]})
    return table, fitted(table, horizon=10)


@cache
def with_launch():
    """One store begins with zeros, and another ends with them."""
    week, store = pl.col("week").rank("dense"), pl.col("store")
    is_open = ((store != "s0") | (week > 70)) & ((store != "s1") | (week < 130))
    table = sales(3).with_columns(units=pl.col("units") * is_open)
    return table, fitted(table)


@pytest.mark.parametrize("case", [with_gaps, two_seasons, with_launch])
@given(place=st.floats(0, 0.999), value=st.sampled_from([0.0, -500.0, 7.5, 1e12]))
def test_changing_a_target_changes_no_prediction_whose_origin_is_before_it(case, place, value):
    table, model = case()
    row, step = int(place * len(table)), table["week"].unique().sort().diff().min()
    changed = table.with_columns(table["units"].clone().scatter(row, value))
    before, after = with_predictions(model, table), with_predictions(model, changed)
    is_earlier = pl.col("week") - pl.col("ahead") * step < table["week"][row]
    is_blind = is_earlier | (pl.col("store") != table["store"][row])
    assert_frame_equal(
        *(own.filter(is_blind).select(BOUNDS) for own in (before, after)), check_exact=True
    )


def test_a_changed_target_does_change_the_predictions_that_may_see_it():
    table = sales()
    model, changed = fitted(table), table.with_columns(table["units"].clone().scatter(140, 40))
    is_moved = model.predict(table)["prediction"] != model.predict(changed)["prediction"]
    assert is_moved[144:160].all()


@pytest.mark.parametrize("case", [with_gaps, with_launch])
@given(place=st.floats(0, 0.999))
def test_a_prediction_is_the_forecast_from_the_table_cut_at_its_origin(case, place):
    table, model = case()
    rows = with_predictions(model, table).drop_nulls().with_columns(origin=ORIGIN)
    origin = rows["origin"][int(place * len(rows))]
    forecasts = model.forecast(table.filter(pl.col("week") <= origin))
    both = rows.filter(origin=origin).join(forecasts, on=KEYS)
    assert len(both)
    for name in BOUNDS:
        assert both[name].to_list() == both[f"{name}_right"].to_list()


def test_the_test_metrics_are_those_of_predict_and_of_a_naive_forecast_made_by_hand():
    table = sales()
    model = fitted(table)
    rows = with_predictions(model, table).filter(pl.col("week") >= table["week"][128])
    test = model.metrics["test"]
    assert (test["rows"], set(rows["ahead"])) == (4 * 32, {1, 2, 3, 4})
    assert test["rmse"] == pytest.approx(rmse(rows["units"] - rows["prediction"]), rel=1e-6)
    at_origin = rows.with_columns(week=ORIGIN).join(table, on=KEYS)
    naive = rmse(at_origin["units"] - at_origin["units_right"])
    assert test["naive_rmse"] == pytest.approx(naive, rel=1e-6)
    assert test["rmse"] < 0.9 * naive


def test_the_naive_forecast_is_the_latest_season_where_that_is_better_in_training():
    table = sales(1).with_columns(units=pl.col("units") + np.tile(np.arange(52) % 2 * 99, 4)[:160])
    errors = table["units"].diff(52)[128:]
    assert fitted(table).metrics["test"]["naive_rmse"] == pytest.approx(rmse(errors), rel=1e-6)


@pytest.mark.parametrize("terms", ["plain", "auto"])
def test_the_same_weeks_revenue_changes_nothing(terms):
    table = sales()
    leaking = table.with_columns(revenue=3 * pl.col("units"))
    model = fitted(leaking, terms=terms)
    assert_frame_equal(model.forecast(leaking), fitted(table, terms=terms).forecast(table))
    assert "Left out revenue" in model.file.notes[0]


def test_a_flag_that_is_1_or_blank_is_not_taken_for_a_constant():
    table = sales().with_columns(sold_out=pl.when(pl.col("units") % 7 < 1).then(1))
    assert fitted(table).file.left_out["sold_out"] == "not known in advance"


def test_another_param_does_not_make_a_column_known():
    with pytest.raises(fitline.FitlineError, match=r"known in advance.*`columns: \[revenue\]`"):
        fitted(sales().with_columns(revenue=3 * pl.col("units")), log=["revenue"])


def spoilt(when, value):
    return pl.when((pl.col("store") == "s0") & when).then(value).otherwise("units").alias("units")


WEEK = pl.col("week").rank("dense")


@pytest.mark.parametrize("terms", ["plain", "auto"])
@pytest.mark.parametrize(
    "change",
    [
        spoilt(WEEK == 70, 0),
        spoilt(WEEK == 70, 1e6),
        spoilt(WEEK > 60, 0),
        spoilt(WEEK > 0, 0),
        spoilt(WEEK > 9, 5),
    ],
    ids=["one zero", "one wild value", "dies", "always zero", "stuck"],
)
def test_one_odd_series_hardly_moves_the_error_of_the_others(change, terms):
    def others_rmse(table):
        rows = with_predictions(fitted(table, terms=terms), table)
        rows = rows.filter(
            pl.col("store") != "s0", pl.col("week") > table["week"].max() - timedelta(weeks=50)
        )
        return rmse(rows["units"] - rows["prediction"])

    table = sales(stores=6, weeks=260)
    assert others_rmse(table.with_columns(change)) == pytest.approx(others_rmse(table), rel=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_one_zero_among_smooth_series_hardly_moves_the_coefficients(seed):
    random = np.random.default_rng(seed)
    seasons = random.normal(0, 0.3, (6, 4))[:, np.arange(74) % 4]
    values = 100 * np.exp(random.normal(0.02, 0.01, (6, 74)).cumsum(axis=1) + seasons)
    before = [term.coefficient for term in fitted(by_quarter(values)).terms]
    values[0, 50] = 0
    after = [term.coefficient for term in fitted(by_quarter(values)).terms]
    assert after == pytest.approx(before, abs=0.06)


@pytest.mark.parametrize("terms", ["plain", "auto"])
def test_the_test_rows_targets_do_not_change_the_model(terms):
    table = sales().with_columns(spoilt(WEEK.is_between(127, 128), 0))
    dead = table.with_columns(spoilt(WEEK > 128, 0))
    one, other = (fitted(own, terms=terms).file for own in (table, dead))
    assert (one.terms, one.interval, one.forecast) == (other.terms, other.interval, other.forecast)
