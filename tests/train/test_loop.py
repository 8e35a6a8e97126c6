"""`solver: loop`, unedited and edited."""

import itertools
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fitline
from fitline import FitlineError
from stages.descent import descend
from tests.helpers import BOSTON, boston, mixed_table, numeric_table, with_ones


def with_momentum(x, y, weights, lr):
    velocity = np.zeros_like(weights)
    while True:
        velocity = 0.9 * velocity - lr * x.T @ (x @ weights - y) / len(y)
        weights += velocity  # in place, as a student might
        yield weights


@pytest.fixture
def run_loop(run, monkeypatch):
    """Runs the stages with another function in stages/descent.py."""

    def call(loop, data=BOSTON, **params):
        monkeypatch.setattr("stages.train.descend", loop)
        return run(data, solver="loop", **params)

    return call


def standardised_boston(result):
    rows = boston().filter(result.is_training).to_numpy()
    scaled = (rows - rows.mean(axis=0)) / rows.std(axis=0)
    return with_ones(scaled[:, :-1]), scaled[:, -1], rows[:, -1].var()


def assert_same_descent(loop, closed_form):
    assert loop.trained == pytest.approx(closed_form.trained, rel=1e-6)
    assert loop.coefficients == pytest.approx(closed_form.coefficients, rel=1e-7, abs=1e-9)
    curves = (result.json("plots/rss_by_step.json") for result in (loop, closed_form))
    for ours, theirs in zip(*curves, strict=True):
        assert ours == pytest.approx(theirs, rel=1e-6)


def test_unedited_it_takes_the_steps_of_gd_on_boston(run):
    loop, closed_form = run(BOSTON, solver="loop"), run(BOSTON)
    assert_same_descent(loop, closed_form)
    assert loop.trained["converged"] and loop.scores == closed_form.scores
    assert loop.output == closed_form.output and loop.model["training"]["solver"] == "loop"


@pytest.mark.usefixtures("small_parts")
@given(
    seed=st.integers(0, 99),
    params=st.fixed_dictionaries(
        {
            "scaler": st.sampled_from(["standard", "minmax", "mean"]),
            "intercept": st.booleans(),
            "weight": st.sampled_from([None, "w"]),
            "log": st.sampled_from([[], ["price"]]),
            "split": st.sampled_from(["random", "ordered"]),
            "tolerance": st.sampled_from([1e-2, 1e-6]),
            "max_itr": st.integers(0, 500),
            "initial_weight": st.floats(-1, 1),
        }
    ),
)
@pytest.mark.slow
def test_unedited_it_takes_the_steps_of_gd_under_any_params(run, seed, params):
    table = mixed_table(seed, 100)
    table = table.with_columns(w=1 + np.arange(100) % 3, twice=2 * table["size"])
    results = (run(table, solver=s, lr="auto", target="price", **params) for s in ("loop", "gd"))
    assert_same_descent(*results)


def test_it_gets_the_scaled_training_rows_in_order(run_loop):
    given = []
    result = run_loop(lambda *arguments: given.extend(arguments) or iter(()), initial_weight=2)
    x, y, _ = standardised_boston(result)
    for found, expected in zip(given, (x, y, np.full(14, 2), 0.1), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-12)


def test_the_metrics_and_plots_follow_momentum(run, run_loop):
    result = run_loop(with_momentum)
    x, y, variance = standardised_boston(result)
    path, steps = [np.ones(14)], with_momentum(x, y, np.ones(14), 0.1)
    while np.abs(x.T @ (x @ path[-1] - y) / 404).max() >= 1e-10:
        path.append(next(steps).copy())
    assert result.trained["iterations"] == len(path) - 1 < run(BOSTON).trained["iterations"] / 4
    assert result.trained["converged"] and not np.isnan(result.column("std_error")).any()
    for point in result.json("plots/rss_by_step.json"):
        rss = variance * np.sum((x @ path[point["step"]] - y) ** 2)
        assert point["rss"] == pytest.approx(rss, rel=1e-6)
    assert result.json("plots/rss_by_lr.json") == [
        {"lr": 0.1, "rss": result.scores["train"]["rss"], "steps": len(path) - 1}
    ]


