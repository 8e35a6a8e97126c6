"""Ridge, the lasso, and choosing them."""

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import ElasticNet, Ridge

import fitline
from fitline import FitlineError
from tests.helpers import (
    BOSTON,
    boston,
    numeric_table,
)
from tests.plain_loop import scale


def test_auto_picks_a_penalty_that_no_neighbour_beats(run):
    table = numeric_table(rows=60, columns=40, noise=15)
    assert "Try `l2: auto`" in run(table, solver="exact", errors="classical").output
    auto = run(table, solver="exact", errors="classical", l2="auto")
    chosen = auto.model["training"]["l2"]
    assert chosen > 0 and "l2: auto" not in auto.output
    for l2 in (0, chosen / 10, chosen * 10):
        assert (
            auto.trained["cv_rmse"]
            < run(table, solver="exact", errors="classical", l2=l2).trained["cv_rmse"]
        )


def test_fewer_rows_than_terms_need_a_penalty(run):
    table = numeric_table(rows=20, columns=30)
    with pytest.raises(FitlineError, match=r"16 training rows cannot determine 31 terms.*l2: auto"):
        run(table)
    assert len(run(table, l2="auto", lr="auto").coefficients) == 31


@pytest.mark.parametrize("l2", [0, 1, "auto"])
def test_with_no_term_the_model_is_the_mean(run, l2):
    table = numeric_table(columns=1)
    result = run(table, drop=["v0"], l2=l2)
    assert result.coefficients == pytest.approx(
        {"(intercept)": table["y"].filter(result.is_training).mean()}
    )


@pytest.mark.parametrize(
    ("l1", "l2"), [(0.05, 0), (0.003, 0), (0.02, 0.3), ("auto", 0), ("auto", "auto")]
)
@pytest.mark.parametrize("rows", [10, 506])
def test_the_lasso_and_the_elastic_net_equal_scikit_learns(l1, l2, rows):
    table = boston().drop("CHAS").sample(rows, seed=0)
    model = fitline.fit(table, l1=l1, l2=l2, train_fraction=1, lr=100, max_itr=1)
    l1, l2, values = model.file.training.l1, model.file.training.l2, table.to_numpy()
    spreads = values.std(axis=0)
    scaled = (values - values.mean(axis=0)) / spreads
    expected = (
        ElasticNet(l1 + l2, l1_ratio=l1 / (l1 + l2), tol=1e-15, max_iter=10**7)
        .fit(scaled[:, :-1], scaled[:, -1])
        .coef_
    )
    found = {term.name: term.coefficient for term in model.terms}
    np.testing.assert_allclose(
        [found.get(name, 0) for name in table.columns[:-1]] * spreads[:-1] / spreads[-1],
        expected,
        atol=1e-8,
    )
    assert model.columns == [
        name for name, weight in zip(table.columns, expected, strict=False) if weight
    ]
    assert model.predict(table[model.columns or ["MEDV"]]).height == rows


def shops(seed=0, rows=200):
    random = np.random.default_rng(seed)
    shop, day = random.choice(5, rows, p=[0.4, 0.3, 0.1, 0.1, 0.1]), random.integers(3, size=rows)
    x, noise = random.normal(size=(2, rows))
    y = 3 * (shop == 0) + (day == 1) + (1 + (shop == 2)) * x + noise
    return pl.DataFrame({"shop": shop.astype(str), "day": day.astype(str), "x": x, "y": y})


@pytest.mark.parametrize("scaler", ["standard", "minmax", "mean", "none"])
@pytest.mark.parametrize(
    ("l1", "l2", "solver"),
    [(0, 0.3, "gd"), (0, 0.3, "exact"), (0.05, 0, "exact"), (0.02, 0.1, "gd")],
)
def test_a_penalty_gives_the_baseline_a_term_like_any_level(l1, l2, solver, scaler):
    table, categories = shops(), ["shop", "day"]
    shop, day = (table[name].to_dummies().to_numpy() for name in categories)
    x = table[["x"]].to_numpy()
    columns = np.hstack([shop, day, x, shop * (x - x.mean()), table[["y"]]])
    sizes = np.array([scale(column.tolist(), scaler)[2] for column in columns.T])
    scaled, target = (columns / sizes)[:, :-1], (columns / sizes)[:, -1]
    net = ElasticNet(l1 + l2, l1_ratio=l1 / (l1 + l2), tol=1e-13, max_iter=10**6)
    peer = net if l1 else Ridge(l2 * table.height)
    params = {"l1": l1, "l2": l2, "solver": solver, "scaler": scaler, "pairs": [["shop", "x"]]}
    descent = {"lr": "auto", "max_itr": None, "tolerance": 1e-12}
    model = fitline.fit(table, categorical=categories, train_fraction=1, **params, **descent)
    expected = peer.fit(scaled, target).predict(scaled) * sizes[-1]
    np.testing.assert_allclose(model.predict(table)["prediction"], expected, atol=1e-6)


def test_two_levels_are_penalised_like_a_column_of_0_and_1():
    table = shops().select((pl.col("shop") == "0").alias("first"), "x", "y")
    as_number = table.cast({"first": int})
    found, expected = (fitline.fit(own, l2=0.5).predict(own) for own in (table, as_number))
    np.testing.assert_allclose(found, expected)


def test_l1_auto_finds_the_few_columns_that_matter():
    table = numeric_table(rows=100, columns=200).with_columns(
        y=pl.col("v3") - pl.col("v9") + numeric_table(7, 100)["v0"] / 20
    )
    model = fitline.fit(table, l1="auto")
    assert (
        {"v3", "v9"} <= set(model.columns)
        and len(model.columns) < 40
        and model.metrics["test"]["r2"] > 0.98
    )


def test_l2_auto_delivers_its_optimum_whatever_the_descent_would(run):
    table = numeric_table(rows=100, columns=500)
    result = run(table, l2="auto", lr=1e-9, max_itr=1)
    assert (
        result.scores == run(table, l2="auto", solver="exact").scores
        and "Solved directly" in result.output
    )


def test_products_with_a_ridge_improve_on_the_default(run):
    better = run(BOSTON, degree=2, l2="auto", lr="auto")
    assert better.trained["converged"]
    assert better.scores["test"]["rmse"] < 0.8 * run(BOSTON).scores["test"]["rmse"]
