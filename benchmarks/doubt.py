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
from scipy.signal import lfilter

import fitline
from benchmarks.prediction import Case, cases
from fitline.evaluate import evaluate
from fitline.evaluate.entry import Evaluation, coverage_by_fifth
from fitline.load import load
from fitline.model.metrics import merged
from fitline.normalise import normalise
from fitline.params import flattened
from fitline.project.pipeline import Settings
from fitline.review.pairing import judge
from fitline.review.revision import Revision
from fitline.split import Dataset, split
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


# In each, x has no effect on y.
NO_EFFECT: dict[str, Draw] = {
    "60, well behaved": lambda r: ({"x": r.normal(size=60), "y": r.normal(size=60)}, {}),
    "noise grows with x²": _growing_noise,
    "40 groups": _groups(40),
    "10 groups": _groups(10),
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
    """The share of p < 0.05."""
    random, found = np.random.default_rng(0), []
    for _ in range(runs):
        columns, params = draw(random)
        model = fitline.fit(
            pl.DataFrame(columns), errors=errors, train_fraction=1, solver="exact", **params
        )
        found.append(model.terms[1].p_value)
    return float(np.mean(np.array(found) < 0.05))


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


def interval_figures(case: Case, least_rows: int, **params: Any) -> tuple[float, float, float]:
    """Coverage, the miss in the worst fifth, and the interval score, over repeated splits."""
    samples: list[np.ndarray] = []
    while sum(map(len, samples)) < least_rows:
        _, _, evaluation = fitted(
            case.path, target=case.target, drop=case.drop, seed=len(samples), **params
        )
        samples.append(evaluation.test.sample())
    points = np.concatenate(samples)
    misses = np.maximum(
        points["lower"] - points["actual"], points["actual"] - points["upper"]
    ).clip(0)
    worst = max(abs(share - 0.9) for share in coverage_by_fifth(points).values())
    return (
        float(np.mean(misses == 0)),
        worst,
        float(np.mean(points["upper"] - points["lower"] + 20 * misses)),
    )


def intervals(folder: Path) -> None:
    print(
        "\n| 90% intervals | coverage, least to most | miss in the worst fifth | interval score |"
    )
    print("|---|--:|--:|--:|")
    for title, rows, params in (
        ("plain", 2000, {}),
        ("`terms: auto`", 2000, {"terms": "auto"}),
        ("plain, in the file's order", 1, ORDERED | {"l2": "auto"}),
        ("`terms: auto`, in the file's order", 1, ORDERED | {"terms": "auto"}),
    ):
        classical, calibrated = (
            np.array(
                [interval_figures(case, rows, errors=errors, **params) for case in cases(folder)]
            )
            for errors in ("classical", "auto")
        )
        for kind, figures in (("classical", classical), ("calibrated", calibrated)):
            coverage, worst, score = figures.T
            print(
                f"| {title}: {kind} | {coverage.min():.1%} to {coverage.max():.1%} "
                f"| {100 * worst.mean():.1f} points | {np.mean(score / classical[:, 2]):.2f} |",
                flush=True,
            )


def simulations(runs: int) -> None:
    print(
        f"\n| p < 0.05 for no effect, in {runs:,} runs | classical | robust | auto |\n|---|--:|--:|--:|"
    )
    for title, draw in NO_EFFECT.items():
        shares = (false_effects(draw, errors, runs) for errors in ("classical", "robust", "auto"))
        print(f"| {title} |", *(f"{share:.1%} |" for share in shares), flush=True)
    print(f"\n| split | false verdicts, in {runs:,} runs |\n|---|--:|")
    for kind in EQUALLY_GOOD:
        print(f"| {kind} | {false_verdicts(kind, runs):.1%} |", flush=True)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    simulations(2000)
    if sys.argv[1:]:
        intervals(Path(sys.argv[1]))
