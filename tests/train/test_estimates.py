import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from statsmodels.stats.outliers_influence import variance_inflation_factor

from fitline import FitlineError
from tests.helpers import mixed_design, mixed_table, numeric_table, with_ones


def assert_like_statsmodels(result, table, design, target, coverage=0.9, back=lambda y: y):
    training = result.is_training
    expected = sm.OLS(target[training], design[training]).fit(method="qr")
    for key, values in (
        ("coefficient", expected.params),
        ("std_error", expected.bse),
        ("p_value", expected.pvalues),
    ):
        np.testing.assert_allclose(result.column(key), values, rtol=1e-7, atol=1e-300)
    frame = expected.get_prediction(design).summary_frame(alpha=1 - coverage)
    bounds = back(frame[["mean", "obs_ci_lower", "obs_ci_upper"]].to_numpy())
    actual = back(target)
    if back is np.exp:  # the mean, and not the median
        bounds[:, 0] *= actual[training].sum() / bounds[training, 0].sum()
    np.testing.assert_allclose(result.load().predict(table), bounds, rtol=1e-7)
    held = (bounds[:, 1] <= actual) & (actual <= bounds[:, 2])
    errors = (actual - bounds[:, 0])[~training]
    test = result.scores["test"]
    assert (test["coverage"], test["rss"], test["mae"]) == pytest.approx(
        (held[~training].mean(), errors @ errors, np.abs(errors).mean()), rel=1e-6
    )
    return expected


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.usefixtures("small_parts")
def test_categories_and_missing_values(run, seed):
    table = mixed_table(seed)
    result = run(table, solver="exact", errors="classical", coverage=0.8)
    design = mixed_design(table, result.is_training)
    assert list(result.coefficients) == [
        "(intercept)",
        "size",
        "age",
        "region=north",
        "region=west",
    ]
    expected = assert_like_statsmodels(result, table, design, table["price"].to_numpy(), 0.8)
    assert result.scores["train"]["r2"] == pytest.approx(expected.rsquared, rel=1e-6)
    inflation = [variance_inflation_factor(design[result.is_training], j) for j in range(1, 5)]
    np.testing.assert_allclose(result.column("vif")[1:], inflation, rtol=1e-7)


def test_products_are_reported_in_the_datas_units(run):
    table = numeric_table(columns=2)
    a, b, y = table.to_numpy().T
    result = run(table, solver="exact", errors="classical", degree=3)
    assert list(result.coefficients)[3:] == [
        "v0^2",
        "v0*v1",
        "v1^2",
        "v0^3",
        "v0^2*v1",
        "v0*v1^2",
        "v1^3",
    ]
    design = with_ones(
        np.column_stack([a, b, a * a, a * b, b * b, a**3, a * a * b, a * b * b, b**3])
    )
    assert_like_statsmodels(result, table, design, y)
    assert result.column("vif")[3] == pytest.approx(
        variance_inflation_factor(design[result.is_training], 3)
    )


def test_without_an_intercept_the_first_category_keeps_every_level(run):
    table = mixed_table()
    result = run(table, solver="exact", errors="classical", intercept=False)
    design = mixed_design(table, result.is_training)
    design = np.column_stack([design[:, 1:3], 1 - design[:, 3:].sum(axis=1), design[:, 3:]])
    assert_like_statsmodels(result, table, design, table["price"].to_numpy())
    price = table["price"].filter(result.is_training)
    assert result.scores["train"]["r2"] == pytest.approx(
        1 - result.scores["train"]["rss"] / price.dot(price)
    )


def test_a_logged_target_is_scored_in_its_own_units(run):
    table = mixed_table()
    result = run(table, solver="exact", errors="classical", log=["price", "size"])
    design = mixed_design(table.with_columns(pl.col("size").log()), result.is_training)
    expected = assert_like_statsmodels(
        result, table, design, np.log(table["price"].to_numpy()), back=np.exp
    )
    assert "log(size)" in result.coefficients
    assert result.trained["rss_optimum"] == pytest.approx(expected.ssr, rel=1e-6)


def test_log_names_a_value_that_is_not_positive(run):
    with pytest.raises(FitlineError, match='line 4: column "x" has -2'):
        run("x,y\n1,2\n\n-2,3\n3,5\n4,4\n", log=["x"])


def test_an_exact_fit_has_no_standard_errors(fit_all):
    assert np.isnan(fit_all("x,y\n1,3\n2,5\n4,9\n7,15\n").column("std_error")).all()
