"""Whether p-values, intervals and verdicts mean what they say.

python -m benchmarks.doubt [FOLDER]

Each simulated run is a real fit. FOLDER holds the tables of benchmarks/prediction.py.
"""

import logging
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from msgspec import structs
from scipy.signal import lfilter

import fitline
from benchmarks.prediction import Case, cases
from benchmarks.report import heading, row
from fitline.evaluate import evaluate
from fitline.evaluate.entry import Evaluation, coverage_by_fifth
from fitline.load import load
from fitline.model.metrics import merged
from fitline.normalise import normalise
from fitline.params import flattened
from fitline.pipeline import Settings
from fitline.review.pairing import judge
from fitline.review.revision import Revision
from fitline.split import Dataset, split
from fitline.table.passes import one_blas_thread
from fitline.table.store import Memory
from fitline.train import train

Random = np.random.Generator
Draw = Callable[[Random], tuple[dict[str, Any], dict[str, Any]]]  # columns, and params
GROUPED, ORDERED = {"split": "group", "split_by": "g"}, {"split": "ordered"}


def wandering(random: Random, rows: int) -> np.ndarray:
    return lfilter([1], [1, -0.8], random.normal(size=rows + 50))[50:]


def shared(random: Random, groups: np.ndarray) -> np.ndarray:
    return random.normal(size=groups.max() + 1)[groups] + random.normal(size=len(groups))


def _growing_noise(random: Random) -> tuple[dict[str, Any], dict[str, Any]]:
    x = random.normal(size=200)
    return {"x": x, "y": x**2 * random.normal(size=200)}, {}


def _groups(count: int) -> Draw:
    groups = np.repeat(np.arange(count), 30)
    return lambda r: ({"x": shared(r, groups), "g": groups, "y": shared(r, groups)}, GROUPED)


def _treated(count: int) -> Draw:
    groups = np.repeat(np.arange(40), 8)
    columns = {"x": (groups < count).astype(int), "g": groups}
    return lambda random: (columns | {"y": shared(random, groups)}, {"errors_by": "g"})


