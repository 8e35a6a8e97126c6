"""Condensed rows keep the digits that the fit needs."""

from fractions import Fraction

import numpy as np
import polars as pl
import pytest

import fitline
from tests.helpers import numeric_table


def in_fractions(rows, targets):
    """The normal equations, by Gauss and Jordan."""
    table = [[*map(Fraction, row), Fraction(y)] for row, y in zip(rows, targets, strict=True)]
    size = len(rows[0])
    system = [[sum(row[i] * row[j] for row in table) for j in range(size + 1)] for i in range(size)]
    for i in range(size):
        system[i] = [value / system[i][i] for value in system[i]]
        for k in set(range(size)) - {i}:
            system[k] = [a - system[k][i] * b for a, b in zip(system[k], system[i], strict=True)]
    return [float(line[-1]) for line in system]


@pytest.mark.parametrize(
    ("degree", "low", "high", "digits"), [(10, -9, -3, 10), (5, 1990, 2020, 10)]
)
def test_a_high_power_far_from_zero_against_exact_fractions(degree, low, high, digits):
    random = np.random.default_rng(0)
    x, y = random.uniform(low, high, 80), random.normal(size=80)
    model = fitline.fit(
        pl.DataFrame({"x": x, "y": y}), degree=degree, solver="exact", train_fraction=1
    )
    expected = in_fractions([[Fraction(v) ** k for k in range(degree + 1)] for v in x], y)
    np.testing.assert_allclose(model.summary()["coefficient"], expected, rtol=10.0**-digits)


@pytest.mark.parametrize("quick", [0, np.inf], ids=["large", "small"])
@pytest.mark.parametrize(("apart", "digits"), [(1, 13), (1e-2, 10), (1e-7, 6)])
def test_nearly_collinear_columns_against_exact_fractions(monkeypatch, quick, apart, digits):
    """The normal equations would leave no digit of the last, so a large table must notice."""
    monkeypatch.setattr("fitline.fitting.condense.QUICK", quick)
    random = np.random.default_rng(0)
    x = 1e3 + random.normal(size=(60, 1)) + apart * random.normal(size=(60, 3))
    y = x @ [1, 2, 3] + random.normal(size=60)
    model = fitline.fit(pl.DataFrame(x).with_columns(y=y), solver="exact", train_fraction=1)
    expected = in_fractions([[1, *row] for row in x], y)
    np.testing.assert_allclose(model.summary()["coefficient"][1:], expected[1:], rtol=10.0**-digits)


def test_a_wide_category_fits_the_same_as_sparse_products(monkeypatch):
    """With a number and a category that it determines, which a Gram matrix must still notice."""
    random = np.random.default_rng(0)
    shop = random.integers(300, size=3000)
    table = numeric_table(rows=3000).with_columns(
        shop=shop.astype(str), town=(shop // 100).astype(str), area=np.sqrt(shop)
    )
    params = {"target": "y", "categorical": ["shop", "town"], "solver": "exact"}
    dense = fitline.fit(table, **params)
    for limit in ("QUICK", "SLOW"):
        monkeypatch.setattr(f"fitline.fitting.condense.{limit}", 0)
    sparse = fitline.fit(table, **params)
    assert list(sparse.file.left_out) == list(dense.file.left_out) == ["town", "area"]
    np.testing.assert_allclose(
        sparse.summary().drop("term"), dense.summary().drop("term"), rtol=1e-6, atol=1e-9
    )
    assert sparse.metrics["cv_rmse"] == pytest.approx(dense.metrics["cv_rmse"], rel=1e-6)
