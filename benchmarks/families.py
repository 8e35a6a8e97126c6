"""Yes/no targets and counts: accuracy, and how honest the doubt is.

python -m benchmarks.families FOLDER

FOLDER holds manifest.json, which gives each table's target. The rest is simulated.
"""

import json
import logging
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import log_loss

import fitline
from benchmarks.prediction import geometric_mean
from benchmarks.report import heading, row

Random = np.random.Generator
Draw = Callable[[Random, np.ndarray], np.ndarray]  # a target for each fit
RUNS = 1000


def _overdispersed(random: Random, fit: np.ndarray) -> np.ndarray:
    return random.poisson(np.exp(1 + fit) * random.gamma(0.7, 1 / 0.7, len(fit)))


NO_EFFECT: dict[str, tuple[str, Draw]] = {
    "overdispersed counts": ("poisson", _overdispersed),
    "a 3% event": ("binomial", lambda random, fit: random.random(len(fit)) < expit(fit - 3.6)),
}
COUNTS: dict[str, Draw] = {
    "small counts": lambda random, fit: random.poisson(np.exp(fit)),
    "large counts": lambda random, fit: random.poisson(np.exp(4 + fit)),
    "overdispersed counts": _overdispersed,
    "amounts, most of them 0": lambda random, fit: random.gamma(
        random.poisson(np.exp(fit - 1)), 500
    ),
}


def over_boosting(path: Path, target: str) -> tuple[float, float]:
    """The log loss of `terms: plain` and of `auto`, trained on the first 70% of the rows."""
    table = pd.read_csv(path)
    train, test = table[: len(table) * 7 // 10], table[len(table) * 7 // 10 :]
    x = table.drop(columns=target)
    x = x.astype(dict.fromkeys(x.select_dtypes(exclude="number").columns, "category"))
    peer = HistGradientBoostingClassifier(random_state=0).fit(x.loc[train.index], train[target])
    theirs = log_loss(test[target], peer.predict_proba(x.loc[test.index]))
    params = {"target": target, "positive": peer.classes_[1], "train_fraction": 1}
    plain, auto = (
        log_loss(
            test[target], fitline.fit(train, terms=terms, **params).predict(test)["prediction"]
        )
        for terms in ("plain", "auto")
    )
    return plain / theirs, auto / theirs


def ridge_over_peer(seed: int) -> float:
    """The log loss of `l2: auto` on new rows, over `LogisticRegressionCV`'s, from 500 × 60."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(10_500, 60))
    y = 1 * (random.random(len(x)) < expit(x @ random.normal(0, 0.1 * (1 + seed % 4), 60)))
    table = pl.DataFrame(x).with_columns(y=y)
    ours = fitline.fit(table[:500], l2="auto", train_fraction=1).predict(table[500:])
    peer = LogisticRegressionCV(scoring="neg_log_loss", l1_ratios=(0,)).fit(x[:500], y[:500])
    return log_loss(y[500:], ours["prediction"]) / log_loss(y[500:], peer.predict_proba(x[500:]))


def false_positives(kind: str, runs: int) -> float:
    """How often a number and a flag with no effect get p < 0.05, on 500 rows."""
    (family, draw), found = NO_EFFECT[kind], []
    for random in map(np.random.default_rng, range(runs)):
        x, noise = random.normal(size=(2, 500))
        table = pl.DataFrame({"x": x, "noise": noise, "flag": 1 * (random.random(500) < 0.2)})
        table = table.with_columns(y=draw(random, x / 2))
        terms = fitline.fit(table, family=family, train_fraction=1).terms[2:]
        found += [term.p_value is not None and term.p_value < 0.05 for term in terms]
    return float(np.mean(found))


def count_coverage(kind: str, seed: int) -> tuple[float, float, float]:
    """Of 90% intervals from 2,000 rows: in all and in the worst fifth, and the least bound."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(10_000, 3))
    table = pl.DataFrame(x).with_columns(y=COUNTS[kind](random, x @ [0.7, 0.3, 0]))
    model = fitline.fit(table, family="poisson", train_fraction=0.2)
    worst = min(model.metrics["coverage_by_fifth"].values())
    return model.metrics["test"]["coverage"], worst, model.predict(table)["lower"].to_numpy().min()


def is_multiplicative(seed: int) -> bool:
    """Whether `terms: auto` lets effects multiply, where they do and the noise is heavy-tailed."""
    random = np.random.default_rng(seed)
    x, level = random.normal(size=1000), random.choice(list("abcd"), 1000)
    y = np.exp(2 + 0.7 * x + (level == "a") + random.normal(0, 1.5, 1000))
    model = fitline.fit(pl.DataFrame({"x": x, "c": level, "y": y}), terms="auto")
    return model.file.response.fit_unit is not None


def main(folder: Path) -> None:
    heading("table", "`terms: plain`", "`terms: auto`")
    ratios = []
    for name, facts in json.loads((folder / "manifest.json").read_text()).items():
        ratios.append(over_boosting(folder / name, facts["target"]))
        row(name.split(".")[0], *(f"{ratio:.2f}" for ratio in ratios[-1]))
    row("geometric mean", *(f"{ratio:.3f}" for ratio in geometric_mean(ratios)))

    heading("simulation", "result")
    ridge = [ridge_over_peer(seed) for seed in range(40)]
    spread = f"{geometric_mean(ridge):.3f}, at most {max(ridge):.3f}"
    row("`l2: auto` over `LogisticRegressionCV`, log loss on 500 × 60", spread)
    for kind in NO_EFFECT:
        row(f"p < 0.05 with no effect, {kind}", f"{false_positives(kind, RUNS):.1%}")
    for kind in COUNTS:
        in_all, worst, _ = np.mean([count_coverage(kind, seed) for seed in range(20)], axis=0)
        row(f"90% intervals hold, {kind}", f"{in_all:.1%}; in the worst fifth {worst:.1%}")
    found = np.mean([is_multiplicative(seed) for seed in range(1000, 1200)])
    row("a multiplicative model for a heavy-tailed target", f"{found:.1%}")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    main(Path(sys.argv[1]))
