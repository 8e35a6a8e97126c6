import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from markdown_it import MarkdownIt

from fitline.project.commands import report as command
from fitline.project.commands.check import agree
from fitline.review.markdown import render
from fitline.review.pairing import judge
from fitline.review.verdict import Differences, decide
from tests.helpers import mixed_table, numeric_table


def revision(result):
    return command.revision(None, result.folder)


def compare(before, now):
    return judge(now.dataset, revision(before), revision(now))


def word(before, now):
    return compare(before, now).verdict.word


def report(before, now):
    return render("main", revision(before), revision(now), compare(before, now))


def independent_rows(random):
    return random.normal(size=(3, 100)), np.arange(100)


def five_groups(random):
    units = np.repeat(np.arange(5), random.integers(10, 40, 5))
    return random.normal(size=(3, 5))[:, units] + random.normal(size=(3, len(units))), units


def autocorrelated_rows(random):
    series = random.normal(size=(3, 400))
    for t in range(1, 400):
        series[:, t] += 0.9 * series[:, t - 1]
    return series, np.arange(400) // 50


@pytest.mark.parametrize("draw", [independent_rows, five_groups, autocorrelated_rows])
def test_equally_good_models_seldom_get_a_verdict(draw):
    """Each model leaves out one of two equally strong features."""
    random, words = np.random.default_rng(0), []
    for _ in range(2000):
        (a, b, noise), units = draw(random)
        old, new = (noise + a) ** 2, (noise + b) ** 2
        words.append(
            decide(
                Differences.of(np.bincount(units), np.bincount(units, new - old)), old.mean()
            ).word
        )
    assert 0.005 < np.isin(words, ["better", "worse"]).mean() <= 0.07


@pytest.mark.parametrize(
    "split", [{}, {"split": "group", "split_by": "shop"}, {"split": "ordered", "split_by": "v2"}]
)
@pytest.mark.usefixtures("small_parts")
def test_the_interval_is_statsmodels_cluster_robust_one(run, split):
    table = numeric_table(rows=400).insert_column(0, pl.Series("shop", np.arange(400) ** 2 % 101))
    before, now = run(table, **split), run(table, drop=["v0"], **split)
    test = table.filter(~now.is_training).sort("v2")
    old, new = (
        (test["y"] - r.load().predict(test)["prediction"]).to_numpy() ** 2 for r in (before, now)
    )
    units = {
        "group": test["shop"].to_numpy(),
        "ordered": np.arange(80) // 10,
        None: np.arange(len(test)),
    }[split.get("split")]
    fit = sm.OLS(new - old, np.ones(len(test))).fit(
        cov_type="cluster", cov_kwds={"groups": units}, use_t=True
    )
    verdict = compare(before, now).verdict
    assert (verdict.word, verdict.units) == ("worse", len(set(units)))
    assert [verdict.low, verdict.high] == pytest.approx(
        np.sqrt(1 + fit.conf_int()[0] / old.mean()) - 1
    )
    assert verdict.change == pytest.approx(np.sqrt(new.mean() / old.mean()) - 1)


def test_columns_may_be_added_dropped_and_encoded_anew(run):
    table = mixed_table(rows=600)
    plain = run(table)
    assert word(run(table.drop("region")), plain) == "better"
    assert word(plain, run(table, solver="exact", scaler="minmax")) == "same"
    assert word(plain, run(table.rename(str.upper), categorical=["age"], lr="auto")) == "worse"
    assert word(plain, run(table, l2=0.003)) == "no clear difference"
    coded = table.with_columns(pl.col("age").fill_null(-200))
    assert word(run(coded), run(coded, read={"missing": [-200]})) == "better"


def test_two_exact_fits_are_the_same(run):
    table = numeric_table(noise=0)
    assert word(run(table), run(table, solver="exact")) == "same"


def test_when_there_is_no_verdict(run):
    table = mixed_table()
    base = run(table)
    reseeded = report(base, run(table, seed=1))
    assert (
        reseeded.startswith("## No verdict")
        and "may have trained on" in reseeded
        and "not comparable" in reseeded
    )
    assert "lacks age" in compare(base, run(table.drop("age")))
    assert "other values today" in compare(base, run(table.with_columns(pl.col("size") * 10)))
    assert "cannot score" in compare(base, run(table.with_columns(size=pl.lit("big"))))
    assert "has 4 rows" in compare(run(table[:20]), run(table[:20], l2=1))
    assert "no test rows" in compare(base, run(table, train_fraction=1))


def test_what_changed_and_what_needs_a_look(run):
    table = mixed_table()
    text = report(run(table), run(table, max_itr=3, drop=["age"]))
    assert "| `max_itr` | `5000000` | `3` |" in text and "`lr`" not in text.split("### Needs")[0]
    assert "Gone: `age`" in text and "stopped short" in text
    assert "cv_rmse (not comparable" in report(run(table), run(table, log=["price"]))
    drifting = numeric_table(rows=500).with_columns(pl.col("y") + 9 * (pl.int_range(500) >= 400))
    assert "miss their coverage" in render(
        "main", None, revision(run(drifting, split="ordered")), None
    )


@pytest.mark.parametrize(
    "name", ["a|b", "<img src=x>", "[x](y)", "*b* _c_", "`x` <b>`", "@team #1", "# big", "a\\"]
)
def test_names_stay_text(run, name):
    table = numeric_table().with_columns(y=2 * pl.col("v0")).rename({"v0": name})
    tokens = (
        MarkdownIt("commonmark").enable("table").parse(report(run(table, drop=[name]), run(table)))
    )
    inline = [child for token in tokens for child in token.children or []]
    assert {child.type for child in inline} <= {
        "text",
        "code_inline",
        "strong_open",
        "strong_close",
    }
    assert not any(name in child.content for child in inline if child.type == "text")
    assert name in [child.content for child in inline] and any(
        "almost exactly from " + name in child.content for child in inline
    )


@pytest.mark.parametrize(
    ("key", "committed", "fresh", "expected"),
    [
        ("test.rss", 2307.021, 2307.022, True),
        ("test.rss", 2307.02, 2307.05, False),
        ("test.rmse", 1e-15, 3e-12, True),
        ("iterations", 2728, 2729, True),
        ("iterations", 2728, 2730, False),
        ("split", "ta", "tb", False),
        ("cv_rmse", None, 1.0, False),
    ],
)
def test_committed_metrics_may_differ_in_their_last_bits_only(key, committed, fresh, expected):
    assert agree(key, committed, fresh, spread=9, rows=400) is expected
