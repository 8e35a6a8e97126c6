"""A family is one class. This one, for shares between 0 and 1, is known to no other file."""

import re

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit, rel_entr

import fitline
from fitline.fitting import response
from tests.families.helpers import family_table, terms_of
from tests.helpers import ROOT


class Share(response.Generalised):
    least_target = 0.0
    prediction_unit = "share"
    has_ties = False
    has_average_effects = True
    ratio = "odds_ratio"
    fit_unit = "log odds of the share"
    link, inverse_link = staticmethod(logit), staticmethod(expit)

    def slope(self, predictions):
        return predictions * (1 - predictions)

    @staticmethod
    def deviances(actual, predictions):
        return 2 * (rel_entr(actual, predictions) + rel_entr(1 - actual, 1 - predictions))

    def deviances_at(self, actual, fit, means):
        return self.deviances(actual, means)


@pytest.fixture
def shares(monkeypatch):
    # The param's values are fixed on import, so it borrows a name.
    monkeypatch.setitem(response.FAMILIES, "poisson", Share)
    table = family_table("binomial", rows=1500)
    means = expit(0.8 * table["x"].to_numpy() - 0.5)
    return table.with_columns(y=np.random.default_rng(0).beta(5 * means, 5 * (1 - means)))


def test_it_gets_estimates_intervals_metrics_and_plots(run, summary, shares):
    result = run(shares, family="poisson", errors="classical", train_fraction=0.5, plots=True)
    trained = shares.filter(result.is_training)
    model = sm.GLM(trained["y"].to_numpy(), terms_of(trained), sm.families.Binomial())
    expected = model.fit(scale="X2", tol=1e-13)
    np.testing.assert_allclose(result.column("coefficient"), expected.params, rtol=1e-7)
    np.testing.assert_allclose(result.column("std_error"), expected.bse, rtol=1e-5)
    assert result.scores["train"]["deviance"] == pytest.approx(expected.deviance / trained.height)
    assert result.scores["test"]["coverage"] == pytest.approx(0.9, abs=0.04)
    page = summary(result, "model.html")
    for words in ("It predicts the share", "log odds of the share", "average effect", "in groups"):
        assert words in page


def test_the_search_works_with_it(shares):
    bent = shares.with_columns(pl.col("x").pow(3))
    plain, searched = (fitline.fit(bent, family="poisson", terms=t) for t in ("plain", "auto"))
    assert searched.metrics["test"]["deviance"] < 0.9 * plain.metrics["test"]["deviance"]


def test_it_says_whether_it_takes_labels_or_an_exposure(monkeypatch):
    labelled = family_table("binomial").with_columns(pl.col("y") + 1)
    counts = family_table("poisson")

    def coefficients(table, **params):
        return [term.coefficient for term in fitline.fit(table, **params).terms]

    expected = coefficients(labelled, family="binomial"), coefficients(counts, exposure="years")
    monkeypatch.setitem(response.FAMILIES, "poisson", response.Binomial)
    monkeypatch.setitem(response.FAMILIES, "binomial", response.Poisson)
    assert coefficients(labelled, family="poisson") == expected[0]
    assert coefficients(counts, family="binomial", exposure="years") == expected[1]


def test_no_other_file_asks_for_a_family_by_name():
    named = re.compile(r"""["'](normal|binomial|poisson)["']|\b(Logged|Binomial|Poisson)\b""")
    library = ROOT / "fitline"
    files = [*library.glob("**/*.py"), *library.glob("**/*.html")]
    found = {str(path.relative_to(library)) for path in files if named.search(path.read_text())}
    # The other two give the family of a stored model that names none, and that of a Classifier.
    assert found == {"fitting/response.py", "effects/features.py", "sklearn.py"}
