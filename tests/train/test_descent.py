import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fitline import FitlineError
from tests import plain_loop
from tests.helpers import BOSTON, STAGES, boston, mixed_table, numeric_table, run_stages, with_ones

SCALERS = ["standard", "minmax", "mean", "none"]


def scaled_problem(table, training, scaler):
    columns = [plain_loop.scale(c.to_list(), scaler) for c in table.filter(training)]
    values, shifts, sizes = zip(*columns, strict=True)
    rows = [[1.0, *row] for row in zip(*values[:-1], strict=True)]
    return rows, values[-1], np.array(shifts), np.array(sizes)


def scaled_weights(result, shifts, sizes):
    intercept, *slopes = result.column("coefficient")
    return (
        np.array([intercept + np.dot(slopes, shifts[:-1]) - shifts[-1], *(slopes * sizes[:-1])])
        / sizes[-1]
    )


def compare_with_loop(run, table, scaler, share, **params):
    """Returns the steps taken."""
    prepared = run(table, stages=STAGES[:3], scaler=scaler)
    rows, targets, shifts, sizes = scaled_problem(table, prepared.is_training, scaler)
    limit = 2 / np.linalg.eigvalsh(np.transpose(rows) @ np.array(rows) / len(rows)).max()
    params["lr"] = float(share * limit)
    result = run_stages(prepared.folder, table, ["train"], scaler=scaler, **params)
    weights, steps = plain_loop.descend(rows, targets, **params)
    assert result.trained["lr_limit"] == pytest.approx(limit, rel=1e-6)
    assert result.trained["iterations"] == steps
    np.testing.assert_allclose(scaled_weights(result, shifts, sizes), weights, rtol=1e-9, atol=1e-9)
    return steps


@pytest.mark.parametrize("scaler", SCALERS)
@pytest.mark.parametrize(("share", "max_itr"), [(0.5, 0), (0.01, 1), (0.3, 75), (0.999, 400)])
def test_boston_stops_at_the_cap_like_the_loop(run, scaler, share, max_itr):
    steps = compare_with_loop(
        run, boston(), scaler, share, tolerance=1e-10, max_itr=max_itr, initial_weight=1
    )
    assert steps == max_itr


@pytest.mark.parametrize(
    ("scaler", "tolerance"), list(zip(SCALERS, [1e-3, 1e-2, 5e-2, 500], strict=True))
)
@pytest.mark.parametrize("share", [0.4, 0.97])
def test_boston_stops_at_the_tolerance_like_the_loop(run, scaler, tolerance, share):
    steps = compare_with_loop(
        run, boston(), scaler, share, tolerance=tolerance, max_itr=2000, initial_weight=1
    )
    assert 0 < steps < 2000


@pytest.mark.parametrize("scaler", SCALERS)
@given(
    seed=st.integers(0, 999),
    columns=st.integers(1, 4),
    share=st.floats(0.001, 0.999),
    digits=st.integers(0, 8),
    max_itr=st.integers(0, 2000),
    start=st.floats(-3, 3),
)
def test_generated_tables_follow_the_loop(
    run, scaler, seed, columns, share, digits, max_itr, start
):
    table = numeric_table(seed, 20, columns)
    compare_with_loop(
        run,
        table,
        scaler,
        share,
        tolerance=1.1 * 10.0**-digits,
        max_itr=max_itr,
        initial_weight=start,
    )


def test_the_default_run_follows_a_numpy_loop_to_the_least_squares_solution(run):
    result = run(BOSTON)
    rows, targets, shifts, sizes = scaled_problem(boston(), result.is_training, "standard")
    x, weights, steps = np.array(rows), np.ones(14), 0
    while np.abs(gradient := x.T @ (x @ weights - targets) / 404).max() >= 1e-10:
        weights, steps = weights - 0.1 * gradient, steps + 1
    assert (result.trained["iterations"], result.trained["converged"]) == (steps, True)
    np.testing.assert_allclose(scaled_weights(result, shifts, sizes), weights, atol=1e-9)

    raw = boston().filter(result.is_training).to_numpy()
    assert len(raw) == 404
    expected = np.linalg.lstsq(with_ones(raw[:, :-1]), raw[:, -1])[0]
    np.testing.assert_allclose(result.column("coefficient"), expected, rtol=1e-6)


@pytest.mark.parametrize("seed", [42, 1, 2])
def test_the_tutorial_run_stops_far_from_the_optimum_and_says_so(run, seed):
    training = run(BOSTON, stages=STAGES[:2], seed=seed).is_training
    table = pl.DataFrame([column / (column.filter(training).sum() / 14) for column in boston()])
    result = run(table, seed=seed, scaler="none", lr=404e-6, tolerance=2.475e-5)
    assert 820 <= result.json("plots/rss_by_step.json")[0]["rss"] <= 827
    assert 0.19 <= result.scores["train"]["rss"] <= 0.22
    assert 7 < result.scores["train"]["rss"] / result.trained["rss_optimum"] < 13
    assert result.scores["train"]["r2"] < 0
    assert result.trained["converged"] is False
    assert "stopped short" in result.output and "times the optimum" in result.output
    assert all(term["std_error"] is None for term in result.model["terms"])


def test_a_small_gradient_far_from_the_optimum_is_not_convergence(run):
    table = numeric_table().with_columns(pl.col("v0") * 1e-12)
    result = run(table, scaler="none", lr="auto")
    assert result.trained["iterations"] < 5_000_000
    assert result.trained["converged"] is False
    assert "scaler: standard" in result.output


def test_a_diverging_lr_names_the_limit(run):
    limit = run(BOSTON).trained["lr_limit"]
    with pytest.raises(FitlineError, match=rf"below {limit:.4g}.*lr: auto"):
        run(BOSTON, lr=limit * 1.001)


@pytest.mark.parametrize("scaler", SCALERS[:3])
@pytest.mark.parametrize("l2", [0, 0.3])
@pytest.mark.parametrize("intercept", [True, False])
def test_converged_descent_equals_the_exact_solution(run, scaler, l2, intercept):
    params = {"scaler": scaler, "l2": l2, "intercept": intercept}
    descent = run(mixed_table(), lr="auto", max_itr=None, tolerance=1e-13, **params)
    assert descent.trained["converged"]
    assert descent.coefficients == pytest.approx(
        run(mixed_table(), solver="exact", **params).coefficients, rel=1e-8
    )


def test_a_tolerance_that_is_never_met_ends_at_once(run):
    assert run(BOSTON, tolerance=0, max_itr=10**15).trained["iterations"] == 10**15
    assert run(BOSTON, tolerance=0, max_itr=None).trained["converged"] is False


def test_the_lr_curve_shows_what_those_runs_give(run):
    point = run(BOSTON).json("plots/rss_by_lr.json")[1]
    actual = run(BOSTON, lr=point["lr"])
    assert point["steps"] == actual.trained["iterations"]
    assert point["rss"] == pytest.approx(actual.scores["train"]["rss"], rel=1e-6)
