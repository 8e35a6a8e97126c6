"""Terms that the rows can't estimate, and new rows that they can't tell about."""

from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn.linear_model import Ridge
from sklearn.preprocessing import scale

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


def shuffled_fit(random, table, new, **params):
    """Fits with the columns in a random order, and with random baselines and names of levels."""
    categories, names = ["town", "region", "shift"], random.permutation(10)
    renamed = [pl.format("L{}", pl.lit(names).gather(name)).alias(name) for name in categories]
    own = table.with_columns(renamed).select(random.permutation(table.columns).tolist())
    baseline = [f"{name}={random.choice(own[name])}" for name in categories]
    model = fit(own, categorical=categories, baseline=baseline, **params)
    return model, model.predict(new.with_columns(renamed))


BY_REGION, SLOPE_BY_SHIFT = [["shift", "region"]], [["shift", "x"]]
PAIRS = [[], [["town", "shift"]], [["size", "x"]], BY_REGION, SLOPE_BY_SHIFT]


@settings(max_examples=60)
@example(seed=259, pairs=PAIRS[1], intercept=False, penalty={})  # a cell barely moves the probe
@given(
    seed=st.integers(0, 999),
    pairs=st.sampled_from(PAIRS),
    intercept=st.booleans(),
    penalty=st.sampled_from([{}, {}, {"l2": 0.1}, {"l2": "auto"}, {"l1": 0.02, "l2": 0.01}]),
)
def test_order_baseline_and_names_change_no_slope_or_prediction(seed, pairs, intercept, penalty):
    random, params = np.random.default_rng(seed), {"pairs": pairs, "intercept": intercept} | penalty
    table, new = messy(random)
    (one, first), (other, second) = (shuffled_fit(random, table, new, **params) for _ in range(2))
    if pairs != SLOPE_BY_SHIFT:  # there the slope of x is the baseline's
        assert slopes(one) == pytest.approx(slopes(other))
    assert one.metrics["cv_rmse"] == pytest.approx(other.metrics["cv_rmse"], rel=1e-5)
    np.testing.assert_allclose(first, second, atol=1e-6)


@given(seed=st.integers(0, 999), l2=st.sampled_from([0, 0.1]))
def test_a_known_town_may_have_moved_or_grown(seed, l2):
    random, pairs = np.random.default_rng(seed), [["region", "shift"], ["size", "shift"]]
    table, new = messy(random)
    new = new.with_columns(region=(pl.col("region") + 1) % 3, size=pl.col("size") + 1)
    first, second = (shuffled_fit(random, table, new, pairs=pairs, l2=l2)[1] for _ in range(2))
    np.testing.assert_allclose(first, second, atol=1e-6)


def messy_and_wide(random, numbers_a_row):
    table, new = messy(random)
    names = [f"z{n}" for n in range(int(numbers_a_row * len(table)))]
    noise = {name: random.normal(size=len(table)) for name in names}
    return table.with_columns(**noise), new.with_columns(**dict.fromkeys(names, 0.1))


@settings(max_examples=4)
@example(seed=7)  # a fold's moves can flatten either category, but not both
@given(seed=st.integers(0, 999))
def test_folds_with_a_few_more_terms_than_rows_give_one_score(seed):
    random = np.random.default_rng(seed)
    table, new = messy_and_wide(random, numbers_a_row=0.75)
    first, second = (shuffled_fit(random, table, new)[0].metrics["cv_rmse"] for _ in range(2))
    assert first == pytest.approx(second, rel=1e-5)


@pytest.mark.parametrize("intercept", [True, False])
@settings(max_examples=8)
@given(seed=st.integers(0, 999))
def test_with_more_terms_than_rows_order_baseline_and_names_play_no_part(intercept, seed):
    random = np.random.default_rng(seed)
    table, new = messy_and_wide(random, numbers_a_row=1)
    params = {"pairs": BY_REGION, "intercept": intercept, "l2": 0.1}
    first, second = (shuffled_fit(random, table, new, **params)[1] for _ in range(2))
    np.testing.assert_allclose(first, second, atol=1e-6)


def two_by_three(numbers):
    """Twelve rows in five of six cells, with some numbers."""
    random = np.random.default_rng(0)
    cells = [("a", "low"), ("a", "mid"), ("a", "high"), ("b", "low"), ("b", "mid")] * 3
    table = pl.DataFrame(cells[:12], ["arm", "dose"], orient="row")
    names = [*(f"x{n}" for n in range(numbers)), "y"]
    return table.with_columns(**{name: random.normal(size=12) for name in names})


