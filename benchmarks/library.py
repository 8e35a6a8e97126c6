"""Calls from Python, against their peers, in one process. Both sides get pandas frames."""

import logging
import os
import statistics
from collections.abc import Callable
from functools import partial
from subprocess import PIPE, Popen
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import statsmodels.api as sm
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LassoCV, LinearRegression

import fitline
from benchmarks.projects import BOSTON, PEER
from benchmarks.projects import table as stored_table
from benchmarks.report import REPEATS, heading, row, seconds
from benchmarks.tables import frames
from fitline.algebra.descent import Descent, bowl


def race(
    title: str,
    peer: str,
    ours: Callable[[], object],
    theirs: Callable[[], object],
    repeats: int = 2 * REPEATS + 1,
) -> None:
    times = [(seconds(ours), seconds(theirs)) for _ in range(repeats)]
    a, b = (statistics.median(side) for side in zip(*times, strict=True))
    row(title, peer, f"{1000 * b:,.1f} ms", f"{1000 * a:,.1f} ms", f"{b / a:,.2f}×")


def frame(kind: str, rows: int, columns: int) -> tuple[Any, Any, Any]:
    """Whole, and as features and target."""
    table = pl.concat(frames(kind, rows, columns)).to_pandas()
    return table, table.drop(columns="y"), table["y"]


def least_squares() -> None:
    """fitline fits all the rows here, as the peers do."""
    table, x, y = frame("numeric", 10**6, 20)
    design = sm.add_constant(x)
    race(
        "`fit`, 1M × 20",
        "statsmodels, HC3",
        lambda: fitline.fit(table, train_fraction=1),
        lambda: sm.OLS(y, design).fit(cov_type="HC3"),
    )
    race(
        "`fit`, 1M × 20, holding out 20%",
        "the same",
        lambda: fitline.fit(table),
        lambda: sm.OLS(y, design).fit(cov_type="HC3"),
    )
    ours, theirs = fitline.fit(table), LinearRegression().fit(x, y)
    for title, rows in (("1 row", x[:1]), ("1M rows", x)):
        race(
            f"`predict`, {title}",
            "`LinearRegression`",
            partial(ours.predict, rows),
            partial(theirs.predict, rows),
        )


def families() -> None:
    """glum has no build for our Python, so GLUM_PYTHON names another that has it and PyArrow."""
    if not (python := os.environ.get("GLUM_PYTHON")):
        return
    for family, kind in (("binomial", "binomial"), ("poisson", "poisson"), ("normal", "numeric")):
        path = stored_table(kind, 10**6, 20, ".parquet")
        table, command = pd.read_parquet(path), [python, PEER / "glum_fit.py", path, family]
        with Popen(list(map(str, command)), stdin=PIPE, stdout=PIPE, text=True, bufsize=1) as peer:
            for title, fraction in (("", 1), (", holding out 20%", 0.8)):
                ours = partial(fitline.fit, table, family=family, train_fraction=fraction)
                race(f"`fit`, {family}, 1M × 20{title}", "glum, robust", ours, partial(_ask, peer))


def _ask(peer: Popen[str]) -> None:
    assert peer.stdin and peer.stdout
    peer.stdin.write("\n")
    if not peer.stdout.readline():
        raise SystemExit("glum's fit has failed.")


def lasso(title: str, kind: str, rows: int, columns: int) -> None:
    table, x, y = frame(kind, rows, columns)
    race(
        f"`fit`, `l1: auto`, {title}",
        "`LassoCV`",
        lambda: fitline.fit(table, l1="auto", train_fraction=1),
        lambda: LassoCV().fit(x, y),
        REPEATS,
    )


def searched() -> None:
    table, x, y = frame("bent", 10**6, 20)
    ours, theirs = fitline.fit(table, terms="auto"), HistGradientBoostingRegressor().fit(x, y)
    race(
        "`predict`, `terms: auto`, 1M rows",
        "gradient boosting",
        lambda: ours.predict(x),
        lambda: theirs.predict(x),
        REPEATS,
    )


def descent() -> None:
    rows = np.loadtxt(BOSTON, skiprows=1)
    rows = (rows - rows.mean(axis=0)) / rows.std(axis=0)
    x, y, ends = np.column_stack([np.ones(506), rows[:, :-1]]), rows[:, -1].copy(), []

    def closed_form() -> None:
        path = Descent(bowl(x / np.sqrt(506), y / np.sqrt(506)), 1.0)
        ends.append(path.weights(1e-6, path.stopping_step(1e-6, 1e-10, 5_000_000)))

    def loop() -> None:
        weights = np.ones(14)
        for _ in range(5_000_000):
            weights -= 1e-6 * (x.T @ (x @ weights - y) / 506)
        ends.append(weights)

    race("5,000,000 steps on Boston", "a NumPy loop", closed_form, loop, 1)
    np.testing.assert_allclose(ends[0], ends[1], rtol=1e-6)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    heading("work", "peer", "peer's time", "fitline's", "ratio")
    least_squares()
    families()
    lasso("1M × 20", "numeric", 10**6, 20)
    lasso("5,000 × 1,000, 20 matter", "few", 5_000, 1_000)
    lasso("5,000 × 1,000, all matter", "numeric", 5_000, 1_000)
    searched()
    descent()
