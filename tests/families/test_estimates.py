"""Coefficients, errors and penalties, against statsmodels, glum and scikit-learn."""

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.special import expit

import fitline
from benchmarks.families import NO_EFFECT, false_positives, ridge_over_peer
from tests.families.helpers import FAMILIES, family_table, glm, terms_of

each_family = pytest.mark.parametrize("family", FAMILIES)


@each_family
@pytest.mark.parametrize("errors", ["classical", "robust", "cluster"])
@pytest.mark.usefixtures("small_parts")
@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
def test_they_equal_statsmodels_on_several_parts(run, monkeypatch, family, errors):
    monkeypatch.setattr("fitline.fitting.rows.MOST_SAMPLED_ROWS", 100)
    random = np.random.default_rng(1)
    weights, clusters = random.uniform(1, 9, 400), random.integers(30, size=400)
    table = family_table(family).with_columns(w=weights, g=clusters)
    params = {"target": "y", "weight": "w", "errors_by": "g", "errors": errors}
    result = run(table, **params, **FAMILIES[family])
    own = result.is_training
    table, weights = table.filter(own), weights[own] / weights[own].mean()
    options = {"scale": "X2"} if family == "poisson" else {}
    if errors == "cluster":
        options = {"cov_type": "cluster", "cov_kwds": {"groups": clusters[own]}}
    model = glm(family, table, weights)
    expected = model.fit(tol=1e-13, **options)
    std_errors = expected.bse
    if errors == "robust":
        variances = model.family.variance(expected.mu)
        working = terms_of(table) @ expected.params + (model.endog - expected.mu) / variances
        std_errors = sm.WLS(working, terms_of(table), weights * variances).fit().HC3_se
    assert len(result.summary.parts) > 5 and result.trained["converged"]
    np.testing.assert_allclose(result.column("coefficient"), expected.params, rtol=1e-8)
    np.testing.assert_allclose(result.column("std_error"), std_errors, rtol=1e-5)


@each_family
def test_without_an_intercept(family):
    table = family_table(family)
    model = fitline.fit(table, intercept=False, train_fraction=1, **FAMILIES[family])
    expected = glm(family, table).fit(tol=1e-13).mu
    np.testing.assert_allclose(model.predict(table)["prediction"], expected, rtol=1e-8)


# From glum 3.4.1, on the standardised columns, with alpha = l1 + l2 and l1_ratio = l1 / alpha.
BY_GLUM = {
    ("binomial", 0, 0.05): [1.19254897, 0.64688707, -0.18433996, 0.21530577, -0.05829674],
    ("binomial", 0.03, 0): [1.22413585, 0.65633394, -0.17640478, 0.0, 0.0],
    ("binomial", 0.02, 0.1): [0.76678067, 0.4561658, -0.12667701, 0.0, 0.0],
    ("poisson", 0, 0.05): [1.50905913, 0.73125925, -0.19977925, 0.55113212, 0.02435931],
    ("poisson", 0.03, 0): [1.47991511, 0.73404747, -0.19966826, 0.47968779, 0.01026648],
    ("poisson", 0.02, 0.1): [1.4478702, 0.70051817, -0.19222966, 0.48204447, 0.0137028],
}


@pytest.mark.parametrize(("family", "l1", "l2"), BY_GLUM)
def test_penalised_coefficients_equal_glums(family, l1, l2):
    random = np.random.default_rng(0)
    x = random.normal(size=(400, 4)) * [1, 3, 0.2, 1] + [0, 10, 0, -2]
    fit = (x - x.mean(axis=0)) @ [0.8, -0.2, 0.3, 0] - 0.5
    weights, years = random.uniform(0.2, 3, 400), random.uniform(0.5, 4, 400)
    table = pl.DataFrame(x).with_columns(w=weights, y=1 * (random.random(400) < expit(fit)))
    if family == "poisson":
        table = table.with_columns(years=years, y=random.poisson(years * np.exp(fit)))
    params = {"target": "y", "weight": "w", "l1": l1, "l2": l2, "train_fraction": 1}
    found = {t.name: t.coefficient for t in fitline.fit(table, **params, **FAMILIES[family]).terms}
    coefficients = [found.get(name, 0) for name in ["(intercept)", *table.columns[:4]]]
    np.testing.assert_allclose(coefficients, BY_GLUM[family, l1, l2], atol=1e-7)


@pytest.mark.slow
def test_an_automatic_ridge_is_as_good_as_scikit_learns():
    assert np.mean([ridge_over_peer(seed) for seed in range(4)]) < 1.02


@pytest.mark.slow
@pytest.mark.parametrize("kind", NO_EFFECT)
def test_no_effect_is_seldom_significant(kind):
    """A guard against gross faults. benchmarks/families.py has the runs to tell 5% from 8%."""
    assert false_positives(kind, 60) <= 0.1


@given(
    family=st.sampled_from(list(FAMILIES)),
    seed=st.integers(0, 1000),
    rows=st.integers(60, 300),
    unit=st.sampled_from([1e-6, 1.0, 1e9]),
)
def test_the_score_equations_hold_in_any_unit(family, seed, rows, unit):
    """At the optimum, the residuals are orthogonal to every term."""
    table = family_table(family, rows, seed).with_columns(x=pl.col("x") * unit)
    if family == "poisson":
        table = table.with_columns(y=pl.col("y") * unit)
    model = fitline.fit(table, train_fraction=1, **FAMILIES[family])
    assume(min(table.group_by("c").agg(pl.col("y").n_unique())["y"]) > 1)  # no level is separated
    terms, actual = terms_of(table), table["y"].to_numpy()
    scores = (actual - model.predict(table)["prediction"].to_numpy()) @ terms
    assert (np.abs(scores) < 1e-8 * (actual @ np.abs(terms))).all()
    assert model.terms[1].sd == pytest.approx(table["x"].std(ddof=0))