BASELINES = [["arm=a", "dose=low"], ["arm=b", "dose=high"]]


def test_with_more_terms_than_rows_an_empty_cell_still_gets_one_answer_and_a_warning(caplog):
    table, params = two_by_three(numbers=20), {"pairs": [["arm", "dose"]], "l2": 0.1}
    x = table.with_columns(cell=pl.col("arm") + pl.col("dose")).drop("y")
    x = scale(x.to_dummies(["arm", "dose", "cell"]).drop("arm_a"))  # arm_b mirrors that
    expected = Ridge(alpha=12 * 0.1).fit(x, table["y"]).predict(x)
    one, other = (fit(table, baseline=baseline, **params) for baseline in BASELINES)
    np.testing.assert_allclose(one.predict(table)["prediction"], expected)
    assert "never saw" not in caplog.text
    new = table[:1].with_columns(arm=pl.lit("b"), dose=pl.lit("high"))
    np.testing.assert_allclose(one.predict(new), other.predict(new))
    assert "never saw these values together" in caplog.text


@pytest.mark.parametrize("baseline", BASELINES, ids=str)
def test_an_empty_cell_takes_no_row_to_determine(baseline):
    params = {"pairs": [["arm", "dose"]], "baseline": baseline}
    assert len(fit(two_by_three(numbers=7), **params).terms) == 12
    with pytest.raises(fitline.FitlineError, match="12 training rows cannot determine 13 terms"):
        fit(two_by_three(numbers=8), **params)


def two_workshops():
    """Workers A to C use only the machines p and q, and D and E the others."""
    cells = [(w, m) for own in (("ABC", "pq"), ("DE", "rst")) for w, m in product(*own)] * 4
    table = pl.DataFrame(cells, ["worker", "machine"], orient="row")
    worker, machine = (table[name].rank("dense").to_numpy() - 1 for name in table.columns)
    age, power = np.take([25, 40, 33, 58, 47], worker), np.take([3, 9, 4, 7, 12], machine)
    y = worker**2 + 3 * machine + np.random.default_rng(0).normal(size=len(cells))
    new = pl.DataFrame({"worker": ["A", "F"], "machine": "t", "age": 25, "power": 12})
    return table.with_columns(age=age, power=power, y=y), new


@pytest.mark.parametrize("params", [{"l1": 0.02}, {"l2": 0.1, "intercept": False}], ids=str)
def test_categories_that_never_cross_give_one_answer_under_a_penalty(params):
    table, new = two_workshops()
    first, second = (
        fit(table, baseline=[f"worker={worker}", "machine=p"], **params).predict(new)
        for worker in "AE"
    )
    np.testing.assert_allclose(first, second, atol=1e-5)


@pytest.mark.parametrize("terms", ["plain", "auto"])
def test_categories_that_never_cross_get_a_warning_and_a_wide_interval(caplog, terms):
    table, new = two_workshops()
    model = fit(table.drop("age", "power"), terms=terms)
    seen = model.predict(table)
    assert "never saw" not in caplog.text
    found = model.predict(new[:1])
    assert "never saw these values together" in caplog.text
    assert (found["upper"] - found["lower"])[0] > 2 * (seen["upper"] - seen["lower"]).max()


def test_a_slight_penalty_leaves_a_new_towns_interval_as_it_is():
    table, new = case("nested"), case("nested-new")
    plain, slight = (fit(table, l2=l2).predict(new) for l2 in (0, 1e-8))
    np.testing.assert_allclose(plain, slight, rtol=1e-4)


def test_a_number_that_takes_in_a_determined_one_is_named():
    random = np.random.default_rng(0)
    person, year = np.mgrid[:20, :6].reshape(2, -1)
    experience, y = random.integers(9, size=20)[person] + year, year + random.normal(size=120)
    table = pl.DataFrame({"person": person, "year": year, "experience": experience, "y": y})
    (note,) = fit(table, categorical=["person"]).file.notes
    assert "effect of year" in note and "that of experience by itself" in note


def test_a_level_in_which_a_number_is_constant_does_not_sway_the_penalty():
    group, x = np.repeat(list("abc"), 30), np.tile([0.1, 0.2, 0.3], 30)
    x[group == "b"] = 0.2
    y = x + np.random.default_rng(0).normal(size=90)
    table = pl.DataFrame({"g": group, "x": x, "y": y})
    fits = (fit(table, pairs=[["g", "x"]], l2="auto", baseline=[f"g={level}"]) for level in "ab")
    assert len({model.file.training.l2 for model in fits}) == 1


