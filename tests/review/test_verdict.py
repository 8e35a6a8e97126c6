from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from markdown_it import MarkdownIt

from benchmarks.doubt import EQUALLY_GOOD, false_verdicts
from fitline.project.commands import report as command
from fitline.project.commands.check import agree
from fitline.review.markdown import render
from fitline.review.pairing import judge
from tests.helpers import REFERENCE, mixed_table, needs_reference, numeric_table


def revision(result):
    return command.revision(None, result.folder)


def compare(before, now):
    return judge(now.dataset, revision(before), revision(now))


def word(before, now):
    return compare(before, now).verdict.word


def report(before, now):
    return render("main", revision(before), revision(now), compare(before, now))


@pytest.mark.parametrize("kind", EQUALLY_GOOD)
@pytest.mark.slow
def test_equally_good_models_seldom_get_a_verdict(kind):
    """A guard against gross faults. benchmarks/doubt.py has the runs to tell 5% from 7%."""
    assert false_verdicts(kind, 40) <= 0.15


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


def test_a_few_huge_errors_do_not_pass_the_gate(run):
    table = numeric_table(rows=300, columns=1)
    row = int(np.flatnonzero(~run(table).is_training)[3])
    table[row, "v0"] = 60
    table[row, "y"] = run(table).load().predict(table[row])["prediction"][0]
    before, now = run(table), run(table, degree=4, solver="exact")
    text, outcome = report(before, now), compare(before, now)
    assert "**much worse, on a few rows**" in text and f"line {row + 2}`" in text
    assert outcome.verdict.low < 0 and outcome.verdict.change > 0.25
    assert [command.status(outcome, allowed) for allowed in (0.01, 1e9)] == [3, 0]


@needs_reference
def test_degree_three_on_a_forecast_of_bike_rentals(run):
    rows = "".join((REFERENCE / "real/day.csv").read_text().splitlines(keepends=True)[:671])
    params = {
        "target": "cnt",
        "split": "ordered",
        "split_by": "dteday",
        "lr": "auto",
        "max_itr": None,
    }
    params |= {"drop": ["casual", "registered"], "categorical": ["season", "weathersit", "weekday"]}
    assert command.status(compare(run(rows, **params), run(rows, degree=3, **params)), 0.01) in (
        1,
        3,
    )


@pytest.mark.parametrize(
    "split", [{}, {"split": "group", "split_by": "shop"}, {"split": "ordered"}], ids=str
)
@pytest.mark.usefixtures("small_parts")
def test_after_rows_are_appended_the_verdict_is_on_rows_that_the_base_never_saw(run, split):
    table = numeric_table(rows=600).insert_column(0, pl.Series("shop", np.arange(600) * 7 % 97))
    before, now = run(table[:540], drop=["v0"], train_fraction=0.9, **split), run(table, **split)
    is_seen = np.append(before.is_training, np.zeros(60, bool))
    if "split_by" in split:
        is_seen = np.isin(table["shop"], table["shop"].filter(is_seen))
    fresh = table.filter(~now.is_training & ~is_seen)
    expected = [
        ((fresh["y"] - r.load().predict(fresh)["prediction"]) ** 2).mean() ** 0.5
        for r in (before, now)
    ]
    outcome = compare(before, now)
    assert (outcome.verdict.word, outcome.rows) == (
        "better",
        fresh.height,
    ) and fresh.height < now.scores["test"]["rows"]
    assert outcome.rmse == pytest.approx(expected) and "never trained on" in report(before, now)
    assert "may have trained on" in compare(before, run(table.reverse(), **split))


def test_the_verdict_uses_the_weights(run):
    table = numeric_table().insert_column(0, pl.Series("w", np.arange(200.0) % 7 + 1))
    before, now = run(table, weight="w"), run(table, weight="w", drop=["v0"])
    assert compare(before, now).rmse == pytest.approx(
        [r.scores["test"]["rmse"] for r in (before, now)], rel=1e-6
    )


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
    logged = report(run(table), run(table, log=["price"]))
    assert "| cv_rmse |" in logged and "Strongest effects (not comparable" in logged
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


def test_a_report_fits_in_a_comment(run):
    before, now = run(mixed_table()), run(mixed_table(), l2=1)
    long = {f"key{index}": [f"column {n}" for n in range(2000)] for index in range(500)}
    changed = replace(revision(now), params=long)
    notes = [f"{index} {'word ' * 9000}" for index in range(500)]
    text = render("main", revision(before), changed, compare(before, now), notes)
    assert len(text) < 65_000 and "Verdict" in text and "470 more" in text
