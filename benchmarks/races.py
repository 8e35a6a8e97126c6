"""Whole commands, against the same pipeline in pandas and scikit-learn, and the last release."""

import json
import math
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from benchmarks.projects import BOSTON, ENVIRONMENT, PEER, ROOT, measure, project, table
from benchmarks.report import REPEATS, median, row

Work = dict[str, tuple[Sequence[object], Sequence[object]]]  # fitline's command, and the peer's
_EXP = ("dvc", "exp", "run", "-S")
FIRST: Work = {"first `dvc repro`": (("dvc", "repro"), ("dvc", "repro"))}
# The peer has no step size. Its `alpha` reruns the same two stages.
LR: Work = {"`dvc exp run -S lr=…`": ((*_EXP, "lr=0.05"), (*_EXP, "alpha=1e-7"))}
SEED: Work = {"`dvc exp run -S seed=…`": ((*_EXP, "seed=7"), (*_EXP, "seed=7"))}
HEADING = ("work", "peer", "fitline", "ratio", "peer's memory", "fitline's", "ratio")
RELEASE_HEADING = (*HEADING, "last release", "ratio")


def race(
    title: str,
    data: Path,
    work: Work,
    ours: Mapping[str, object] = {},
    theirs: Mapping[str, object] = {},
    release: Path | None = None,
) -> None:
    """The sides do each piece of work in turn. `release` holds the code of a third side."""
    fitlines = [ROOT, release] if release else [ROOT]
    # The peer goes last: on a virtual machine, the memory that it frees speeds up the next side.
    sides = [*((code, ours) for code in fitlines), (PEER, theirs)]
    costs = defaultdict(list)
    for _ in range(REPEATS):
        with ExitStack() as stack:
            folders = [stack.enter_context(project(code, data, **params)) for code, params in sides]
            for name, (our_command, their_command) in work.items():
                turns = zip(folders, [our_command] * len(fitlines) + [their_command], strict=True)
                costs[name].append([measure(folder, *command) for folder, command in turns])
                _check_fit(folders[0], folders[-1], theirs)
    for name, laps in costs.items():
        own, *released, peer = (median(side) for side in zip(*laps, strict=True))
        cells = [f"{peer.seconds:.1f} s", f"{own.seconds:.1f} s", _ratio(peer.seconds, own.seconds)]
        cells += [f"{peer.megabytes:,.0f} MB", f"{own.megabytes:,.0f} MB"]
        cells.append(f"{peer.megabytes / own.megabytes:.1f}×")
        for old in released:
            cells += [f"{old.seconds:.1f} s", _ratio(old.seconds, own.seconds)]
        row(f"{name}, {title}", *cells)


def _ratio(theirs: float, ours: float) -> str:
    return f"{theirs / ours:.2f}×"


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


def quick(release: Path) -> None:
    """The races that every change to the library must keep."""
    race("Boston", BOSTON, FIRST | LR, release=release)
    race("5M × 20", table("numeric", 5 * 10**6, 20), FIRST | LR | SEED, release=release)
    race("1M × 20 of 17 digits", table("unrounded", 10**6, 20), FIRST, release=release)
    (own, peer), (old, _) = _predicting(ROOT), _predicting(release)
    times = f"{1000 * peer:.0f} ms", f"{1000 * own:.0f} ms", _ratio(peer, own)
    title = "`Model.predict`, 1M × 20, against statsmodels"
    row(title, *times, "", "", "", f"{1000 * old:.0f} ms", _ratio(old, own))


def _predicting(code: Path) -> list[float]:
    command = [sys.executable, "-m", "benchmarks.predicting"]
    variables = ENVIRONMENT | {"PYTHONPATH": str(ROOT)}
    return [float(s) for s in subprocess.check_output(command, cwd=code, env=variables).split()]


def _predict_command() -> None:
    data = table("numeric", 5 * 10**6, 20)
    ours = ("python", "-m", "fitline", "predict", data, "--out", "out.csv")
    work: Work = {"`fitline predict`": (ours, ("python", "predict.py", data, "out.csv"))}
    race("5M × 20", data, FIRST | work)


RACES: dict[str, Callable[[], None]] = {
    "predict": _predict_command,
    "million": lambda: race("1M × 20", table("numeric", 10**6, 20), FIRST),
    "mixed": lambda: race("1M mixed", table("mixed", 10**6, 10), FIRST, theirs={"drop": ["order"]}),
    "wide": lambda: race("100,000 × 500", table("numeric", 10**5, 500), FIRST),
    "levels": lambda: race(
        "1M × 20 and 2,000 levels", table("levels", 10**6, 20), FIRST, theirs={"sparse": True}
    ),
    "logistic": lambda: race(
        "yes/no, 5M × 20", table("binomial", 5 * 10**6, 20), FIRST, theirs={"logistic": True}
    ),
    "auto": lambda: race(
        "`terms: auto`, 1M × 20 bent",
        table("bent", 10**6, 20),
        FIRST,
        {"terms": "auto"},
        {"boosting": True},
    ),
}
