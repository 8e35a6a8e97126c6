"""Separation, and targets, exposures and params that a family can't take."""

import numpy as np
import polars as pl
import pytest

import fitline
from fitline import FitlineError
from tests.families.helpers import FAMILIES, family_table, glm


def is_finite(model, table):
    return np.isfinite(model.predict(table).to_numpy()).all()


@pytest.mark.parametrize("errors", ["auto", "robust"])
@pytest.mark.parametrize("sample", [50_000, 100])
def test_perfect_separation(monkeypatch, errors, sample):
    monkeypatch.setattr("fitline.fitting.rows.MOST_SAMPLED_ROWS", sample)
    table = family_table("binomial").with_columns(y=pl.col("z") > 53)
    model = fitline.fit(table, errors=errors)
    (note,) = model.file.notes
    assert "from z." in note and "separate the rows" in note
    assert all(term.p_value is None for term in model.terms) and is_finite(model, table)
    assert model.metrics["test"]["auc"] > 0.99


@pytest.mark.parametrize("params", [{"l2": "auto"}, {"l1": "auto"}, {"terms": "auto"}], ids=str)
def test_perfect_separation_under_a_penalty(params):
    table = family_table("binomial").with_columns(y=pl.col("z") > 53)
    assert "from z." in fitline.fit(table, **params).file.notes[0]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
@pytest.mark.parametrize("level", ["a", "c"])
def test_a_level_with_only_zeros(family, level):
    """`a` is the baseline. The numbers keep what they have without the level's rows."""
    is_level = pl.col("c") == level
    table = family_table(family).with_columns(y=pl.col("y") * ~is_level)
    model = fitline.fit(table, train_fraction=1, errors="robust", **FAMILIES[family])
    terms = {term.name: term for term in model.terms}
    assert "terms of c separate" in model.file.notes[0] and is_finite(model, table)
    assert terms["c=c"].p_value is None and (terms["c=b"].p_value is None) == (level == "a")
    expected = glm(family, table.filter(~is_level)).fit().params[1]
    assert terms["x"].coefficient == pytest.approx(expected, rel=0.02) and terms["x"].p_value < 0.01
    # The level's predictions add up to less than one average row.
    assert 0.01 < model.predict(table.filter(is_level))["prediction"].sum() < 2


def test_predictions_under_separation_do_not_depend_on_the_baseline():
    table = family_table("binomial").with_columns(y=pl.col("y") * (pl.col("c") != "a"))
    one, other = (fitline.fit(table, baseline=[f"c={level}"]).predict(table) for level in "ab")
    np.testing.assert_allclose(one, other, rtol=1e-4)


@pytest.mark.parametrize("far", [1e3, 1e7])
def test_a_far_row_on_the_right_side_is_no_separation(far):
    table = family_table("binomial")
    with_far = pl.concat([table, table[:1].with_columns(x=pl.lit(far), y=pl.lit(1, pl.Int64))])
    model = fitline.fit(with_far, train_fraction=1)
    assert model.terms[1].coefficient == pytest.approx(glm("binomial", table).fit().params[1])


def changed(family, name, value):
    table = family_table(family)
    return table.with_columns(table[name].scatter(7, value))


@pytest.mark.parametrize(
    ("table", "params", "message"),
    [
        (
            changed("poisson", "y", -1),
            {"family": "poisson"},
            'line 9: column "y" has -1.*0 or more',
        ),
        (changed("poisson", "years", 0), {"exposure": "years"}, 'line 9: column "years" has 0'),
        (changed("poisson", "years", None), {"exposure": "years"}, '"years" has no value'),
        (changed("binomial", "y", 2), {"family": "binomial"}, '"y" holds more than two values'),
        (family_table("poisson").with_columns(y=0), {"family": "poisson"}, '"y" is 0 in every'),
        (family_table("binomial").with_columns(y=1), {"family": "binomial"}, '"y" holds only "1"'),
        (
            family_table("binomial").with_columns(y=np.where(np.arange(400) < 390, "no", "yes")),
            {"split": "ordered"},
            '"y" is "no" in every training row',
        ),
        (family_table("binomial"), {"positive": "yes"}, 'holds "0" and "1", and no "yes"'),
        (family_table("binomial"), {"family": "normal", "positive": 1}, "needs `family: binomial`"),
        (family_table("poisson"), {"family": "normal", "exposure": "years"}, "`family: poisson`"),
        (family_table("poisson"), {"exposure": "c"}, 'exposure: "c" holds no numbers'),
        (family_table("poisson"), {"family": "poisson", "log": ["y"]}, "`family: normal`"),
        (family_table("binomial"), {"solver": "loop"}, "`family: normal`"),
        (family_table("binomial"), {"family": "gamma"}, "auto, normal, binomial or poisson"),
    ],
)
def test_one_clear_error(run, table, params, message):
    with pytest.raises(FitlineError, match=message):
        run(table, **params)
