"""What the tests on determined terms share."""

import polars as pl

import fitline
from tests.helpers import CASES


def fit(table, **params):
    return fitline.fit(table, **{"train_fraction": 1, "solver": "exact", "target": "y"} | params)


def case(name):
    return pl.read_csv(CASES / f"{name}.csv")


def slopes(model):
    numbers = [term for term in model.terms if not term.quotes_a_cell]
    return {term.name: term.coefficient for term in numbers if term.name != "(intercept)"}
