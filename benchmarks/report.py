"""Printing Markdown tables."""

import os
import statistics
from collections.abc import Sequence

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
