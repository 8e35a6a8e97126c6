"""python -m benchmarks [SECTION …] prints Markdown tables. A median is of REPEATS runs."""

import sys
from collections.abc import Callable
from functools import partial

from benchmarks import alone
from benchmarks.projects import ROOT, last_release, run_module
from benchmarks.races import HEADING, RACES, RELEASE_HEADING, quick
from benchmarks.report import heading

REFERENCE = ROOT.parent / "shared/data"  # public tables, which are not in the repository


def on_reference(module: str, folder: str) -> None:
    if (REFERENCE / folder).is_dir():
        run_module(module, REFERENCE / folder)
    else:
        print(f"\nSkipped {module}: there is no {REFERENCE / folder}.")


def against_the_release() -> None:
    heading(*RELEASE_HEADING)
    with last_release() as release:
        quick(release)


SECTIONS: dict[str, Callable[[], None]] = {
    "quick": against_the_release,
    **RACES,
    "library": partial(run_module, "library"),
    **{
        f.__name__: f
        for f in (alone.shapes, alone.growth, alone.series, alone.calls, alone.cluster)
    },
    "nist": partial(on_reference, "accuracy", "nist"),
    "doubt": partial(on_reference, "doubt", "prediction"),
    "prediction": partial(on_reference, "prediction", "prediction"),
    "families": partial(on_reference, "families", "yes-no"),
    "forecasts": partial(on_reference, "forecasts", "forecast"),
    "heuristics": partial(on_reference, "heuristics", "prediction"),
    "huge": alone.huge,
}
ONLY_IF_NAMED = ("heuristics", "huge")

if __name__ == "__main__":
    chosen = sys.argv[1:] or [name for name in SECTIONS if name not in ONLY_IF_NAMED]
    if unknown := set(chosen) - set(SECTIONS):
        raise SystemExit(f"No section {', '.join(unknown)}. There are: {', '.join(SECTIONS)}.")
    first_race = next((name for name in RACES if name in chosen), None)
    for name in sorted(chosen, key=list(SECTIONS).index):
        if name == first_race:
            heading(*HEADING)
        SECTIONS[name]()
