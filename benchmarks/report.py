"""Timing a call, and printing Markdown tables."""

import os
import statistics
import time
from collections.abc import Callable, Sequence

from benchmarks.projects import Cost

REPEATS = int(os.environ.get("REPEATS", 3))


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*titles: str) -> None:
    print()
    row(*titles)
    print("|---|" + "--:|" * (len(titles) - 1))


def seconds(call: Callable[[], object]) -> float:
    time.sleep(0.3)  # or BLAS's threads, still spinning from the last call, would slow this one
    start = time.perf_counter()
    call()
    return time.perf_counter() - start
