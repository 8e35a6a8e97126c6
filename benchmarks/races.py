"""Whole commands, against the same pipeline in pandas and scikit-learn."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from benchmarks.projects import BOSTON, measure, project, table
from benchmarks.report import REPEATS, median, row

Work = dict[str, tuple[Sequence[object], Sequence[object]]]  # fitline's command, and the peer's
_EXP = ("dvc", "exp", "run", "-S")
FIRST: Work = {"first `dvc repro`": (("dvc", "repro"), ("dvc", "repro"))}
# The peer has no step size. Its `alpha` reruns the same two stages.
LR: Work = {"`dvc exp run -S lr=…`": ((*_EXP, "lr=0.05"), (*_EXP, "alpha=1e-7"))}
SEED: Work = {"`dvc exp run -S seed=…`": ((*_EXP, "seed=7"), (*_EXP, "seed=7"))}
HEADING = ("work", "peer", "fitline", "ratio", "peer's memory", "fitline's", "ratio")


def race(
    title: str,
    data: Path,
    work: Work,
    ours: Mapping[str, object] = {},
    theirs: Mapping[str, object] = {},
    predicts: bool = False,
) -> None:
    """Both sides do each piece of work in turn."""
    if predicts:
        command = ("python", "-m", "fitline", "predict", data, "--out", "out.csv")
        work = work | {"`fitline predict`": (command, ("python", "predict.py", data, "out.csv"))}
    costs = defaultdict(list)
    for _ in range(REPEATS):
        with project("fitline", data, **ours) as one, project("peer", data, **theirs) as other:
            for name, (our_command, their_command) in work.items():
                costs[name].append((measure(one, *our_command), measure(other, *their_command)))
                _check_fit(one, other, theirs)
    for name, pairs in costs.items():
        a, b = (median(side) for side in zip(*pairs, strict=True))
        times = f"{b.seconds:.1f} s", f"{a.seconds:.1f} s", f"{b.seconds / a.seconds:.2f}×"
        memory = (
            f"{b.megabytes:,.0f} MB",
            f"{a.megabytes:,.0f} MB",
            f"{b.megabytes / a.megabytes:.1f}×",
        )
        row(f"{name}, {title}", *times, *memory)


def _check_fit(ours: Path, theirs: Path, peer: Mapping[str, object]) -> None:
    """The same RSS, to the digits that the peer's solver gives. Against boosting, none higher."""
    one, other = (
        json.loads((folder / "metrics/evaluate.json").read_text())["test"]["rss"]
        for folder in (ours, theirs)
    )
    is_fair = (
        one <= other
        if peer.get("boosting")
        else math.isclose(one, other, rel_tol=1e-3 if peer.get("sparse") else 1e-5)
    )
    if not is_fair:
        raise SystemExit(f"The fits differ: fitline has a test RSS of {one}, and the peer {other}.")


RACES: dict[str, Callable[[], None]] = {
    "boston": lambda: race("Boston", BOSTON, FIRST | LR),
    "million": lambda: race("1M × 20", table("numeric", 10**6, 20), FIRST),
    "large": lambda: race(
        "5M × 20", table("numeric", 5 * 10**6, 20), FIRST | LR | SEED, predicts=True
    ),
    "unrounded": lambda: race("1M × 20 of 17 digits", table("unrounded", 10**6, 20), FIRST),
    "mixed": lambda: race("1M mixed", table("mixed", 10**6, 10), FIRST, theirs={"drop": ["order"]}),
    "wide": lambda: race("100,000 × 500", table("numeric", 10**5, 500), FIRST),
    "levels": lambda: race(
        "1M × 20 and 2,000 levels", table("levels", 10**6, 20), FIRST, theirs={"sparse": True}
    ),
    "auto": lambda: race(
        "`terms: auto`, 1M × 20 bent",
        table("bent", 10**6, 20),
        FIRST,
        {"terms": "auto"},
        {"boosting": True},
    ),
}
