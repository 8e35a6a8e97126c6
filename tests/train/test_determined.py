"""Terms that the rows can't estimate, and new rows that they can't tell about."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st

import fitline
from fitline.model.summary import as_text
from fitline.sklearn import Regressor
from tests.helpers import CASES


def fit(table, **params):
    return fitline.fit(table, **{"train_fraction": 1, "solver": "exact", "target": "y"} | params)


def case(name):
    return pl.read_csv(CASES / f"{name}.csv")


def slopes(model):
    numbers = [term for term in model.terms if not term.quotes_a_cell]
    return {term.name: term.coefficient for term in numbers if term.name != "(intercept)"}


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


def test_a_new_town_is_like_its_region():
    model, new = fit(case("nested"), train_fraction=0.8), case("nested-new")
    found = model.predict(new)
    assert found["prediction"].to_list() == pytest.approx([99, 199, 300], abs=2)
    assert (found["upper"] - found["lower"]).max() < 40
    assert model.explain(new).sum_horizontal().to_list() == pytest.approx(found["prediction"])
    assert model.file.left_out == {"region": "determined by town"}


@pytest.mark.parametrize("penalty", [{"l2": "auto"}, {"l2": 0.001}, {"l1": 1e-4}], ids=str)
def test_under_a_penalty_too(penalty):
    found = fit(case("nested"), **penalty).predict(case("nested-new"))
    assert found["prediction"].to_list() == pytest.approx([99, 199, 300], abs=2)


def test_explain_adds_up_with_a_pair_that_is_left_out():
    table = case("nested")
    model = fit(table, pairs=[["region", "x"], ["town", "x"]])
    np.testing.assert_allclose(
        model.explain(table).sum_horizontal(), model.predict(table)["prediction"]
    )


def test_a_new_store_is_predicted_from_its_size():
    random = np.random.default_rng(0)
    size, own = random.uniform(10, 90, 400).round(), random.normal(0, 3, 400)
    store = np.repeat(np.arange(400), 6)
    y = (2 * size + own)[store] + random.normal(size=2400)
    table = pl.DataFrame({"size": size[store], "store": store, "y": y})
    model = fit(table[:240], categorical=["store"])
    found, line = model.predict(table[240:]), np.polyfit(size[store][:240], y[:240], 1)
    assert found["prediction"].to_list() == pytest.approx(np.polyval(line, size[store][240:]))
    assert 0.85 < table["y"][240:].is_between(found["lower"], found["upper"]).mean() < 0.96


@pytest.mark.parametrize("params", [{}, {"l1": "auto"}, {"terms": "auto"}], ids=str)
def test_an_empty_cell_gets_a_warning_and_a_wide_interval(caplog, params):
    table, new = case("empty-cell"), case("empty-cell-new")
    model = fit(table, pairs=[["arm", "dose"]], **params)
    seen = model.predict(table)
    assert "never saw" not in caplog.text
    found = model.predict(new)
    assert "never saw these values together" in caplog.text and "(2 rows)" in caplog.text
    assert (found["upper"] - found["lower"]).min() > 2 * (seen["upper"] - seen["lower"]).max()


def messy(random):
    """Towns lie in regions and have a size. Shifts cross them, with empty cells."""
    towns = int(random.integers(5, 9))
    region, size = np.arange(towns) % 3, random.normal(size=towns).round(2)
    cells = [(town, shift) for town in range(towns) for shift in range(4) if random.random() < 0.5]
    cells += [(town, town % 4) for town in range(towns)]
    town, shift = np.repeat(cells, random.integers(3, 9, len(cells)), axis=0).T
    x, year = random.normal(size=len(town)).round(2), random.integers(5, size=len(town))
    y = random.normal(size=(towns, 4))[town, shift] + x + region[town] + random.normal(size=len(x))
    names = {"town": town, "region": region[town], "shift": shift, "size": size[town], "x": x}
    table = pl.DataFrame(names | {"age": year + 3 * town, "tenure": year + town**2, "y": y})
    town, shift = np.mgrid[: towns + 1, :5].reshape(2, -1)
    names = {"town": town, "region": town % 3, "shift": shift, "size": np.append(size, 0.5)[town]}
    return table, pl.DataFrame(names).with_columns(x=0.3, age=9, tenure=20)


@settings(max_examples=30)
@given(
    seed=st.integers(0, 999),
    pairs=st.sampled_from([[], [["town", "shift"]], [["shift", "region"]], [["size", "x"]]]),
    intercept=st.booleans(),
)
def test_order_baseline_and_names_change_no_slope_or_prediction(seed, pairs, intercept):
    random, categories = np.random.default_rng(seed), ["town", "region", "shift"]
    table, new = messy(random)
    found = []
    for _ in range(2):
        names = random.permutation(10)
        renamed = [pl.format("L{}", pl.lit(names).gather(name)).alias(name) for name in categories]
        own = table.with_columns(renamed).select(random.permutation(table.columns).tolist())
        baseline = [f"{name}={random.choice(own[name])}" for name in categories]
        model = fit(
            own, categorical=categories, baseline=baseline, pairs=pairs, intercept=intercept
        )
        predicted = model.predict(new.with_columns(renamed))
        found.append((slopes(model), predicted, model.metrics["cv_rmse"]))
    (slopes_1, first, cv_1), (slopes_2, second, cv_2) = found
    assert slopes_1 == pytest.approx(slopes_2) and cv_1 == pytest.approx(cv_2, rel=1e-5)
    columns = ["prediction"] if pairs else first.columns
    np.testing.assert_allclose(first[columns], second[columns], atol=1e-6)


def test_pooled_levels_do_not_depend_on_the_baseline():
    random = np.random.default_rng(0)
    shop = np.append(np.repeat(np.arange(20), 3), np.full(40, 20))
    table = pl.DataFrame({"shop": [f"s{n}" for n in shop], "y": shop + random.normal(size=100)})
    first, second = (fit(table, baseline=[f"shop={name}"]).predict(table) for name in ("s3", "s20"))
    np.testing.assert_allclose(first, second)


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


def test_effects_that_cancel_are_ranked_by_their_sum():
    table = case("twins")
    model = fit(table)
    parts, effects = model.explain(table), {e.name: e.importance for e in model.file.effects}
    together = (parts["minutes"] + parts["charge"]).std(ddof=0)
    assert max(effects, key=effects.get) == "plan"
    assert [effects["minutes"], effects["charge"]] == pytest.approx([together] * 2, rel=1e-4)
    assert "charge, minutes nearly cancel" in model.file.notes[-1]
    assert "minutes, net of charge" in repr(model)


def test_five_effects_may_cancel():
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 5))
    table = pl.DataFrame(x, list("abcde"), orient="row").with_columns(
        total=x[:, :4].sum(axis=1) + random.normal(0, 0.01, 200)
    )
    y = 50 * (table["total"] - x[:, :4].sum(axis=1)) + x[:, 4] + random.normal(0, 0.1, 200)
    effects = {effect.name: effect for effect in fit(table.with_columns(y=y)).file.effects}
    assert effects["total"].cancels == list("abcd") and not effects["e"].cancels
    assert effects["total"].importance == pytest.approx(0.5, abs=0.1)
