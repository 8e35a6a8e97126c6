"""Metrics, bounds, summaries, plots and verdicts under each family."""

import io

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.metrics import log_loss, mean_poisson_deviance, roc_auc_score

import fitline
from benchmarks.families import COUNTS, count_coverage
from fitline.evaluate import plots
from fitline.model.summary import as_text
from fitline.project.commands.report import status
from tests.families.helpers import FAMILIES, family_table, glm, terms_of
from tests.helpers import HOSTILE, numbers
from tests.review.test_verdict import compare, report, word

each_family = pytest.mark.parametrize("family", FAMILIES)


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize(("sample", "tolerance"), [(50_000, 1e-6), (50, 1e-3)])
def test_log_loss_and_auc(run, monkeypatch, sample, tolerance):
    monkeypatch.setattr("fitline.evaluate.scoring.SAMPLE_ROWS", sample)
    table = family_table("binomial").with_columns(w=1 + np.arange(400) % 4)
    result = run(table, target="y", weight="w")
    for side, rows in (("train", result.is_training), ("test", ~result.is_training)):
        own, scores = table.filter(rows), result.scores[side]
        found = own["y"], result.load().predict(own)["prediction"]
        assert scores["log_loss"] == pytest.approx(log_loss(*found, sample_weight=own["w"]))
        expected = roc_auc_score(*found, sample_weight=own["w"])
        assert scores["auc"] == pytest.approx(expected, abs=tolerance) and "coverage" not in scores


def test_the_rate_by_fifth(run):
    table = family_table("binomial", rows=500)
    result = run(table)
    test = table.filter(~result.is_training)
    ordered = test.with_columns(result.load().predict(test)).sort("prediction")
    for key, column in (("rate_by_fifth", "y"), ("predicted_by_fifth", "prediction")):
        expected = ordered[column].to_numpy().reshape(5, -1).mean(axis=1)
        np.testing.assert_allclose(list(result.scores[key].values()), expected, rtol=1e-6)


def test_the_deviance_and_the_exposure(run, predict):
    table = family_table("poisson")
    result = run(table, train_fraction=1, **FAMILIES["poisson"])
    expected = glm("poisson", table).fit(tol=1e-13).mu
    assert result.scores["train"]["deviance"] == pytest.approx(
        mean_poisson_deviance(table["y"], expected)
    )
    longer = table.with_columns(YEARS=pl.col("years") * 100).drop("years")
    np.testing.assert_allclose(numbers(predict(result, longer.write_csv())), 100 * expected)


def test_bounds_of_a_probability():
    table = family_table("binomial")
    expected = glm("binomial", table).fit(tol=1e-13).get_prediction().conf_int(alpha=0.1)
    classical, auto, ridge = (
        fitline.fit(table, train_fraction=1, **params).predict(table)
        for params in ({"errors": "classical"}, {}, {"l2": 0.1})
    )
    np.testing.assert_allclose(classical["lower", "upper"], expected, rtol=1e-6)
    assert (auto["upper"] >= classical["upper"]).all() and (auto["upper"] < 1).all()
    assert ridge["lower"].is_null().all() and ridge["upper"].is_null().all()


def test_bounds_of_a_probability_allow_for_clusters():
    """Four copies of each row tell no more than one."""
    table = family_table("binomial")
    copies = pl.concat([table.with_row_index("g")] * 4)
    once = fitline.fit(table, train_fraction=1).predict(table)
    clustered = fitline.fit(copies, errors_by="g", train_fraction=1).predict(table)
    np.testing.assert_allclose(clustered, once, atol=0.02)


@pytest.mark.parametrize("kind", COUNTS)
def test_the_intervals_of_counts_are_calibrated(kind):
    in_all, worst_fifth, least_bound = count_coverage(kind, seed=0)
    assert 0.875 < in_all < 0.94 and worst_fifth > 0.82 and least_bound >= 0


def test_few_counts_get_intervals_too():
    table = family_table("poisson", rows=14).drop("c")
    found = fitline.fit(table, train_fraction=1, **FAMILIES["poisson"]).predict(table)
    assert found["lower"].min() == 0 and (found["upper"] > 1.2 * found["prediction"]).all()


@each_family
def test_ratios_and_average_effects(family):
    table = family_table(family, rows=8000)
    model = fitline.fit(table, train_fraction=1, errors="classical", **FAMILIES[family])
    expected = glm(family, table).fit(tol=1e-13, scale="X2" if family == "poisson" else None)
    ratio = "odds_ratio" if family == "binomial" else "rate_ratio"
    found = model.summary()[1:]
    np.testing.assert_allclose(found[ratio], np.exp(expected.params[1:]))
    bounds = np.exp(expected.conf_int()[1:])
    np.testing.assert_allclose(found["ratio_lower", "ratio_upper"], bounds, rtol=1e-4)
    assert ratio.replace("_", " ") in as_text(model.file)
    if family == "binomial":
        margins = sm.Logit(table["y"].to_numpy(), terms_of(table)).fit(disp=0).get_margeff()
        np.testing.assert_allclose(found["average_effect"][:2], margins.margeff[:2], rtol=1e-5)