def test_a_pair_with_a_constant_number_has_no_empty_cell():
    table = two_by_three(numbers=9).with_columns(k=1.5)
    with pytest.raises(fitline.FitlineError, match="12 training rows cannot determine 13 terms"):
        fit(table, pairs=[["dose", "k"]])


def test_a_new_store_needs_all_traits_although_few_stores_tell_them_apart():
    random = np.random.default_rng(0)
    traits, store = random.normal(size=(4, 4)).round(2), np.repeat(np.arange(4), 8)
    table = pl.DataFrame(traits[store], list("abcd"), orient="row").with_columns(
        store=store, y=store + random.normal(size=32)
    )
    training, new = table.filter(pl.col("store") < 3), table[-1:]
    # The least slopes, in standard deviations, that give the three stores' means.
    x, y = training[list("abcd")].to_numpy(), training["y"].to_numpy()
    scaled = (traits - x.mean(axis=0)) / x.std(axis=0)
    slopes = np.linalg.lstsq(scaled[store[:24]], y - y.mean(), rcond=1e-9)[0]
    for order in ("abcd", "dcba"):
        model = fit(training.select(*order, "store", "y"), categorical=["store"])
        assert model.predict(new)["prediction"][0] == pytest.approx(y.mean() + scaled[3] @ slopes)


def test_an_unknown_levels_interval_spans_the_known_levels_at_its_own_x():
    shop, x = np.mgrid[:3, -5:6].reshape(2, -1)
    table = pl.DataFrame({"shop": shop, "x": x, "y": shop + shop * x})
    model = fit(table, categorical=["shop"], pairs=[["shop", "x"]])
    found = model.predict(pl.DataFrame({"shop": 9, "x": [-1, 4]}))
    spreads = [np.std([shop + shop * x for shop in range(3)]) for x in (-1, 4)]
    np.testing.assert_allclose(
        found["upper"] - found["prediction"], norm.ppf(0.95) * np.array(spreads), atol=1e-5
    )


@pytest.mark.parametrize("params", [{"l1": 0.01}, {"l1": "auto"}, {"terms": "auto"}], ids=str)
@pytest.mark.parametrize("seed", [0, 14, 15])  # with the last two, the search's pairs tie
def test_the_order_of_twin_categories_plays_no_part(seed, params):
    random = np.random.default_rng(seed)
    town, kind, x = random.integers(12, size=400), random.integers(3, size=400), random.random(400)
    y = random.normal(0, 2, (12, 3))[town, kind] + x * (1 + kind) + random.normal(size=400)
    columns = {"code": kind, "name": (kind + 1) % 3, "town": town, "size": town**2, "x": x, "y": y}
    table = pl.DataFrame(columns)
    new = pl.concat([table[:9], table[:9].with_columns(pl.col("name") + 1)])
    first, second = (
        fit(table[order], categorical=["code", "name", "town"], **params).predict(new)
        for order in (table.columns, table.columns[::-1])
    )
    np.testing.assert_allclose(first, second, atol=1e-5)


@pytest.mark.parametrize("l2", [0, 0.5])
def test_a_number_that_rare_levels_determine_by_chance_gives_no_wild_prediction(l2):
    """Four houses have a pool. One of them is a bargain, and has the only clay roof."""
    random = np.random.default_rng(0)
    rows = [(f"r{n % 5}", "none", "none", 0, random.normal(100, 10)) for n in range(200)]
    rows += [("r0", "good", "none", 576, 120), ("clay", "good", "none", 570, 50)]
    rows += [("r1", "fair", "court", 519, 110), ("r2", "fine", "none", 512, 115)]
    table = pl.DataFrame(rows, ["roof", "pool", "extra", "area", "y"], orient="row")
    new = pl.DataFrame({"roof": "r0", "pool": ["fair", "new"], "extra": "none", "area": 550})
    predictions = fit(table, l2=l2).predict(new)["prediction"]
    assert predictions.is_between(50, 150).all()


@pytest.mark.parametrize("colours", [3, 9])
def test_what_two_rare_levels_show_together_goes_to_the_category_that_matters(colours):
    """Grades differ by hundreds, and colours by next to nothing. Only the top grade is gold."""
    random = np.random.default_rng(0)
    rows = [(n % 5, n // 5 % colours, 100 * (n % 5) + random.normal()) for n in range(180)]
    table = pl.DataFrame([*rows, (5, 99, 500.0)], ["grade", "colour", "y"], orient="row")
    model = fit(table, categorical=["grade", "colour"])
    found = model.predict(pl.DataFrame({"grade": [5, 0], "colour": [0, 99]}))
    assert found["prediction"].to_list() == pytest.approx([500, 0], abs=5)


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
