"""python -m benchmarks [SECTION …] prints Markdown tables. A median is of REPEATS runs."""

import os
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.cluster import local_cluster
from benchmarks.projects import (
    BOSTON,
    Cost,
    check_same_fit,
    commit,
    measure,
    project,
    seconds_printed,
    table,
)

REPEATS = int(os.environ.get("REPEATS", 3))
Pair = tuple[Sequence[object], Sequence[object]]  # fitline's command, and the peer's
_EXP = ("dvc", "exp", "run", "-S")
FIRST: dict[str, Pair] = {"first `dvc repro`": (("dvc", "repro"), ("dvc", "repro"))}
# The peer has no step size. Its `alpha` reruns the same two stages.
LR: dict[str, Pair] = {"`dvc exp run -S lr=…`": ((*_EXP, "lr=0.05"), (*_EXP, "alpha=1e-7"))}
SEED: dict[str, Pair] = {"`dvc exp run -S seed=…`": ((*_EXP, "seed=7"), (*_EXP, "seed=7"))}


def predict(data: Path) -> dict[str, Pair]:
    ours = ("python", "-m", "fitline", "predict", data, "--out", "out.csv")
    return {"`fitline predict`": (ours, ("python", "predict.py", data, "out.csv"))}


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*titles: str) -> None:
    print()
    row(*titles)
    print("|---|" + "--:|" * (len(titles) - 1))


def race(title: str, data: Path, work: dict[str, Pair], **peer_params: object) -> None:
    """Both sides do each piece of work in turn, and must reach the same fit."""
    costs = defaultdict(list)
    for _ in range(REPEATS):
        with project("fitline", data) as ours, project("peer", data, **peer_params) as theirs:
            for name, (our_command, their_command) in work.items():
                costs[name].append((measure(ours, *our_command), measure(theirs, *their_command)))
                check_same_fit(ours, theirs)
    for name, pairs in costs.items():
        a, b = (median(side) for side in zip(*pairs, strict=True))
        row(
            f"{name}, {title}",
            f"{b.seconds:.1f} s",
            f"{a.seconds:.1f} s",
            f"{b.seconds / a.seconds:.2f}×",
            f"{b.megabytes:,.0f} MB",
            f"{a.megabytes:,.0f} MB",
            f"{b.megabytes / a.megabytes:.1f}×",
        )


def against_peer(*names: str) -> None:
    heading("work", "peer", "fitline", "ratio", "peer's memory", "fitline's", "ratio")
    for name in names:
        if name == "boston":
            race("Boston", BOSTON, FIRST | LR)
        elif name == "million":
            race("1M × 20", data := table("numeric", 10**6, 20), FIRST | predict(data))
        elif name == "large":
            race(
                "5M × 20",
                data := table("numeric", 5 * 10**6, 20),
                FIRST | LR | SEED | predict(data),
            )
        elif name == "unrounded":
            race("1M × 20 of 17 digits", table("unrounded", 10**6, 20), FIRST)
        elif name == "mixed":
            race("1M mixed", table("mixed", 10**6, 10), FIRST, drop=["order"])
        else:
            race("100,000 × 500", table("numeric", 10**5, 500), FIRST)


def first_run(data: Path, repeats: int = REPEATS) -> Cost:
    costs = []
    for _ in range(repeats):
        with project("fitline", data) as folder:
            costs.append(measure(folder, "dvc", "repro"))
    return median(costs)


def growth() -> None:
    heading("first `dvc repro`", "1M rows", "10M rows", "ratio", "memory at 1M", "at 10M", "ratio")
    for kind, columns in (("numeric", 20), ("mixed", 10)):
        a, b = (first_run(table(kind, rows, columns)) for rows in (10**6, 10**7))
        row(
            kind,
            f"{a.seconds:.1f} s",
            f"{b.seconds:.1f} s",
            f"{b.seconds / a.seconds:.1f}×",
            f"{a.megabytes:.0f} MB",
            f"{b.megabytes:.0f} MB",
            f"{b.megabytes / a.megabytes:.2f}×",
        )


def descent() -> None:
    with project("fitline", BOSTON) as folder:
        measure(folder, "dvc", "repro")
        fast, slow = seconds_printed(folder, "descent.py")
    heading("work", "NumPy loop", "fitline", "ratio")
    row(
        "5,000,000 steps on Boston",
        f"{slow:.1f} s",
        f"{1000 * fast:.1f} ms",
        f"{slow / fast:,.0f}×",
    )