def test_the_errors_of_an_amount_do_not_depend_on_its_unit():
    table = family_table("poisson")
    euros, cents = (
        fitline.fit(table.with_columns(pl.col("y") * unit), **FAMILIES["poisson"]).summary()
        for unit in (1, 100)
    )
    np.testing.assert_allclose(euros["std_error"], cents["std_error"], rtol=1e-6)


def test_a_step_that_overshoots_is_halved():
    """From the mean, a whole step would take the small group's fit to about 1,000."""
    group = np.arange(2000) < 2
    table = pl.DataFrame({"x": 1.0 * group, "y": np.where(group, 1e7, 1 + np.arange(2000) % 2)})
    model = fitline.fit(table, family="poisson", train_fraction=1)
    assert model.terms[1].coefficient == pytest.approx(np.log(1e7 / 1.5))


@each_family
def test_the_metrics_count_newtons_steps(run, family):
    result = run(family_table(family), lr=1e9, **FAMILIES[family])
    path = result.json("plots/rss_by_step.json")
    assert 2 < result.trained["iterations"] == path[-1]["step"] < 10
    assert path[0]["rss"] > path[-1]["rss"] == result.trained["rss_optimum"]
    assert path[-1]["rss"] == pytest.approx(result.scores["train"]["rss"], rel=1e-5)


@each_family
def test_the_folds_come_near_true_cross_validation(run, family):
    table = family_table(family)
    result = run(table, train_fraction=1, **FAMILIES[family])
    errors = []
    for fold in range(5):
        held_out = table.filter(result.labels == fold)
        fit = glm(family, table.filter(result.labels != fold)).fit()
        errors += list(held_out["y"] - glm(family, held_out).predict(fit.params))
    assert result.trained["cv_rmse"] == pytest.approx(np.mean(np.square(errors)) ** 0.5, rel=3e-3)


@pytest.mark.parametrize("penalty", ["l1", "l2"])
def test_a_penalty_has_no_unit_if_the_search_chose_the_family(penalty):
    random = np.random.default_rng(0)
    x = random.normal(size=(2000, 3))
    counts = random.poisson(np.exp(x @ [1, 0.7, 0.4] - 1))
    ones, thousands = (
        fitline.fit(pl.DataFrame(x).with_columns(y=counts * unit), terms="auto", **{penalty: 0.02})
        for unit in (1, 0.001)
    )
    assert ones.file.encoding.target.family == thousands.file.encoding.target.family == "poisson"
    assert ones.metrics["test"]["r2"] == pytest.approx(thousands.metrics["test"]["r2"], abs=0.01)


def test_a_rare_level_gets_the_standard_error_of_the_final_weights():
    table = family_table("poisson", rows=120_000)
    is_rare = np.arange(table.height) < 6
    table = table.with_columns(rare=1 * is_rare, y=table["y"] + 3 * is_rare)
    params = {"target": "y", "errors": "classical", "train_fraction": 1, "drop": ["c", "z"]}
    model = fitline.fit(table, **params, **FAMILIES["poisson"])
    x = sm.add_constant(table["x", "rare"].to_numpy())
    peer = sm.GLM(
        table["y"].to_numpy(), x, sm.families.Poisson(), exposure=table["years"].to_numpy()
    )
    expected = peer.fit(scale="X2", tol=1e-13).bse
    np.testing.assert_allclose([term.std_error for term in model.terms], expected, rtol=1e-5)


def test_a_step_that_overshoots_is_halved_on_a_large_table_too():
    random = np.random.default_rng(0)
    table = pl.DataFrame({"x": random.normal(size=1_000_000), "y": random.poisson(1, 1_000_000)})
    is_rare = np.arange(table.height) == 500
    table = table.with_columns(rare=1 * is_rare, y=np.where(is_rare, 9, table["y"]))
    model = fitline.fit(table, target="y", family="poisson", train_fraction=1)
    assert model.terms[-1].coefficient == pytest.approx(np.log(9), abs=0.01)
    assert model.metrics["iterations"] <= 6


def test_a_rare_level_with_little_exposure_does_not_inflate_cv_rmse():
    random = np.random.default_rng(0)
    x, rare = random.normal(size=2000), np.linspace(10, 1990, 10).astype(int)
    y, years, is_rare = random.poisson(np.exp(x / 2)), np.ones(2000), np.zeros(2000)
    x[rare], y[rare], is_rare[rare] = 0, 2, 1
    y[rare[:2]], years[rare[:2]] = 1, 0.05
    terms, errors = np.column_stack([np.ones(2000), x, is_rare]), []
    for end in range(400, 2000, 400):
        peer = sm.GLM(y[:end], terms[:end], sm.families.Poisson(), exposure=years[:end]).fit()
        errors += list((y - peer.predict(terms, exposure=years))[end : end + 400])
    table = pl.DataFrame({"x": x, "rare": is_rare, "years": years, "y": y})
    model = fitline.fit(table, exposure="years", split="ordered", train_fraction=1)
    assert model.metrics["cv_rmse"] == pytest.approx(np.sqrt(np.mean(np.square(errors))), rel=0.1)
