"""Forecasts against exponential smoothing: python -m benchmarks.forecasts FOLDER

FOLDER holds sets of series, and manifest.json with each one's horizon and its peers' RMSE.
"""

import json
import logging
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import fitline
from benchmarks.prediction import geometric_mean
from benchmarks.projects import ENVIRONMENT, PEER
from benchmarks.report import heading, row

STRETCHES = 4
TIMED = ("employment.csv.gz", "births.csv.gz")
BY_TIME = {"target": "y", "split": "ordered", "split_by": "time"}


def forecast(past: pl.DataFrame, to_come: pl.DataFrame, horizon: int, terms: str) -> pl.DataFrame:
    """The rows to come, with their forecasts by a fit to all earlier rows."""
    series = [name for name in past.columns if name == "series"]
    known = [name for name in past.columns if name not in ("series", "time", "y")]
    params = {"series": series, "horizon": horizon, "columns": known, "terms": terms}
    model = fitline.fit(past, train_fraction=1, **BY_TIME, **params)
    found = model.forecast(pl.concat([past, to_come.drop("y")], how="diagonal"))
    return to_come.join(found, on=[*series, "time"], how="left")


def backtest(path: Path, horizon: int, terms: str) -> tuple[float, float]:
    """The RMSE and the coverage over the last stretches of a horizon each."""
    table, stretches = pl.read_csv(path, try_parse_dates=True), []
    times = table["time"].unique().sort()
    for start in range(len(times) - STRETCHES * horizon, len(times), horizon):
        first, last = times[start], times[start + horizon - 1]
        past = table.filter(pl.col("time") < first)
        to_come = table.filter(pl.col("time").is_between(first, last))
        stretches.append(forecast(past, to_come, horizon, terms))
    actual, predicted, lower, upper = (
        pl.concat(stretches)["y", "prediction", "lower", "upper"].to_numpy().T
    )
    is_held = (lower <= actual) & (actual <= upper)
    return float(np.sqrt(np.mean((actual - predicted) ** 2))), float(is_held.mean())


def accuracy(folder: Path, manifest: dict[str, Any]) -> None:
    heading(
        "set",
        "series",
        "horizon",
        "`plain` over AutoETS",
        "`auto` over AutoETS",
        "over naive",
        "90% intervals hold",
    )
    ratios, coverages = [], []
    for name, facts in manifest.items():
        peers = facts["rmse"]
        plain, _ = backtest(folder / name, facts["horizon"], "plain")
        auto, coverage = backtest(folder / name, facts["horizon"], "auto")
        naive = min(peers["latest value"], peers["latest season"])
        ratios.append([plain / peers["AutoETS"], auto / peers["AutoETS"], auto / naive])
        coverages.append(coverage)
        figures = (f"{ratio:.2f}" for ratio in ratios[-1])
        row(name.split(".")[0], facts["series"], facts["horizon"], *figures, f"{coverage:.0%}")
    means = (f"{ratio:.3f}" for ratio in geometric_mean(ratios))
    row("geometric mean, and mean coverage", "", "", *means, f"{np.mean(coverages):.1%}")
    ratios.remove(min(ratios, key=lambda own: own[1]))
    row("without the best set", "", "", *(f"{r:.3f}" for r in geometric_mean(ratios)), "")


def processor_time(folder: Path, manifest: dict[str, Any]) -> None:
    """statsforecast is no dependency, so STATSFORECAST_PYTHON names a Python that has it."""
    if not (python := os.environ.get("STATSFORECAST_PYTHON")):
        return
    heading("a fit and a forecast", "AutoETS", "fitline", "ratio")
    for name in TIMED:
        horizon, table = manifest[name]["horizon"], pl.read_csv(folder / name)
        command = [python, PEER / "auto_ets.py", folder / name, manifest[name]["season"], horizon]
        theirs = float(
            subprocess.check_output(
                [*map(str, command)], env=ENVIRONMENT | {"OPENBLAS_NUM_THREADS": "1"}
            )
        )
        start = time.process_time()
        params = {"series": ["series"], "horizon": horizon, "terms": "auto", "train_fraction": 1}
        fitline.fit(table, **BY_TIME, **params).forecast(table)
        ours = time.process_time() - start
        row(name.split(".")[0], f"{theirs:.1f} s", f"{ours:.1f} s", f"{theirs / ours:.1f}×")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    sets = Path(sys.argv[1])
    facts_by_name = json.loads((sets / "manifest.json").read_text())
    accuracy(sets, facts_by_name)
    processor_time(sets, facts_by_name)
