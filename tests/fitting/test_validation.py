"""Cross-validation, against fits of each fold from its rows."""

import numpy as np
import polars as pl
import pytest

import fitline
from fitline import FitlineError
from tests.helpers import (
    BOSTON,
    STAGES,
    mixed_design,
    mixed_table,
    numeric_table,
    with_ones,
)


def ridge(x, y, l2):
    penalty = np.sqrt(len(x) * l2) * np.eye(x.shape[1])[1:]
    return np.linalg.lstsq(np.vstack([x, penalty]), np.append(y, np.zeros(len(penalty))))[0]


def cv_rmse(x, y, folds, l2):
    """With no penalty, a fold that alone has the last level gives it the others' average."""
    errors = []
    for fold in range(5):
        known, own = folds != fold, x[folds == fold]
        if not l2 and np.ptp(x[known, -1]) == 0:
            is_new = x[:, -1] > 0
            own[is_new[~known], -2:] = x[~is_new, -2:].mean(axis=0)
        errors.append(y[~known] - own @ ridge(x[known], y[known], l2))
    return np.sqrt(np.mean(np.concatenate(errors) ** 2))


@pytest.mark.parametrize("l2", [0, 0.001, 2])
@pytest.mark.parametrize("lacking", [False, True])
def test_ridge_and_cv_rmse_equal_refits(run, l2, lacking):
    table = mixed_table(rows=120)
    labels = run(table, stages=STAGES[:2]).labels
    if lacking:  # west occurs in one fold alone
        table = table.with_columns(
            region=np.where(
                (table["region"] == "west") & pl.Series(labels != 2), "east", table["region"]
            )
        )
        table[np.flatnonzero(labels == 2)[:6], "region"] = "west"
    result = run(table, solver="exact", errors="classical", l2=l2)
    training = labels < 5
    x, y = mixed_design(table, training)[training, 1:], table["price"].to_numpy()[training]
    full = np.column_stack([x, 1 - x[:, -2:].sum(axis=1)]) if l2 else x  # with the baseline
    scaled, target = (
        with_ones((full - full.mean(axis=0)) / full.std(axis=0)),
        (y - y.mean()) / y.std(),
    )
    slopes = ridge(scaled, target, l2)[1:] * y.std() / full.std(axis=0)
    if l2:
        slopes = np.append(slopes[:-3], slopes[-3:-1] - slopes[-1])
    np.testing.assert_allclose(
        result.column("coefficient"), [y.mean() - slopes @ x.mean(axis=0), *slopes], rtol=1e-9
    )
    assert result.trained["cv_rmse"] == pytest.approx(
        y.std() * cv_rmse(scaled, target, labels[training], l2), rel=1e-6
    )
    assert np.isnan(result.column("p_value")).all() == bool(l2)


def test_under_five_rows_there_is_no_cross_validation(fit_all):
    table = numeric_table(rows=4, columns=1)
    assert fit_all(table).trained["cv_rmse"] is None
    with pytest.raises(FitlineError, match="five training rows"):
        fit_all(table, l2="auto")


def test_an_ordered_split_validates_each_fold_on_earlier_ones():
    table = numeric_table(rows=100, columns=1)
    x, y = table.to_numpy().T
    errors = [
        y[end : end + 20] - np.polyval(np.polyfit(x[:end], y[:end], 1), x[end : end + 20])
        for end in (20, 40, 60, 80)
    ]
    model = fitline.fit(table, split="ordered", train_fraction=1)
    assert model.metrics["cv_rmse"] == pytest.approx(np.sqrt(np.mean(np.square(errors))), rel=1e-6)


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize("split", ["random", "ordered"])
@pytest.mark.parametrize("least", [0, 1])
def test_cv_rmse_of_a_logged_target_is_in_its_own_units(run, split, least):
    random = np.random.default_rng(0)
    x, w = random.normal(size=300), random.uniform(1, 4, 300)
    y = np.floor(np.exp(1 + x + random.normal(0, 0.4, 300))) + least
    table = pl.DataFrame({"x": x, "w": w, "y": y})
    params = {"log": ["y"], "weight": "w", "split": split, "train_fraction": 1}
    result = run(table, **params)
    folds, shift = result.labels, 1 - least

    def median(rows):
        line = np.polyfit(x[rows], np.log(y[rows] + shift), 1, w=np.sqrt(w[rows]))
        return np.exp(np.polyval(line, x))

    correction, squares = w @ (y + shift) / (w @ median(folds >= 0)), np.full(300, np.nan)
    for fold in range(split == "ordered", 5):
        predicted = correction * median(folds < fold if split == "ordered" else folds != fold)
        squares[folds == fold] = ((y + shift - predicted) ** 2)[folds == fold]
    scored = ~np.isnan(squares)
    expected = np.sqrt(np.average(squares[scored], weights=w[scored]))
    assert result.trained["cv_rmse"] == pytest.approx(expected, rel=1e-6)
    assert run(table, max_itr=1, **params).trained["cv_rmse"] == result.trained["cv_rmse"]


def test_the_readmes_two_models_compare_by_cv_rmse():
    plain, auto = (fitline.fit(BOSTON, terms=terms) for terms in ("plain", "auto"))
    assert auto.file.response.fit_unit
    assert 0.5 < auto.metrics["cv_rmse"] / plain.metrics["cv_rmse"] < 0.8
