"""Chosen terms, and what drives a model."""

import re
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import fitline
from fitline import FitlineError
from fitline.effects.kinds import Factor
from fitline.effects.units import Expansion
from tests.forms import sample
from tests.helpers import BOSTON, boston, mixed_table

ALL = {"train_fraction": 1, "solver": "exact"}


def hourly(rows=1500):
    random = np.random.default_rng(0)
    at = pd.Series(
        [datetime(2023, 1, 1) + timedelta(hours=int(h)) for h in random.integers(9000, size=rows)]
    )
    frame = pd.DataFrame(
        {
            "at": at,
            "a": random.normal(40, 9, rows),
            "b": random.normal(5, 1, rows),
            "g": random.choice(list("pqr"), rows, p=[0.5, 0.3, 0.2]),
        }
    )
    return frame.assign(
        y=np.abs(frame.a - 40) + frame.a * (frame.g == "q") + at.dt.hour + random.normal(size=rows)
    )


def test_pairs_equal_a_formula():
    frame = hourly().drop(columns="at")
    model = fitline.fit(frame, pairs=[["a", "g"], ["A", "b"], ["b", "a"]], errors="robust", **ALL)
    expected = smf.ols("y ~ a * g + a * b", frame).fit(cov_type="HC3", use_t=True)
    names = [
        t.name.replace("*", ":").replace("=q", "[T.q]").replace("=r", "[T.r]")
        for t in model.terms[1:]
    ]
    np.testing.assert_allclose(
        model.summary()["coefficient"], expected.params[["Intercept", *names]], rtol=1e-8
    )
    np.testing.assert_allclose(
        model.summary()["std_error"], expected.bse[["Intercept", *names]], rtol=1e-8
    )
    assert len(model.terms) == len(expected.params)


def test_calendar_parts_and_their_pairs_equal_a_formula():
    frame = hourly()
    model = fitline.fit(
        frame, calendar=["at"], pairs=[["at.weekday", "g"]], errors="classical", **ALL
    )
    times = frame["at"].dt
    parts = frame.assign(
        days=(frame["at"] - frame["at"].min()) / timedelta(1),
        weekday=times.day_of_week,
        month=times.month,
        hour=times.hour,
    )
    expected = smf.ols("y ~ days + a + b + C(weekday) * g + C(month) + C(hour)", parts).fit()
    bounds = expected.get_prediction(parts).summary_frame(0.1)[
        ["mean", "obs_ci_lower", "obs_ci_upper"]
    ]
    np.testing.assert_allclose(model.predict(frame), bounds, rtol=1e-7)
    assert model.columns == ["at", "a", "b", "g"]
    assert {"at.weekday", "at.month", "at.hour", "at.weekday*g"} < set(model.explain(frame))


def test_calendar_parts_follow_the_zones_clocks_and_need_times_for_an_hour():
    frame = hourly()
    zoned = frame.assign(at=frame["at"].dt.tz_localize("Asia/Tokyo"))
    local, naive = (fitline.fit(table, calendar="at", **ALL) for table in (zoned, frame))
    assert [t.name for t in local.terms] == [t.name for t in naive.terms]
    np.testing.assert_allclose(
        local.summary()["coefficient"][1:], naive.summary()["coefficient"][1:], rtol=1e-6
    )
    assert "sold.hour" not in fitline.fit(sample(), calendar="sold").explain(sample()).columns


