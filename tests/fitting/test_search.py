"""terms: auto"""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import fitline
from benchmarks.families import is_multiplicative
from tests.helpers import BOSTON, CASES, REFERENCE, boston, mixed_table, needs_reference


def table_of(x, y, **more):
    return pl.DataFrame(x, orient="row").with_columns(**more, y=y)


def noise(random):
    return table_of(random.normal(size=(500, 8)), random.normal(size=500)), {}


def linear(random):
    x = random.normal(size=(500, 8))
    return table_of(x, x @ np.arange(8) + random.normal(size=500)), {}


def skewed(random):
    x = random.lognormal(size=(1000, 5))
    return table_of(x, x @ np.arange(1, 6) + random.normal(size=1000)), {}


def trend(random):
    days = pl.Series([date(2020, 1, 1) + timedelta(n) for n in range(700)])
    x = random.normal(size=(700, 2))
    y = 50 + np.arange(700) / 10 + x[:, 0] + random.normal(0, 3, 700)
    return table_of(x, y, day=days), {"split": "ordered", "split_by": "day"}


def constant_in_groups(random):
    group, own = np.repeat(np.arange(60), 20), random.normal(size=(60, 4))
    y = (own @ [1, 1, 0.5, 0] + random.normal(size=60))[group] + random.normal(0, 0.5, 1200)
    return table_of(own[group], y, g=group), {"split": "group", "split_by": "g"}


NOTHING_TO_FIND = [noise, linear, skewed, trend, constant_in_groups]


def over_ridge(table, **params):
    auto, ridge = (
        fitline.fit(table, **params, **more) for more in ({"terms": "auto"}, {"l2": "auto"})
    )
    return auto.metrics["test"]["rmse"] / ridge.metrics["test"]["rmse"]


@pytest.mark.parametrize("make", NOTHING_TO_FIND)
@pytest.mark.slow
def test_with_nothing_to_find_it_is_as_good_as_ridge(make):
    cases = (make(np.random.default_rng(seed)) for seed in range(5))
    assert np.mean([over_ridge(table, **params) for table, params in cases]) < 1.03


def bent(rows=3000):
    random = np.random.default_rng(0)
    x, days = random.uniform(-2, 2, (rows, 4)), random.integers(700, size=rows)
    y = np.sin(3 * x[:, 0]) + x[:, 1] * x[:, 2] + (days % 7 == 2) + random.normal(0, 0.1, rows)
    return table_of(x, y, day=pl.Series(days).cast(pl.Date), w=random.uniform(1, 3, rows))


@pytest.mark.parametrize(
    "params", [{"drop": ["w"]}, {"weight": "w"}, {"l1": 1e-5, "l2": 1e-6, "degree": 2}], ids=str
)
def test_it_finds_a_curve_a_weekday_and_a_pair(params):
    model = fitline.fit(bent(), terms="auto", lr=9, **params)
    strongest = sorted(model.file.effects, key=lambda effect: -effect.importance)[:3]
    assert {frozenset(e.name.split("*")) for e in strongest} == set(
        map(frozenset, [["column_0"], ["column_1", "column_2"], ["day.weekday"]])
    )
    assert model.metrics["test"]["rmse"] < 0.12 and 0.86 < model.metrics["test"]["coverage"] < 0.95


def test_it_logs_a_target_that_multiplies():
    random = np.random.default_rng(0)
    x = random.uniform(size=(600, 6))
    model = fitline.fit(
        table_of(x, np.exp(x.sum(axis=1) + random.normal(0, 0.05, 600))), terms="auto"
    )
    assert model.file.encoding.target.log


def test_effects_multiply_in_spite_of_a_heavy_tail():
    model = fitline.fit(CASES / "heavy-tail.csv", terms="auto")
    assert 16 < model.predict(pl.DataFrame({"x": [0], "c": ["b"]}))["prediction"][0] < 26
    assert sum(map(is_multiplicative, range(20))) >= 19


@pytest.mark.parametrize(("family", "chosen"), [("auto", "poisson"), ("normal", "normal")])
def test_counts_get_the_poisson_family_unless_another_is_named(family, chosen):
    random = np.random.default_rng(0)
    x = random.normal(size=(2000, 3))
    table = table_of(x, random.poisson(np.exp(x @ [1, 0.7, 0.4] - 1)))
    assert fitline.fit(table, terms="auto", family=family).file.encoding.target.family == chosen


