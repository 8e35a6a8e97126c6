"""fitline by itself: how its cost grows, and each of its calls."""

import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.cluster import local_cluster
from benchmarks.projects import ROOT, Cost, commit, measure, project, table
from benchmarks.report import heading, row

STAGES = ("load", "split", "normalise", "train", "evaluate")


def first_run(data: Path, **params: object) -> Cost:
    with project(ROOT, data, **params) as folder:
        return measure(folder, "dvc", "repro")


def growth() -> None:
    heading("first `dvc repro`", "1M rows", "10M rows", "ratio", "memory at 1M", "at 10M", "ratio")
    for title, kind, columns, params in (
        ("`terms: auto`", "bent", 20, {"terms": "auto"}),
        ("errors clustered by 2,000 levels", "levels", 20, {"errors_by": "shop"}),
    ):
        a, b = (first_run(table(kind, rows, columns), **params) for rows in (10**6, 10**7))
        times = f"{a.seconds:.1f} s", f"{b.seconds:.1f} s", f"{b.seconds / a.seconds:.1f}×"
        row(
            title,
            *times,
            f"{a.megabytes:.0f} MB",
            f"{b.megabytes:.0f} MB",
            f"{b.megabytes / a.megabytes:.2f}×",
        )


def series() -> None:
    heading("series of 1,000 days", "first `dvc repro`", "memory", "`fitline forecast`", "memory")
    params = {"split": "ordered", "split_by": "time", "series": ["series"], "horizon": 28}
    for count in (1_000, 10_000):
        with tempfile.TemporaryDirectory() as name:
            data = Path(name, "series.csv")
            # In a process of its own, as a child's peak memory starts at that of its parent.
            measure(ROOT, "python", "-m", "benchmarks.series", count, data)
            with project(ROOT, data, terms="auto", **params) as folder:
                costs = measure(folder, "dvc", "repro"), measure(folder, "fitline", "forecast")
        cells = [(f"{cost.seconds:.1f} s", f"{cost.megabytes:.0f} MB") for cost in costs]
        row(f"{count:,}", *cells[0], *cells[1])


def shapes() -> None:
    """The stages without DVC, on tables of awkward shapes."""
    heading("the five stages, without DVC", "time", "of which `train`", "memory")
    for title, data, params in (
        ("100,000 × 20 in one file", table("numeric", 10**5, 20), {}),
        ("the same in 5,000 files", table("numeric", 10**5, 20, ".folder"), {}),
        ("50,000 cells of 10 kB", table("essays", 50_000, 3), {}),
        (
            "2,414 terms: degree 2 of 10,000 × 68",
            table("numeric", 10**4, 68),
            {"degree": 2, "lr": "auto"},
        ),
        (
            "a million clusters in 1.25M × 20",
            table("unrounded", 1_250_000, 21, ".parquet"),
            {"errors_by": "v0"},
        ),
    ):
        with project(ROOT, data, **params) as folder:
            costs = {stage: measure(folder, "python", "-m", f"stages.{stage}") for stage in STAGES}
        seconds, megabytes = zip(*costs.values(), strict=True)
        row(
            title,
            f"{sum(seconds):.1f} s",
            f"{costs['train'].seconds:.1f} s",
            f"{max(megabytes):.0f} MB",
        )


SETTINGS = [
    "solver=loop train_fraction=0.5",
    "scaler=minmax lr=auto",
    "l2=auto",
    "l1=auto",
    "degree=2 lr=auto",
    "curves=[v0,v1] pairs=[[v0,v1]] lr=auto",
    "terms=auto",
    "split=group split_by=v0",
    "split=ordered split_by=v0",
]


def calls() -> None:
    results = defaultdict(list)
    for rows in (1_000, 1_000_000):
        for suffix in (".csv", ".european", ".txt", ".utf16", ".gz", ".parquet"):
            results[f"first `dvc repro`, {suffix[1:]}"].append(
                first_run(table("numeric", rows, 20, suffix))
            )
        data = table("numeric", rows, 20)
        with project(ROOT, data) as folder:
            measure(folder, "dvc", "repro")
            commit(folder)
            for setting in SETTINGS:
                flags = [word for pair in setting.split() for word in ("-S", pair)]
                results[f"`dvc exp run {' '.join(flags)}`"].append(
                    measure(folder, "dvc", "exp", "run", *flags)
                )
                measure(folder, "git", "checkout", ".")
            measure(folder, "dvc", "exp", "run", "-S", "l2=0.1")
            commands: dict[str, list[object]] = {
                "report": [],
                "summary": [],
                "summary --out model.html": [],
                "predict": [data],
                "predict --explain": [data],
                "init": [folder / "new", "--data", data],
            }
            for name, more in commands.items():
                results[f"`fitline {name}`"].append(
                    measure(folder, "python", "-m", "fitline", *name.split(), *more)
                )
    heading("work", "1,000 × 20", "1M × 20", "memory at 1M")
    for name, (small, large) in results.items():
        row(name, f"{small.seconds:.1f} s", f"{large.seconds:.1f} s", f"{large.megabytes:.0f} MB")


def cluster() -> None:
    heading(
        "first `dvc repro`, Parquet, 20 columns", "threads", "2 Dask workers", "driver's memory"
    )
    with local_cluster() as (address, _):
        for rows in (10**6, 10**7):
            data = table("numeric", rows, 20, ".parquet")
            with project(ROOT, data) as folder:
                remote = measure(folder, "env", f"DASK_SCHEDULER_ADDRESS={address}", "dvc", "repro")
            row(
                f"{rows:,} rows",
                f"{first_run(data).seconds:.1f} s",
                f"{remote.seconds:.1f} s",
                f"{remote.megabytes:.0f} MB",
            )


def huge() -> None:
    """Needs about 30 GB of disk, so it runs only when named."""
    heading("first `dvc repro`, Parquet, 20 columns", "time", "memory")
    cost = first_run(table("numeric", 10**8, 20, ".parquet"))
    row("100,000,000 rows", f"{cost.seconds:.1f} s", f"{cost.megabytes:.0f} MB")
