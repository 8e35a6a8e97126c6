"""The param `columns`."""

import numpy as np
import polars as pl
import pytest

import fitline
from fitline import FitlineError


def table():
    random = np.random.default_rng(0)
    frame = pl.DataFrame({name: random.uniform(1, 9, 80) for name in "abcd"})
    return frame.with_columns(
        row=pl.int_range(80),
        kind=random.choice(["p", "q"], 80),
        y=pl.col("a") - pl.col("c") + random.normal(size=80),
    )


def terms(**params):
    return [term.name for term in fitline.fit(table(), **params).terms[1:]]


def test_it_gives_the_model_of_those_columns_in_that_order():
    chosen = fitline.fit(table(), columns=["C", "a"])
    assert chosen.terms == fitline.fit(table().select("c", "a", "y")).terms
    assert chosen.columns == ["c", "a"]


@pytest.mark.parametrize(
    ("params", "added"),
    [
        ({"log": ["b"]}, ["log(b)"]),
        ({"baseline": ["kind=p"]}, ["kind=q"]),
        ({"pairs": [["b", "d"]]}, ["b", "d", "b*d"]),
    ],
)
def test_other_params_add_to_it(params, added):
    assert terms(columns=["c"], **params) == ["c", *added]


def test_a_column_that_it_names_is_not_left_out_on_a_guess():
    assert "row" not in terms()
    assert terms(columns=["row"]) == ["row"]


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"columns": ["y"]}, "is the target"),
        ({"columns": ["aa"]}, 'no column "aa"'),
        ({"columns": ["a"], "drop": ["a"]}, "named in drop"),
        ({"columns": ["a"], "weight": "a"}, "holds the weights"),
    ],
)
def test_a_column_that_cannot_be_a_feature_is_an_error(params, message):
    with pytest.raises(FitlineError, match=message):
        terms(**params)