def test_the_average_effect_of_a_number_that_bends():
    table = family_table("binomial")
    model = fitline.fit(table, curves=["x"], pairs=[["z", "c"]], train_fraction=1)
    for name in "xz":
        moved = model.predict(table.with_columns(pl.col(name) + 1e-6)) - model.predict(table)
        expected = moved["prediction"].mean() / 1e-6
        assert model.file.average_effects[name] == pytest.approx(expected, rel=0.02)
    assert "average effect" in as_text(model.file).split("number")[1]


@each_family
@pytest.mark.parametrize(
    "params",
    [
        {"split": "group", "split_by": "g", "curves": ["x"], "pairs": [["z", "c"]]},
        {"split": "ordered", "l1": "auto", "l2": "auto"},
        {"split": "ordered", "terms": "auto"},
        {"weight": "g", "terms": "auto"},
        {"scaler": "minmax", "degree": 2, "l2": 0.01},
    ],
    ids=str,
)
def test_the_other_params_and_explain(family, params):
    table = family_table(family, rows=1000).with_columns(g=1 + np.arange(1000) % 40)
    model = fitline.fit(table, target="y", **params, **FAMILIES[family])
    plain = fitline.fit(table, target="y", **FAMILIES[family]).predict(table)["prediction"]
    predictions = model.predict(table)["prediction"].to_numpy()
    link = logit if family == "binomial" else np.log
    np.testing.assert_allclose(model.explain(table).sum_horizontal(), link(predictions), atol=1e-9)
    assert np.corrcoef(link(predictions), link(plain.to_numpy()))[0, 1] > 0.8


def test_the_search_finds_a_curve_and_a_pair_in_the_log_odds():
    random = np.random.default_rng(0)
    x = random.uniform(-2, 2, size=(4000, 4))
    truth = expit(2 * np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2])
    table = pl.DataFrame(x).with_columns(y=random.random(4000) < truth)
    model = fitline.fit(table, terms="auto")
    assert np.abs(model.predict(table)["prediction"].to_numpy() - truth).mean() < 0.04


@each_family
def test_the_verdict_compares_families(run, family):
    table = family_table(family, rows=3000)
    good = run(table, **FAMILIES[family])
    ruined = run(table, drop=["x"], **FAMILIES[family])
    assert word(good, ruined) == "worse" and "has risen by" in report(good, ruined)
    text = report(run(table, family="normal"), good)
    assert "Verdict" in text and "worse" not in text
    expected = {"binomial": ["test.log_loss", "`y = 1`"], "poisson": ["test.deviance"]}
    assert all(words in text for words in expected[family])


@pytest.mark.parametrize(("family", "loss"), [("binomial", "log_loss"), ("poisson", "deviance")])
def test_the_gate_stops_a_ruined_model_of_a_rare_event(run, family, loss):
    random = np.random.default_rng(3)
    x, z = random.normal(size=(2, 70_000))
    table = pl.DataFrame({"x": x, "z": z, "y": 1 * (random.random(70_000) < expit(1.5 * x - 7.5))})
    good, ruined = run(table, family=family), run(table, family=family, drop=["x"])
    outcome = compare(good, ruined)
    assert outcome.verdict.low < 0.01  # so RMSE alone would let it pass
    assert status(outcome, 0.01) == 1 and status(outcome, 0.5) == 0
    rise = ruined.scores["test"][loss] / good.scores["test"][loss] - 1
    assert outcome.risen_loss.verdict.change == pytest.approx(rise, rel=1e-4)
    assert f"By `test.{loss}` it is **worse**: **{rise:+.1%}**" in report(good, ruined)
    assert status(compare(ruined, good), 0) == 0


@each_family
@pytest.mark.parametrize(
    "params", [{}, {"train_fraction": 1}, {"split": "ordered", "l2": 1}], ids=str
)
def test_the_plots_and_the_page(run, summary, monkeypatch, family, params):
    figures, draw = [], plots._png
    monkeypatch.setattr(plots, "_png", lambda figure: figures.append(figure) or draw(figure))
    table = family_table(family)
    if family == "binomial":
        table = table.with_columns(y=np.where(table["y"], HOSTILE, "0 none"))
    result = run(table, plots=True, **params, **FAMILIES[family])
    left, right = figures[0].axes
    actual = family_table(family)["y"].filter(result.is_training)
    assert np.mean(left.lines[1].get_ydata()) == pytest.approx(actual.mean(), rel=0.02)
    page = summary(result, "model.html")
    assert "<script>" not in page and "QQ" not in page
    assert ("ROC curve" in page) == (family == "binomial")
    assert ("(AUC)" in page) == ("It predicts the probability" in page) == (family == "binomial")
    if family == "binomial":
        false, true = right.lines[1].get_data()
        assert np.trapezoid(true, false) == pytest.approx(result.scores["train"]["auc"])
        points = pl.read_csv(io.BytesIO(result.files()["plots/predictions.csv"]))
        assert points["rows"].sum() == (result.scores.get("test") or result.scores["train"])["rows"]


def test_another_positive_label_gets_no_verdict(run):
    table = family_table("binomial")
    assert "other label" in report(run(table), run(table, positive=0))


def test_a_ratio_near_1_shows_how_near():
    model = fitline.fit(family_table("binomial").with_columns(pl.col("x") * 1e5))
    ratio = np.exp(model.terms[1].coefficient)
    assert 1.000001 < ratio < 1.00001 and f" {ratio:.7f} " in as_text(model.file)
