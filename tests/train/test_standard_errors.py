"""Each kind of standard error, against statsmodels."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

import fitline
from benchmarks.doubt import NO_EFFECT, false_effects
from fitline import FitlineError
from tests.helpers import CASES, mixed_design, mixed_table, numeric_table

COV_TYPES = {"classical": "nonrobust", "robust": "HC3", "cluster": "cluster"}


def panel(rows=600, seed=0):
    random = np.random.default_rng(seed)
    table = mixed_table(seed, rows)
    return table.insert_column(0, pl.Series("firm", random.integers(40, size=rows))).insert_column(
        0, pl.Series("w", random.uniform(0.2, 9, rows))
    )


def by_statsmodels(y, design, errors, weights=1.0, groups=None):
    options = {"groups": groups} if errors == "cluster" else None
    return sm.WLS(y, design, weights).fit(cov_type=COV_TYPES[errors], cov_kwds=options, use_t=True)


def cluster_freedoms(design, groups):
    """G* − 1 for each coefficient, from its row of the pseudo-inverse."""
    shares = pd.DataFrame(np.linalg.pinv(design).T ** 2).groupby(groups).sum().to_numpy()
    return shares.sum(axis=0) ** 2 / np.sum(shares**2, axis=0) - 1


def assert_equal_inference(summary, expected, terms=slice(None)):
    bounds = np.asarray(expected.conf_int())
    figures = expected.params, expected.bse, bounds[:, 0], bounds[:, 1], expected.pvalues
    for key, values in zip(
        ["coefficient", "std_error", "lower", "upper", "p_value"], figures, strict=True
    ):
        np.testing.assert_allclose(
            summary[key][terms], np.asarray(values)[terms], rtol=1e-8, atol=1e-20
        )


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize("errors", COV_TYPES)
@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("grams", [False, True])
def test_each_kind_equals_statsmodels(run, monkeypatch, errors, weight, grams):
    monkeypatch.setattr("fitline.fitting.condense.QUICK", 0 if grams else np.inf)
    table = panel()
    result = run(
        table,
        errors=errors,
        errors_by="firm",
        weight=weight,
        drop=[] if weight else ["w"],
        solver="exact",
    )
    own = table.filter(result.is_training)
    design, weights = (
        mixed_design(table, result.is_training, weight)[result.is_training],
        own["w"].to_numpy() if weight else 1.0,
    )
    expected = by_statsmodels(
        own["price"].to_numpy(), design, errors, weights, own["firm"].to_numpy()
    )
    model = result.load()
    assert len(result.summary.parts) > 1 and f"Standard errors: {errors[:6]}" in result.output
    assert_equal_inference(model.summary(), expected)
    assert model.file.effects[-1].p_value == pytest.approx(
        expected.f_test(np.eye(5)[3:]).pvalue, rel=1e-7
    )
    training = model.file.training
    assert (training.r2, training.adjusted_r2) == pytest.approx(
        (expected.rsquared, expected.rsquared_adj)
    )


@pytest.mark.parametrize("errors", COV_TYPES)
@pytest.mark.slow
def test_a_panel_with_a_term_for_each_of_500_people(errors):
    random = np.random.default_rng(1)
    person = np.repeat(np.arange(500), 5)
    x = random.normal(size=2500) + random.normal(size=500)[person]
    y = x + random.normal(size=500)[person] + random.normal(size=2500) * (1 + np.abs(x))
    frame = pd.DataFrame({"x": x, "person": person, "y": y})
    model = fitline.fit(
        frame,
        categorical="person",
        errors_by="person",
        errors=errors,
        train_fraction=1,
        solver="exact",
    )
    levels = [int(term.name.removeprefix("person=")) for term in model.terms[2:]]
    expected = by_statsmodels(
        y, np.column_stack([np.ones(2500), x, person[:, None] == levels]), errors, groups=person
    )
    assert len(levels) == 499
    assert_equal_inference(model.summary(), expected)
    assert (model.file.effects[1].p_value is None) == (errors == "cluster")


def test_auto_takes_the_most_cautious_and_its_units_from_the_split(run):
    table = panel().drop("w")
    result = run(table, split="group", split_by="firm", solver="exact")
    own, design = (
        table.filter(result.is_training),
        mixed_design(table, result.is_training)[result.is_training],
    )
    kinds = [
        by_statsmodels(own["price"].to_numpy(), design, e, groups=own["firm"].to_numpy())
        for e in COV_TYPES
    ]
    np.testing.assert_allclose(
        result.column("std_error"), np.max([k.bse for k in kinds], axis=0), rtol=1e-8
    )
    clustered = 2 * stats.t.sf(
        np.abs(kinds[2].tvalues), cluster_freedoms(design, own["firm"].to_numpy())
    )
    p_values = np.max([kinds[0].pvalues, kinds[1].pvalues, clustered], axis=0)
    np.testing.assert_allclose(result.column("p_value"), p_values, rtol=1e-7)

    table = numeric_table(rows=400)
    expected = by_statsmodels(
        table["y"][:320].to_numpy(),
        sm.add_constant(table[:320, :3].to_numpy()),
        "cluster",
        groups=np.arange(320) // 20,
    )
    assert_equal_inference(
        fitline.fit(table, split="ordered", errors="cluster", solver="exact").summary(), expected
    )


def test_a_levels_only_row_has_the_residual_variance():
    table = numeric_table(rows=50, columns=1).insert_column(0, pl.Series("c", ["a"] * 49 + ["b"]))
    model = fitline.fit(table, errors="robust", train_fraction=1, solver="exact")
    x = np.column_stack([np.ones(50), table["c"] == "b", table["v0"]])
    plain = sm.OLS(table["y"].to_numpy(), x).fit()
    squares = np.append(
        (plain.resid[:-1] / (1 - plain.get_influence().hat_matrix_diag[:-1])) ** 2, plain.scale
    )
    np.testing.assert_allclose(
        model.summary()["std_error"], np.sqrt(np.linalg.pinv(x) ** 2 @ squares)
    )
    assert model.file.notes == []


@pytest.mark.parametrize(
    "rows",
    [
        "noise grows with x²",
        "40 groups",
        "2 of 40 clusters treated",
        "a trend, noise autocorrelated",
    ],
)
@pytest.mark.slow
def test_auto_seldom_finds_an_effect_that_is_not_there(rows):
    """A guard against gross faults. benchmarks/doubt.py has the runs for exact shares."""
    assert (
        false_effects(NO_EFFECT[rows], "auto", 30)
        <= 0.2
        < false_effects(NO_EFFECT[rows], "classical", 30)
    )


def test_the_limit_on_clusters(monkeypatch):
    monkeypatch.setattr("fitline.train.residuals.MAX_CLUSTER_CELLS", 100)
    with pytest.raises(FitlineError, match=r"over 20 clusters.*limit"):
        fitline.fit(panel().drop("w"), errors_by="firm")
    assert (
        "clustered"
        in fitline.fit(panel().drop("w"), split="group", split_by="firm").file.training.errors
    )
    with pytest.raises(FitlineError, match="needs `errors_by`"):
        fitline.fit(panel(), errors="cluster")


def test_incomplete_rows_and_a_baseline_as_in_a_formula():
    frame = mixed_table().to_pandas()
    model = fitline.fit(
        frame,
        incomplete="skip",
        baseline=["REGION=West"],
        errors="classical",
        train_fraction=1,
        solver="exact",
    )
    expected = smf.ols("price ~ size + age + C(region, Treatment('west'))", frame).fit()
    assert [term.name for term in model.terms[3:]] == ["region=east", "region=north"]
    assert_equal_inference(model.summary()[[0, 3, 4, 1, 2]], expected)
    assert (model.metrics["train"]["rows"], model.metrics["train"]["skipped"]) == (
        expected.nobs,
        200 - expected.nobs,
    )
    assert model.predict(frame)["prediction"].notna().all()
    with pytest.raises(FitlineError, match='Did you mean "west"'):
        fitline.fit(frame, baseline=["region=wets"])


def test_a_term_that_rests_on_one_cluster_has_no_p_value():
    model = fitline.fit(CASES / "one-treated.csv", errors_by="state", train_fraction=1)
    intercept, treated = model.terms
    assert (treated.p_value, treated.lower, model.file.effects[0].p_value) == (None, None, None)
    assert intercept.p_value is not None and "treated rest on two clusters" in model.file.notes[0]


@pytest.mark.parametrize("people", [40, 300])  # as dense rows, and as sparse ones
def test_with_person_effects_a_slope_keeps_its_p_value(people):
    random = np.random.default_rng(0)
    person, x = np.repeat(np.arange(people), 6), random.normal(size=6 * people)
    y = x / 10 + random.normal(size=6 * people) * (1 + np.abs(x))
    table = pl.DataFrame({"x": x, "person": person, "y": y})
    model = fitline.fit(table, categorical=["person"], errors_by="person", train_fraction=1)
    design = np.column_stack([x, person[:, None] == np.arange(people)])
    expected = by_statsmodels(y, design, "cluster", groups=person)
    p_value = 2 * stats.t.sf(abs(expected.tvalues[0]), cluster_freedoms(design, person)[0])
    p_value = max(p_value, by_statsmodels(y, design, "robust").pvalues[0])
    assert model.terms[1].p_value == pytest.approx(p_value)


def test_rows_without_a_cluster_are_counted():
    model = fitline.fit(CASES / "blank-cluster.csv", errors_by="school", train_fraction=1)
    assert "school is missing in 112 training rows" in model.file.notes[0]
