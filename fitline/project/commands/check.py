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
    rows = now["train.rows"]
    stale = [k for k in before | now if not agree(k, before.get(k), now.get(k), spread, rows)]
    if not stale:
        print("The committed metrics are current.")
        return 0
    if before:
        for key in stale:
            committed = f"{key}: {before.get(key)} is committed"
            print(f"{committed}, but the pipeline gives {now.get(key)}", file=sys.stderr)
    print("The committed metrics are not current. Run `dvc repro`, and commit.", file=sys.stderr)
    return 1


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
    floor = floors.get(key.split(".")[-1], 0)
    return math.isclose(committed, fresh, rel_tol=RELATIVE, abs_tol=floor)
