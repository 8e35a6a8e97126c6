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
    leak, separation = model.file.notes
    assert "from z." in leak and "separate the rows" in separation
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


@pytest.mark.parametrize("far", [99.0, 999.0])
def test_a_far_row_on_the_wrong_side(far):
    """Its probability rounds to 1, but it still pulls. The residuals are orthogonal to x."""
    random = np.random.default_rng(0)
    x = np.append(random.normal(size=70_000), far)
    y = np.append(random.random(70_000) < 1 / (1 + np.exp(-x[:-1])), False)
    table = pl.DataFrame({"x": x, "y": y})
    model = fitline.fit(table, train_fraction=1)
    assert abs((y - model.predict(table)["prediction"].to_numpy()) @ x) < 1e-5
    assert model.metrics["iterations"] < 10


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


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("params", [{}, {"pairs": [["x", "c"]]}], ids=str)
def test_a_level_with_only_zeros_does_not_drag_down_a_new_one(family, params):
    table = family_table(family).with_columns(y=pl.col("y") * (pl.col("c") != "a"))
    model = fitline.fit(table, **params, **FAMILIES[family])
    rows = table[[0, 0, 0]].with_columns(c=pl.Series(["b", "c", "new"]))
    *known, new = model.predict(rows)["prediction"]
    assert 0.8 * min(known) < new < max(known)


def test_a_single_event_gets_no_tiny_p_value():
    x = np.sort(np.random.default_rng(0).normal(size=2000))
    table = pl.DataFrame({"x": x, "y": 1 * (np.arange(2000) == 1950)})
    assert fitline.fit(table, family="poisson", train_fraction=1).terms[1].p_value > 0.05


def test_many_columns_that_separate_by_chance_are_no_leak():
    random = np.random.default_rng(0)
    table = pl.DataFrame(random.normal(size=(80, 55))).with_columns(y=random.random(80) < 0.5)
    notes = " ".join(fitline.fit(table).file.notes)
    assert "separate the rows perfectly" in notes and "leak" not in notes


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize("wild", [{17: 2_000_000, 150: 1_000_000}, {399: 123_456}, {}], ids=str)
def test_wild_counts_are_named_even_if_the_fit_follows_them(wild):
    table = family_table("poisson").sort("x")  # so the last row has the greatest leverage
    for row, count in wild.items():
        table[row, "y"] = count
    notes = fitline.fit(table, train_fraction=1, **FAMILIES["poisson"]).file.notes
    assert len(notes) == bool(wild)
    assert all(f'row {row} (y is "{count}")' in notes[0] for row, count in wild.items())
