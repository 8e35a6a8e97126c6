"""The order of the columns, the baselines and the levels' names play no part."""

import numpy as np
import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.train.helpers import fit, slopes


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


def test_a_level_in_which_a_number_is_constant_does_not_sway_the_penalty():
    group, x = np.repeat(list("abc"), 30), np.tile([0.1, 0.2, 0.3], 30)
    x[group == "b"] = 0.2
    y = x + np.random.default_rng(0).normal(size=90)
    table = pl.DataFrame({"g": group, "x": x, "y": y})
    fits = (fit(table, pairs=[["g", "x"]], l2="auto", baseline=[f"g={level}"]) for level in "ab")
    assert len({model.file.training.l2 for model in fits}) == 1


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


def test_pooled_levels_do_not_depend_on_the_baseline():
    random = np.random.default_rng(0)
    shop = np.append(np.repeat(np.arange(20), 3), np.full(40, 20))
    table = pl.DataFrame({"shop": [f"s{n}" for n in shop], "y": shop + random.normal(size=100)})
    first, second = (fit(table, baseline=[f"shop={name}"]).predict(table) for name in ("s3", "s20"))
    np.testing.assert_allclose(first, second)
