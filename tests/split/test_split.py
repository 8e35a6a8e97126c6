from collections import Counter

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fitline import FitlineError
from fitline.load import load
from fitline.split import SplitParams, split
from fitline.split.keys import TEST
from fitline.table.params import ReadParams
from fitline.table.store import Memory
from tests.helpers import STAGES, mixed_table, numeric_table

pytestmark = pytest.mark.usefixtures("small_parts")


@pytest.fixture
def labels(run):
    return lambda table, **params: run(table, stages=STAGES[:2], **params).labels


def by_rank(order, train_rows):
    """The labels that sorting all the rows would give."""
    expected = np.empty(len(order), int)
    expected[order] = np.searchsorted(
        [train_rows * k // 5 for k in range(1, 6)], np.arange(len(order)), "right"
    )
    return expected


@given(seed=st.integers(0, 2**70), rows=st.integers(10, 300), percent=st.integers(10, 100))
def test_the_rows_with_the_lowest_keys_train(labels, seed, rows, percent):
    order = np.argsort(np.random.PCG64(seed).random_raw(rows))
    found = labels(numeric_table(rows=rows), seed=seed, train_fraction=percent / 100)
    assert list(found) == list(by_rank(order, rows * percent // 100))


def test_the_default_split_never_changes(labels):
    assert "".join(map(str, labels(numeric_table(rows=20)))) == "41530544021534212053"


def test_appending_rows_moves_few_old_ones(labels):
    table = numeric_table(rows=1100)
    assert np.sum((labels(table[:1000]) == 5) != (labels(table)[:1000] == 5)) < 15


@given(seed=st.integers(0, 999), groups=st.integers(2, 60), percent=st.integers(30, 100))
def test_no_group_is_on_two_sides(labels, seed, groups, percent):
    random = np.random.default_rng(seed)
    group = np.append(np.arange(groups), random.zipf(1.5, 200) % groups)
    spelt = [random.choice([f"shop {g}", f" SHOP {g}"]) for g in group]
    table = numeric_table(rows=len(group)).insert_column(0, pl.Series("shop", spelt))
    found = labels(table, split="group", split_by="shop", seed=seed, train_fraction=percent / 100)
    assert len(set(zip(group, found, strict=True))) == groups
    assert (5 in found) == (percent < 100)
    assert len(set(found) - {5}) == min(5, len(set(group[found < 5])))
    assert abs(np.sum(found < 5) - len(group) * percent // 100) <= max(Counter(group).values())


@given(values=st.lists(st.integers(-3, 3) | st.floats(-1e9, 1e9), min_size=10, max_size=80))
def test_ordered_takes_the_last_rows_and_never_cuts_between_equal_values(labels, values):
    values = np.array([*values, 2e9], float)
    table = numeric_table(rows=len(values)).with_columns(v0=values)
    found = labels(table, split="ordered", split_by="v0", read={"decimal": "."})
    assert np.all(np.diff(found[np.argsort(values)].astype(int)) >= 0)
    assert len(set(zip(values, found, strict=True))) == len(set(values))
    possible = np.searchsorted(np.sort(values), np.unique(values)[1:])
    wanted = len(values) * 4 // 5
    assert abs(np.sum(found < 5) - wanted) == np.abs(possible - wanted).min()


def test_rows_without_a_target_are_set_aside_before_splitting(run):
    table = numeric_table(rows=100)
    with_future = pl.concat([table, table[:30].with_columns(y=None)])
    result = run(with_future, split="ordered")
    assert list(result.labels) == list(by_rank(np.arange(100), 80))
    assert result.scores == run(table, split="ordered").scores
    assert "Set aside 30 rows" in result.output
    assert result.model["training"]["rows_without_target"] == 30


def test_the_group_column_is_no_feature(run):
    table = numeric_table().with_columns(v0=pl.int_range(200) // 10)
    assert run(table, split="group", split_by="v0").model["left_out"] == {"v0": "groups the split"}


def test_the_fingerprint_follows_the_test_rows_alone(run):
    table = numeric_table()
    first = run(table)
    in_test = pl.Series(~first.is_training)

    def fingerprint(data=table, **params):
        return run(data, **params).scores["split"]

    assert (
        fingerprint(drop=["v0"])
        == fingerprint(table.with_columns(pl.col("y") + ~in_test))
        == first.scores["split"]
    )
    assert first.scores["split"] not in (
        fingerprint(seed=1),
        fingerprint(table.with_columns(pl.col("y") + in_test)),
    )


@pytest.mark.parametrize("scaler", ["standard", "minmax", "mean"])
def test_test_rows_reach_neither_the_scaler_nor_the_model(run, scaler):
    table, params = mixed_table(), {"scaler": scaler, "l2": "auto", "degree": 2, "solver": "exact"}
    before = run(table, **params)
    changed = table.with_columns(
        pl.when(pl.Series(before.is_training)).then(name).otherwise(pl.lit(value)).alias(name)
        for name, value in {"size": -9999.0, "age": None, "region": "south", "price": 1.0}.items()
    )
    with pytest.MonkeyPatch.context() as patch:  # in one part, as other lengths of text cut others
        patch.setattr("fitline.load.source.PART_CELLS", 10**6)
        before, after = run(table, **params), run(changed, **params)
    for name in ("data/interim/terms.json", "data/interim/triangles.npy", "model/model.json"):
        assert before.files()[name] == after.files()[name]
    assert before.scores["test"] != after.scores["test"]


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"split": "group"}, "needs `split_by`"),
        ({"split_by": "region"}, "needs `split: group`"),
        ({"split": "ordered", "split_by": "region"}, "gives no order"),
        ({"split": "ordered", "split_by": "age"}, r"line \d+.*has no value"),
        ({"train_fraction": 0.001}, "none to train on"),
        ({"weight": "age"}, r"line \d+.*no value, and a weight"),
        ({"weight": "region"}, "holds no numbers"),
    ],
)
def test_splits_that_cannot_be_made(run, params, message):
    with pytest.raises(FitlineError, match=message):
        run(mixed_table(), **params)


def test_each_split_of_a_table_in_memory_has_its_own_labels():
    table = load(numeric_table(rows=100), ReadParams(), Memory())
    for seed in (1, 2):
        parts = split(table, SplitParams(seed=seed)).parts()
        labels = np.concatenate([rows.labels for rows in parts])
        lowest = np.argsort(np.random.PCG64(seed).random_raw(100))[:80]
        assert set(np.flatnonzero(labels != TEST)) == set(lowest)


def test_an_unknown_family_is_refused_at_once(run):
    with pytest.raises(FitlineError, match="must be auto, normal, binomial or poisson"):
        run(numeric_table(), stages=STAGES[:2], family="logit")
