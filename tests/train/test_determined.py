"""Terms that the rows can't estimate, and are left out."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf

from fitline.model.summary import as_text
from fitline.sklearn import Regressor
from tests.helpers import CASES
from tests.train.helpers import case, fit, slopes


@pytest.mark.parametrize("order", [["schooling", "x", "person"], ["person", "x", "schooling"]])
def test_what_a_person_determines_is_left_out(order):
    table = case("absorbed").select(*order, "y")
    model = fit(table, categorical=["person"], errors_by="person")
    expected = smf.ols("y ~ x + person", table.to_pandas()).fit()
    assert slopes(model) == pytest.approx({"x": expected.params["x"]})
    assert "Left out (determined by person): schooling." in as_text(model.file)
    assert [effect.name for effect in model.file.effects] == [n for n in order if n != "schooling"]
    without = table.with_columns(schooling=None)  # a known person needs none
    assert model.predict(without)["prediction"].to_list() == pytest.approx(expected.fittedvalues)


def test_explain_adds_up_with_a_pair_that_is_left_out():
    table = case("nested")
    model = fit(table, pairs=[["region", "x"], ["town", "x"]])
    np.testing.assert_allclose(
        model.explain(table).sum_horizontal(), model.predict(table)["prediction"]
    )


def test_a_number_that_takes_in_a_determined_one_is_named():
    random = np.random.default_rng(0)
    person, year = np.mgrid[:20, :6].reshape(2, -1)
    experience, y = random.integers(9, size=20)[person] + year, year + random.normal(size=120)
    table = pl.DataFrame({"person": person, "year": year, "experience": experience, "y": y})
    (note,) = fit(table, categorical=["person"]).file.notes
    assert "effect of year" in note and "that of experience by itself" in note


def test_shares_in_float32_sum_to_one(fit_all):
    shares, new = pd.read_parquet(CASES / "shares-float32.parquet"), case("shares-new")
    x = shares.drop(columns="y")
    tables = [CASES / "shares-float32.parquet", shares, shares.astype(float)]
    models = [fit(table) for table in tables]
    for digits in (None, "%.6g", "%.5f"):
        models.append(fit_all(shares.to_csv(index=False, float_format=digits)).load())
    for model in models:
        assert list(model.file.left_out) == ["clay"]
        assert model.predict(new)["prediction"][0] == pytest.approx(10.7, abs=0.1)
    estimator = Regressor().fit(x.to_numpy(), shares["y"])
    assert estimator.predict(new.to_numpy())[0] == pytest.approx(10.7, abs=0.1)


@pytest.mark.parametrize(
    ("level", "step", "decimals"), [(6e4, 0.01, 2), (1.7e9, 1, 0), (1, 1e-9, 15)]
)
def test_a_small_but_real_difference_is_kept(level, step, decimals):
    random = np.random.default_rng(0)
    bid = random.uniform(0.5, 1, 300) * level
    bid, spread = bid.round(decimals), random.integers(1, 3, 300)
    y = spread + random.normal(0, 0.1, 300)
    model = fit(pl.DataFrame({"bid": bid, "ask": (bid + step * spread).round(decimals), "y": y}))
    assert model.metrics["train"]["rmse"] < 0.11