def library() -> None:
    data, times = table("numeric", 10**6, 20), []
    for side in ("peer", "fitline"):
        with project(side, data) as folder:
            measure(folder, "dvc", "repro")
            times.append(seconds_printed(folder, "library.py", data))
    heading("`Model.predict`, 20 columns", "scikit-learn", "fitline, with intervals", "ratio")
    for rows, b, a in zip(("1 row", "1,000 rows", "1M rows"), *times, strict=True):
        row(rows, f"{1000 * b:.1f} ms", f"{1000 * a:.1f} ms", f"{b / a:.1f}×")


def cluster() -> None:
    heading(
        "first `dvc repro`, Parquet, 20 columns", "threads", "2 Dask workers", "driver's memory"
    )
    with local_cluster() as (address, _):
        for rows in (10**6, 10**7):
            data = table("numeric", rows, 20, ".parquet")
            with project("fitline", data) as folder:
                remote = measure(folder, "env", f"DASK_SCHEDULER_ADDRESS={address}", "dvc", "repro")
            row(
                f"{rows:,} rows",
                f"{first_run(data, 1).seconds:.1f} s",
                f"{remote.seconds:.1f} s",
                f"{remote.megabytes:.0f} MB",
            )


def variations() -> None:
    """One run each, in seconds and as a multiple of a plain CSV's first run at the same size."""
    settings = [
        "scaler=minmax lr=auto",
        "scaler=mean lr=auto",
        "scaler=none lr=auto",
        "solver=exact",
        "l2=auto",
        "degree=2 lr=auto",
        "split=group split_by=v0",
        "split=ordered",
        "split=ordered split_by=v0",
    ]
    results = defaultdict(list)
    for rows in (1_000, 1_000_000):
        data = table("numeric", rows, 20)
        for suffix in (".csv", ".european", ".txt", ".utf16", ".gz", ".parquet"):
            results[f"first `dvc repro`, {suffix[1:]}"].append(
                first_run(table("numeric", rows, 20, suffix), 1)
            )
        results["first `dvc repro`, xlsx (at most 100,000 rows)"].append(
            first_run(table("numeric", min(rows, 10**5), 20, ".xlsx"), 1)
        )
        with project("fitline", data) as folder:
            measure(folder, "dvc", "repro")
            commit(folder)
            for setting in settings:
                flags = [word for pair in setting.split() for word in ("-S", pair)]
                results[f"`dvc exp run {' '.join(flags)}`"].append(
                    measure(folder, "dvc", "exp", "run", *flags)
                )
                measure(folder, "git", "checkout", ".")
            measure(folder, "dvc", "exp", "run", "-S", "l2=0.1")
            for command in (
                ["report"],
                ["predict", data],
                ["init", folder / "new", "--data", data],
                ["--help"],
            ):
                results[f"`fitline {command[0]}`"].append(
                    measure(folder, "python", "-m", "fitline", *command)
                )
    heading("work", "1,000 × 20", "1M × 20", "memory at 1M", "time at 1M / csv's")
    plain = results["first `dvc repro`, csv"][1].seconds
    for name, (small, large) in results.items():
        row(
            name,
            f"{small.seconds:.1f} s",
            f"{large.seconds:.1f} s",
            f"{large.megabytes:.0f} MB",
            f"{large.seconds / plain:.1f}×",
        )


def huge() -> None:
    """Needs about 30 GB of disk, so it runs only when named."""
    heading("first `dvc repro`, Parquet, 20 columns", "time", "memory")
    for rows in (10**6, 10**7, 10**8):
        cost = first_run(table("numeric", rows, 20, ".parquet"), 1)
        row(f"{rows:,} rows", f"{cost.seconds:.1f} s", f"{cost.megabytes:.0f} MB")


RACES = ["boston", "million", "large", "unrounded", "mixed", "wide"]
OTHERS: dict[str, Callable[[], None]] = {
    f.__name__: f for f in (descent, library, growth, variations, cluster, huge)
}

if __name__ == "__main__":
    chosen = sys.argv[1:] or [*RACES, *(name for name in OTHERS if name != "huge")]
    if unknown := set(chosen) - {*RACES, *OTHERS}:
        raise SystemExit(
            f"No section {', '.join(unknown)}. There are: {', '.join([*RACES, *OTHERS])}."
        )
    if races := [name for name in chosen if name in RACES]:
        against_peer(*races)
    for name in chosen:
        if name in OTHERS:
            OTHERS[name]()
