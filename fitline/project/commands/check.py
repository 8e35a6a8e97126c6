"""fitline check"""

import csv
import math
import statistics
import sys
from pathlib import Path
from typing import Any

from fitline.params import flattened
from fitline.project import paths
from fitline.project.revisions import check_fresh, metrics_of, reader

RELATIVE = 1e-6  # another CPU or library version changes the last bits


def run() -> int:
    check_fresh()
    before, now = (flattened(metrics_of(reader(Path(), rev))) for rev in ("HEAD", None))
    with paths.PREDICTIONS.open() as file:
        spread = statistics.pstdev(float(row["actual"]) for row in csv.DictReader(file)) or 1
    stale = [
        key
        for key in before | now
        if not agree(key, before.get(key), now.get(key), spread, now["train.rows"])
    ]
    for key in stale if before else ():
        print(
            f"{key}: {before.get(key)} is committed, but the pipeline gives {now.get(key)}",
            file=sys.stderr,
        )
    if stale:
        print(
            "The committed metrics are not current. Run `dvc repro`, and commit the results.",
            file=sys.stderr,
        )
        return 1
    print("The committed metrics are current.")
    return 0


def agree(key: str, committed: Any, fresh: Any, spread: float, rows: int) -> bool:
    """Near 0 a metric is all rounding error, so each has a floor tied to the target's spread."""
    if key == "iterations" and committed is not None and fresh is not None:
        return math.isclose(committed, fresh, rel_tol=RELATIVE, abs_tol=1)
    if not isinstance(committed, float) or not isinstance(fresh, float):
        return committed == fresh
    error = RELATIVE * spread
    floors = {"r2": RELATIVE, "rss_scaled": rows * RELATIVE**2}
    floors |= dict.fromkeys(["rmse", "mae", "cv_rmse"], error)
    floors |= dict.fromkeys(["rss", "rss_optimum"], rows * error**2)
    return math.isclose(
        committed, fresh, rel_tol=RELATIVE, abs_tol=floors.get(key.split(".")[-1], 0)
    )