@pytest.mark.parametrize("seed", [3, 6])
def test_growing_counts_with_zeros_go_on_growing(seed):
    month = np.arange(72)
    counts = np.random.default_rng(seed).poisson(np.exp(0.07 * month - 0.5))
    table = pl.DataFrame({"month": month, "y": counts})
    model = fitline.fit(table, terms="auto", split="ordered", split_by="month")
    assert model.predict(table[-1:])["upper"][0] > np.exp(0.07 * 71 - 0.5)


def test_it_sees_training_rows_only_and_a_sample_of_many(run, monkeypatch):
    monkeypatch.setattr("fitline.fitting.rows.MOST_SAMPLED_ROWS", 500)
    table = bent(1000)
    before = run(table, terms="auto")
    after = run(
        table.with_columns(pl.col("y", "column_0") + 50.0 * pl.Series(~before.is_training)),
        terms="auto",
    )
    assert before.files()["model/model.json"] == after.files()["model/model.json"]
    assert before.model["training"]["rows"] == 800 and "Pairs: " in before.output


@pytest.mark.parametrize("rows", [1, 2, 4, 6, 12])
def test_any_number_of_rows(rows):
    assert (
        fitline.fit(mixed_table()[:rows], terms="auto", train_fraction=1).metrics["train"]["rows"]
        == rows
    )


def test_one_extreme_cell_gives_no_absurd_prediction():
    model, row = fitline.fit(BOSTON, terms="auto"), boston().median()
    for name in model.columns:
        found = model.predict(
            pl.concat([row.with_columns(pl.lit(value).alias(name)) for value in (-1e12, 1e12)])
        )
        assert found["prediction"].is_between(0, 95).all() and found["lower"].min() >= 0


@needs_reference
@pytest.mark.parametrize(
    ("path", "params"),
    [
        ("real/SeoulBikeData.csv", {"target": "Rented Bike Count", "split_by": "Date"}),
        ("real/day.csv", {"split_by": "dteday", "drop": ["instant", "casual", "registered"]}),
        (
            "prediction/walmart.csv.gz",
            {"target": "Weekly_Sales", "split_by": "Date", "drop": ["Days"]},
        ),
    ],
)
@pytest.mark.slow
def test_its_forecasts_beat_plain_ones(path, params):
    auto, plain = (
        fitline.fit(REFERENCE / path, split="ordered", terms=t, **params) for t in ("auto", "plain")
    )
    assert auto.metrics["test"]["rmse"] < plain.metrics["test"]["rmse"]


def test_a_row_counter_gives_way_to_a_date():
    table, params = trend(np.random.default_rng(0))
    model = fitline.fit(table.with_row_index("instant"), terms="auto", **params)
    assert model.file.left_out["instant"] == "counts the rows, and a date says more"
    assert "instant" not in model.columns


@pytest.mark.parametrize(("is_text", "pairs"), [(False, []), (True, []), (True, [["x", "b"]])])
def test_a_paired_columns_effect_is_how_the_mean_prediction_changes(is_text, pairs):
    """The slope is 3 in nine rows of ten, and −5 in the rest."""
    random = np.random.default_rng(0)
    x, b = random.uniform(0, 10, 1000), random.random(1000) < 0.1
    y = x * (3 - 8 * b) + random.normal(size=1000)
    table = pl.DataFrame({"x": x, "b": np.where(b, "p", "q") if is_text else 1.0 * b, "y": y})
    model = fitline.fit(table, terms="auto", pairs=pairs, train_fraction=1)
    low, high = (table.with_columns(x=value) for value in (4.0, 6.0))
    change = (model.predict(high) - model.predict(low))["prediction"].mean()
    assert change == pytest.approx(2 * (3 - 8 * b.mean()), abs=0.2)
    np.testing.assert_allclose(model.explain(high)["x"] - model.explain(low)["x"], change)
    assert "x: +2" in repr(model)
    parts = model.explain(table)
    np.testing.assert_allclose(parts.sum_horizontal(), model.predict(table)["prediction"])
    for effect in model.file.effects:
        assert effect.importance == pytest.approx(parts[effect.name].std(ddof=0))