def test_a_curve_equals_hinges_at_its_knots():
    frame = hourly()[["a", "y"]]
    model = fitline.fit(frame, curves=["a"], errors="robust", **ALL)
    knots = np.array(model.file.encoding.effects[0].knots)
    hats = np.column_stack([np.interp(frame.a, knots, line) for line in np.eye(len(knots))[1:]])
    expected = sm.OLS(frame.y, sm.add_constant(hats)).fit(cov_type="HC3", use_t=True)
    np.testing.assert_allclose(
        model.summary()["coefficient", "std_error"],
        np.column_stack([expected.params, expected.bse]),
    )

    def hinges(a):
        return np.column_stack([np.ones(len(a)), a, (np.array(a)[:, None] - knots[1:-1]).clip(0)])

    new = pd.DataFrame({"a": [-50.0, 41, 200]})
    np.testing.assert_allclose(
        model.predict(new)["prediction"],
        sm.OLS(frame.y, hinges(frame.a)).fit().predict(hinges(new.a)),
    )


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"curves": ["g"]}, "curves: there is no number"),
        ({"calendar": ["a"]}, "not used as a date"),
        ({"pairs": ["a", "b"]}, "a list of pairs"),
        ({"pairs": [["a", "a"]]}, "paired with itself"),
        ({"pairs": [["a", "b"]], "drop": ["b"]}, 'no feature "b"'),
        ({"terms": "auto", "intercept": False}, "needs an intercept"),
    ],
)
def test_what_is_not_supported_is_an_error(params, message):
    with pytest.raises(FitlineError, match=message):
        fitline.fit(hourly(100), **params)


def test_a_product_without_its_factor_stays_centred():
    a, b = Factor("a", "a", 2.0), Factor("b", "b", -3.0)
    expansion = Expansion([(), (b,), (a, b)])
    assert expansion.names == ["(intercept)", "b", "(a-2)*(b+3)"]
    assert list(expansion.of_coefficients(np.array([1.0, 10, 100]))) == [31, 10, 100]


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"degree": 2},
        {"log": ["y"]},
        {"intercept": False},
        {"curves": ["a"], "pairs": [["a", "g"]], "calendar": ["at"]},
        {"terms": "auto"},
        {"l1": 0.1},
    ],
    ids=str,
)
def test_effects_add_up_and_their_spread_is_their_importance(params):
    frame = hourly(400).eval("y = y + 10")
    model = fitline.fit(frame, **ALL, **params)
    for rows in (frame.assign(g="new", a=-1e4 if "terms" in params else 1, b=np.nan), frame):
        explained = model.explain(rows)
        np.testing.assert_allclose(
            model.file.encoding.target.back(explained.sum(axis=1)),
            model.predict(rows)["prediction"],
            atol=1e-9,
        )
    for effect in model.file.effects:
        assert (explained[effect.name].mean(), explained[effect.name].std(ddof=0)) == pytest.approx(
            (0, effect.importance), abs=1e-7
        )


def test_a_curve_is_described_between_its_tenth_and_ninetieth_percentile(run):
    result = run(BOSTON, degree=2, l2="auto")
    rows = boston().filter(result.is_training)
    low, high = np.quantile(rows["RM"], [0.1, 0.9], method="nearest")
    below, above = result.load().explain(rows[:2].with_columns(RM=pl.Series([low, high])))["RM"]
    assert f" RM: {above - below:+.3g} as it goes from {low:g} to {high:g}\n" in result.output


def test_the_words_follow_the_shape_where_there_are_rows():
    random = np.random.default_rng(0)
    a, c, d = random.uniform(-1, 1, (3, 2000)).round(3)
    b = (a + random.normal(0, 0.2, 2000)).round(3)
    y = 3 * a * b + 2 * c + 4 * d**2 + random.normal(0, 0.1, 2000)
    table = pl.DataFrame({"a": a, "b": b, "c": c, "d": d, "y": y})
    said = repr(fitline.fit(table, curves=["c", "d"], pairs=[["a", "b"]]))
    assert re.search(r"c: \+(2|1\.99|2\.01) for 1 more\n", said + "\n")
    assert re.search(r"d: .* as it goes from -0.\d+ to 0.\d+, by way of -2.\d+ at -?0.0", said)
    places = re.search(r"a\*b: from .* at (.*) and (.*) to .* at (.*) and (.*)", said).groups()
    assert set(zip(a, b, strict=True)) >= set(map(tuple, np.array(places, float).reshape(2, 2)))


def test_predict_explains(fit_all, predict):
    rows = predict(
        fit_all(mixed_table()), "size,age,region\n900,4,west\n", "--explain", "--keep", "size"
    )
    assert list(rows[0]) == [
        "size_2",
        "prediction",
        "lower",
        "upper",
        "(base)",
        "size",
        "age",
        "region",
    ]
    assert sum(map(float, list(rows[0].values())[4:])) == pytest.approx(
        float(rows[0]["prediction"])
    )