# In each, x has no effect on y.
NO_EFFECT: dict[str, Draw] = {
    "60, well behaved": lambda r: ({"x": r.normal(size=60), "y": r.normal(size=60)}, {}),
    "noise grows with x²": _growing_noise,
    "40 groups": _groups(40),
    "10 groups": _groups(10),
    **{f"{count} of 40 clusters treated": _treated(count) for count in (1, 2, 3, 5)},
    "x and noise autocorrelated at 0.8": lambda r: (
        {"x": wandering(r, 400), "y": wandering(r, 400)},
        ORDERED,
    ),
    "a trend, noise autocorrelated": lambda r: (
        {"x": np.arange(400) / 9, "y": wandering(r, 400)},
        ORDERED,
    ),
    "a level of 5 adjacent rows": lambda r: (
        {"x": np.arange(400) // 5 == 20, "y": r.normal(size=400)},
        ORDERED,
    ),
}


def false_effects(draw: Draw, errors: str, runs: int) -> float:
    """The share of p < 0.05. A term with no p-value claims no effect."""
    random, found = np.random.default_rng(0), []
    for _ in range(runs):
        columns, params = draw(random)
        model = fitline.fit(
            pl.DataFrame(columns), errors=errors, train_fraction=1, solver="exact", **params
        )
        found.append(model.terms[1].p_value)
    return float(np.mean(np.array(found, float) < 0.05))


FEW_ROWS = {  # rows, columns, and how many of those have a slope of 1 beside a noise of 1
    "100 × 60, one matters": (100, 60, 1),
    "100 × 60, five matter": (100, 60, 5),
    "100 × 60, all matter": (100, 60, 60),
    "500 × 100, ten matter": (500, 100, 10),
    "8 × 1": (8, 1, 1),
    "8 × 3, one matters": (8, 3, 1),
}


def searched_figures(rows: int, columns: int, matter: int, runs: int) -> tuple[float, float, float]:
    """Under `terms: auto`: coverage, `cv_rmse` over the true RMSE, and that over the lasso's."""
    from sklearn.linear_model import LassoCV

    random, found = np.random.default_rng(0), []
    for _ in range(runs):
        x = random.normal(size=(rows + 1000, columns))
        y = x[:, :matter].sum(axis=1) + random.normal(size=len(x))
        table = pl.DataFrame(x, orient="row").with_columns(y=y)
        model = fitline.fit(table[:rows], terms="auto", train_fraction=1)
        predicted, lower, upper = model.predict(table[rows:]).to_numpy().T
        lasso = LassoCV(max_iter=20_000).fit(x[:rows], y[:rows]).predict(x[rows:])
        errors = (np.sqrt(np.mean((own - y[rows:]) ** 2)) for own in (predicted, lasso))
        held = np.mean((lower <= y[rows:]) & (y[rows:] <= upper))
        found.append([held, model.metrics["cv_rmse"], *errors])
    coverage, cv_rmse, true, of_lasso = np.mean(found, axis=0)
    return coverage, cv_rmse / true, true / of_lasso


def fitted(data: object, **params: Any) -> tuple[Dataset, Revision, Evaluation]:
    settings = Settings.from_keywords(params)
    dataset = split(load(data, settings.load.read, Memory()), settings.split)
    trained = train(dataset, normalise(dataset, settings.normalise), settings.train)
    evaluation = evaluate(dataset, trained.model)
    metrics = flattened(merged(trained.metrics, evaluation.metrics))
    return dataset, Revision(trained.model, metrics, flattened(settings.as_values())), evaluation


_GROUPS = np.repeat(np.arange(100), 10)
EQUALLY_GOOD: dict[str, tuple[Callable[[Random], np.ndarray], dict[str, str]]] = {
    "random": (lambda random: random.normal(size=1000), {}),
    "group": (lambda random: shared(random, _GROUPS), GROUPED),
    "ordered": (lambda random: wandering(random, 1000), ORDERED),
}


def false_verdicts(kind: str, runs: int) -> float:
    """The share of "better" and "worse", where each model lacks one of two equal features."""
    (series, params), random, words = EQUALLY_GOOD[kind], np.random.default_rng(0), []
    for _ in range(runs):
        a, b, noise = (series(random) for _ in range(3))
        table = pl.DataFrame({"g": _GROUPS, "a": a, "b": b, "y": a + b + noise})
        (_, before, _), (dataset, now, _) = (
            fitted(table, drop=["g", name], solver="exact", **params) for name in "ab"
        )
        outcome = judge(dataset, before, now)
        words.append(outcome if isinstance(outcome, str) else outcome.verdict.word)
    return float(np.isin(words, ["better", "worse"]).mean())


def held_out(case: Case, least_rows: int, params: dict[str, Any]) -> list[np.ndarray]:
    """The test rows of repeated splits, with classical intervals and with calibrated ones."""
    samples: list[list[np.ndarray]] = []
    while sum(len(pair[0]) for pair in samples) < least_rows:
        own = {"target": case.target, "drop": case.drop, "seed": len(samples), "solver": "exact"}
        settings = Settings.from_keywords(params | own)
        dataset = split(load(case.path, settings.load.read, Memory()), settings.split)
        terms = normalise(dataset, settings.normalise)
        kinds = (structs.replace(settings.train, errors=errors) for errors in ("classical", "auto"))
        samples.append(
            [evaluate(dataset, train(dataset, terms, k).model).test.sample() for k in kinds]
        )
    return [np.concatenate(side) for side in zip(*samples, strict=True)]


def interval_figures(points: np.ndarray) -> tuple[float, float, float]:
    """Coverage, the miss in the worst fifth, and the interval score."""
    actual, lower, upper = points["actual"], points["lower"], points["upper"]
    misses = np.maximum(lower - actual, actual - upper).clip(0)
    worst = max(abs(share - 0.9) for share in coverage_by_fifth(points).values())
    return float(np.mean(misses == 0)), worst, float(np.mean(upper - lower + 20 * misses))


def intervals(folder: Path) -> None:
    heading("90% intervals", "coverage, least to most", "miss in the worst fifth", "interval score")
    for title, rows, params in (
        ("plain", 1000, {}),
        ("`terms: auto`", 1000, {"terms": "auto"}),
        ("`l2: auto`, in the file's order", 1, ORDERED | {"l2": "auto"}),
    ):
        found = np.array(
            [[*map(interval_figures, held_out(c, rows, params))] for c in cases(folder)]
        )
        for index, kind in enumerate(("classical", "calibrated")):
            coverage, worst, score = found[:, index].T
            reach = f"{coverage.min():.1%} to {coverage.max():.1%}"
            row(
                f"{title}: {kind}",
                reach,
                f"{100 * worst.mean():.1f} points",
                f"{np.mean(score / found[:, 0, 2]):.2f}",
            )


def simulations(runs: int) -> None:
    heading("rows", f"p < 0.05 for no effect, in {runs:,} runs")
    for title, draw in NO_EFFECT.items():
        row(title, f"{false_effects(draw, 'auto', runs):.1%}")
    heading("`terms: auto`", "90% intervals hold", "`cv_rmse` / true RMSE", "RMSE / the lasso's")
    for title, shape in FEW_ROWS.items():
        coverage, *ratios = searched_figures(*shape, runs=200 if shape[0] < 100 else 30)
        row(title, f"{coverage:.1%}", *(f"{ratio:.2f}" for ratio in ratios))
    heading("split", f"false verdicts, in {runs // 4:,} runs")
    for kind in EQUALLY_GOOD:
        row(kind, f"{false_verdicts(kind, runs // 4):.1%}")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with one_blas_thread():
        simulations(2000)
        if sys.argv[1:]:
            intervals(Path(sys.argv[1]))
