"""The mathematics, on plain arrays."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from sklearn.linear_model import Lasso

from fitline.algebra.block import Dense, Leverage, Sparse
from fitline.algebra.conformal import Bins, binned_quantiles, margins_at
from fitline.algebra.descent import Descent, bowl
from fitline.algebra.evidence import Prior, maximise_evidence
from fitline.algebra.lasso import lasso
from fitline.algebra.order import stable_order
from fitline.algebra.rank import ROUNDING, dependence
from fitline.algebra.squares import Gram
from fitline.algebra.totals import UnitTotals
from fitline.algebra.triangle import cholesky, inverse, solve, solve_transposed, triangle
from tests import plain_loop

seeds = st.integers(0, 9999).map(np.random.default_rng)


@given(random=seeds, rows=st.integers(1, 900), columns=st.integers(1, 9))
def test_a_triangle_stands_in_for_its_rows(random, rows, columns):
    a = random.normal(size=(rows, columns))
    factor = triangle(triangle(a[: rows // 2]), a[rows // 2 :])
    assert np.array_equal(factor, np.triu(factor))
    np.testing.assert_allclose(factor.T @ factor, a.T @ a, atol=1e-10)


@pytest.mark.parametrize("size", [1, 64, 65, 150])
def test_solving_with_a_triangle(size):
    random = np.random.default_rng(size)
    a, b = random.normal(size=(3 * size, size)), random.normal(size=size)
    factor = cholesky(a.T @ a)
    np.testing.assert_allclose(
        solve(factor, solve_transposed(factor, b)), np.linalg.solve(a.T @ a, b)
    )
    np.testing.assert_allclose(inverse(factor) @ factor, np.eye(size), atol=1e-12)


@pytest.mark.parametrize("through_gram", [False, True])
@given(random=seeds)
def test_the_determined_columns_are_found(random, through_gram):
    a = random.normal(size=(40, 9)) * 10.0 ** random.integers(-6, 6, 9)
    a[:, 3], a[:, 7] = a[:, 0] / a[:, 0].std() - a[:, 2] / a[:, 2].std(), 3 * a[:, 5]
    factor, resolution = (
        (cholesky(a.T @ a), Gram.resolution) if through_gram else (triangle(a), ROUNDING)
    )
    found = dependence(factor, resolution * np.linalg.norm(a, axis=0))
    assert list(found.determined) == [3, 7]
    assert np.abs(a @ found.null_space() / a[:, [3, 7]].std(axis=0)).max() < 1e-6


@pytest.mark.parametrize(("rows", "columns"), [(30, 3), (5, 8), (60, 40), (500, 210)])
def test_descent_takes_the_plain_loops_steps(rows, columns):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(rows, columns)), random.normal(size=rows)
    descent = Descent(bowl(x / np.sqrt(rows), y / np.sqrt(rows)), 1.0)
    lr, tolerance = 0.7 * descent.lr_limit, 1e-3 if columns < 100 else 0.1
    weights, steps = plain_loop.descend(x.tolist(), y.tolist(), lr, tolerance, 500, 1.0)
    assert descent.stopping_step(lr, tolerance, 500) == steps < 500
    np.testing.assert_allclose(descent.weights(lr, steps), weights, atol=1e-10)


@given(random=seeds, rows=st.sampled_from([8, 60]), share=st.floats(0.01, 1.1))
def test_the_lasso_is_scikit_learns(random, rows, share):
    x = random.normal(size=(rows, 15)) + 2 * random.normal(size=(rows, 1))
    y = x[:, :4].sum(axis=1) + random.normal(size=rows)
    l1 = share * np.abs(x.T @ y / rows).max()
    expected = Lasso(l1, fit_intercept=False, tol=1e-14, max_iter=10**6).fit(x, y).coef_
    np.testing.assert_allclose(lasso(x.T @ x / rows, x.T @ y / rows, l1), expected, atol=1e-7)


def test_evidence_finds_the_likeliest_penalty():
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 30))
    y = x @ random.normal(0, 0.2, 30) + random.normal(size=200)
    x, y = x - x.mean(axis=0), y - y.mean()

    def surprise(log_penalty):
        covariance = np.eye(200) + x @ x.T / np.exp(log_penalty)
        return np.linalg.slogdet(covariance)[1] + 199 * np.log(y @ np.linalg.solve(covariance, y))

    rows = np.column_stack([np.ones(200), x, y])
    found = maximise_evidence(
        rows.T @ rows, 200, [Prior(np.arange(1, 31), np.eye(30))], np.array([np.nan])
    )
    assert found.penalties[0] == pytest.approx(
        np.exp(minimize_scalar(surprise, bounds=(-5, 9)).x), rel=0.05
    )


@given(random=seeds)
def test_sparse_rows_equal_dense_ones(random):
    columns = np.stack([random.integers(1, 5, 30), random.integers(6, 9, 30)]).astype(np.int32)
    sparse = Sparse(
        9, np.array([0, 5]), random.normal(size=(2, 30)), columns, random.normal(size=(2, 30))
    )
    lines = np.zeros((9, 30))
    lines[sparse.dense_places] = sparse.dense_columns
    lines[columns, np.arange(30)] = sparse.entry_values
    root, units = random.normal(size=(9, 9)), random.integers(4, size=30)
    for block in (sparse, Dense(lines)):
        np.testing.assert_allclose(block.products().matrix(), lines @ lines.T)
        np.testing.assert_allclose(block.times(root[0]), root[0] @ lines)
        np.testing.assert_allclose(block.totals(units, 4), np.eye(4)[units].T @ lines.T)
        np.testing.assert_allclose(
            Leverage(root, block is sparse)(block)[0], np.sum((root @ lines) ** 2, axis=0)
        )


@given(random=seeds)
def test_totals_by_unit_across_parts(random):
    totals, expected = UnitTotals(), np.zeros(30)
    for _ in range(5):
        ids = np.unique(random.integers(30, size=8))
        totals.add(ids.astype(np.uint64), values := random.uniform(1, 2, (len(ids), 1)))
        expected[ids] += values[:, 0]
    np.testing.assert_allclose(totals.by_id()[1][:, 0], expected[expected > 0])


def test_conformal_quantiles_need_enough_rows():
    def bins(count):
        return binned_quantiles(np.zeros(count), np.arange(count) - 9.0, 0.9)

    assert bins(18) is None
    assert bins(19) == ([0], [-9], [9])  # the least and the greatest of 19 hold 18 / 20


@given(random=seeds, rows=st.integers(19, 99), bottom=st.sampled_from([-np.inf, 0]))
def test_conformal_quantiles_match_numpys_weibull_method(random, rows, bottom):
    residuals = np.append(random.normal(size=rows - 6), [-2.0] * 6)
    bins = binned_quantiles(np.zeros(rows), residuals, 0.9, bottom)
    shares = [0.05, 0.9 if bottom == 0 else 0.95]
    expected = np.quantile(residuals, shares, method="weibull")
    np.testing.assert_allclose([*bins.lower, *bins.upper], [expected[0], max(expected[1], 0)])


@given(random=seeds, rows=st.integers(0, 500), distinct=st.sampled_from([3, 10**9]))
def test_equal_values_keep_their_order(random, rows, distinct):
    values = random.integers(distinct, size=rows) / 2
    assert stable_order(values).tolist() == sorted(range(rows), key=values.__getitem__)


@given(random=seeds, count=st.integers(1, 20))
def test_margins_are_interpolated_as_numpy_would(random, count):
    centres = np.sort(random.integers(-9, 9, count)) / 2  # with ties
    bins = Bins(centres.tolist(), *random.normal(size=(2, count)).tolist())
    fits = np.append(random.uniform(-6, 6, 50), centres)
    expected = [np.interp(fits, centres, side) for side in (bins.lower, bins.upper)]
    np.testing.assert_allclose(margins_at(fits, bins), expected, atol=1e-14)
