"""New rows with a level, or a combination of levels, that training never saw."""

from itertools import product

import numpy as np
import polars as pl
import pytest
from scipy.stats import norm
from sklearn.linear_model import Ridge
from sklearn.preprocessing import scale

import fitline
from tests.train.helpers import case, fit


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