def test_a_loop_that_ends_after_three_steps_has_not_converged(run, run_loop):
    result = run_loop(lambda *arguments: itertools.islice(descend(*arguments), 3))
    assert_same_descent(result, run(BOSTON, max_itr=3))
    assert (result.trained["iterations"], result.trained["converged"]) == (3, False)
    assert "Stopped after 3 steps" in result.output and "take more steps" in result.output
    assert np.isnan(result.column("std_error")).all()


def test_a_loop_that_lands_on_the_optimum_has_converged(run_loop):
    result = run_loop(lambda x, y, weights, lr: iter([np.linalg.lstsq(x, y)[0]]))
    assert (result.trained["iterations"], result.trained["converged"]) == (1, True)


@pytest.mark.parametrize("lr", [0.34, 1, 1e100])
def test_too_large_a_step_shows_the_rss_rising(run, lr):
    result = run(BOSTON, solver="loop", lr=lr)
    first, *_, last = (point["rss"] for point in result.json("plots/rss_by_step.json"))
    assert last > 1e6 * first and last == pytest.approx(result.scores["train"]["rss"], rel=1e-6)
    assert result.trained["converged"] is False and np.isnan(result.column("std_error")).all()
    assert re.search(r"Diverged after \d+ step", result.output)
    assert f"below {result.trained['lr_limit']:.4g}" in result.model["notes"][0]


def test_a_descent_that_is_still_rising_at_the_cap_is_told_to_lower_lr(run):
    early, late = (run(BOSTON, solver="loop", lr=0.34, max_itr=steps) for steps in (2, 40))
    assert "Stopped after 2 steps. Cross-validated RMSE of the optimum" in early.output
    assert "Diverged after 40 steps" in late.output
    for result in (early, late):
        (note,) = result.model["notes"]
        assert "lower `lr`" in note.lower() and "max_itr" not in note


def test_a_diverged_fit_of_a_logged_target_is_scored(run):
    result = run(BOSTON, solver="loop", lr=0.5, log=["MEDV"])
    assert "Diverged" in result.output and result.scores["test"]["r2"] < -1e6


def test_a_loop_that_ends_near_enough_to_the_optimum_has_converged(run_loop):
    result = run_loop(lambda x, y, weights, lr: iter([np.linalg.lstsq(x, y)[0] + 1e-8]))
    assert result.trained["converged"] and not result.model["notes"]


def test_a_loop_that_stalls_is_told_so_and_its_equal_predictions_are_no_copies(run_loop):
    result = run_loop(lambda x, y, weights, lr: itertools.repeat(0 * weights), max_itr=5)
    assert "change the loop" in result.output and "copies" not in result.output


def test_a_loop_that_never_settles_ends_without_max_itr(monkeypatch):
    monkeypatch.setattr("fitline.train.loop.MOST_STEPS", 50)
    model = fitline.fit(numeric_table(), solver=lambda x, y, w, lr: itertools.repeat(w))
    assert (model.metrics["iterations"], model.metrics["converged"]) == (50, False)


def test_fit_takes_the_function():
    loop, closed_form = (fitline.fit(BOSTON, solver=solver) for solver in (descend, "gd"))
    assert loop.metrics == closed_form.metrics


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"solver": "loop"}, "give the function as `solver`"),
        ({"l2": 0.1}, "plain least squares"),
        ({"l1": "auto"}, "plain least squares"),
        ({"terms": "auto"}, "plain least squares"),
        ({"degree": 3}, "limit on rows × terms is 1,000"),
        ({"solver": lambda x, y, weights, lr: weights}, "must `yield`"),
        ({"solver": lambda x, y, weights, lr: iter([weights[1:]])}, "must yield 4 weights"),
        ({"solver": lambda x, y, weights, lr: iter([(weights, lr)])}, "must yield 4 weights"),
        ({"solver": lambda x, y, weights, lr: iter([weights * np.nan])}, "Step 1 .* NaN"),
    ],
)
def test_what_it_cannot_do_is_one_error(monkeypatch, params, message):
    monkeypatch.setattr("fitline.train.loop.MOST_CELLS", 1000)
    with pytest.raises(FitlineError, match=message):
        fitline.fit(numeric_table(), **{"solver": descend} | params)
