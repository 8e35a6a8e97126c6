import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from statsmodels.stats.outliers_influence import variance_inflation_factor

from fitline import FitlineError
from tests.helpers import BOSTON, STAGES, mixed_design, mixed_table, numeric_table, with_ones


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


def ridge(x, y, l2):
    """Brute force, with the solution of least norm where there are several."""
    penalty = np.sqrt(len(x) * l2) * np.eye(x.shape[1])[1:]
    return np.linalg.lstsq(
        np.vstack([x, penalty]), np.append(y, np.zeros(len(penalty))), rcond=1e-10
    )[0]


def cv_rmse(x, y, folds, l2):
    errors = [
        y[folds == k] - x[folds == k] @ ridge(x[folds != k], y[folds != k], l2) for k in range(5)
    ]
    return np.sqrt(np.mean(np.concatenate(errors) ** 2))


@pytest.mark.parametrize("l2", [0, 0.001, 2])
@pytest.mark.parametrize("lacking", [False, True])
def test_ridge_and_cv_rmse_equal_refits(run, l2, lacking):
    table = mixed_table(rows=120)
    labels = run(table, stages=STAGES[:2]).labels
    if lacking:  # west occurs in one fold alone
        table = table.with_columns(
            region=np.where(
                (table["region"] == "west") & pl.Series(labels != 2), "east", table["region"]
            )
        )
        table[np.flatnonzero(labels == 2)[:6], "region"] = "west"
    result = run(table, solver="exact", errors="classical", l2=l2)
    training = labels < 5
    x, y = mixed_design(table, training)[training, 1:], table["price"].to_numpy()[training]
    scaled, target = with_ones((x - x.mean(axis=0)) / x.std(axis=0)), (y - y.mean()) / y.std()
    slopes = ridge(scaled, target, l2)[1:] * y.std() / x.std(axis=0)
    np.testing.assert_allclose(
        result.column("coefficient"), [y.mean() - slopes @ x.mean(axis=0), *slopes], rtol=1e-9
    )
    assert result.trained["cv_rmse"] == pytest.approx(
        y.std() * cv_rmse(scaled, target, labels[training], l2), rel=1e-6
    )
    assert np.isnan(result.column("p_value")).all() == bool(l2)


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


def test_under_five_rows_there_is_no_cross_validation(fit_all):
    table = numeric_table(rows=4, columns=1)
    assert fit_all(table).trained["cv_rmse"] is None
    with pytest.raises(FitlineError, match="five training rows"):
        fit_all(table, l2="auto")


@pytest.mark.parametrize("l2", [0, 1, "auto"])
def test_with_no_term_the_model_is_the_mean(run, l2):
    table = numeric_table(columns=1)
    result = run(table, drop=["v0"], l2=l2)
    assert result.coefficients == pytest.approx(
        {"(intercept)": table["y"].filter(result.is_training).mean()}
    )


def test_an_exact_fit_has_no_standard_errors(fit_all):
    assert np.isnan(fit_all("x,y\n1,3\n2,5\n4,9\n7,15\n").column("std_error")).all()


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
def test_intervals_hold_their_share_of_new_rows(fit_all, rows, columns, l2):
    held = []
    for seed in range(120 if rows < 20 else 40):
        table = numeric_table(seed, rows + 500, columns, noise=4)
        result = fit_all(table[:rows], stages=STAGES[:4], l2=l2)
        new = result.load().predict(table[rows:])
        held.append(table["y"][rows:].is_between(new["lower"], new["upper"]).mean())
    assert 0.88 <= np.mean(held) <= 0.92


def test_the_readmes_experiment_improves_on_the_default(run):
    better = run(BOSTON, degree=2, l2="auto", lr="auto")
    assert better.trained["converged"]
    assert better.scores["test"]["rmse"] < 0.8 * run(BOSTON).scores["test"]["rmse"]
