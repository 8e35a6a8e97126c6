"""A pass over the rows: map a pure function over the parts, and give the results in order.

Callers merge the results as they come, so memory is flat, and the outcome is the same
whatever runs the parts: one thread, many, or a cluster.
"""

import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")
Submit = Callable[..., Future[Any]]

QUIET_SECONDS = 2


def map_parts(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    label: str,
    shared: Sequence[Path] = (),
) -> Iterator[Result]:
    """`shared` names the paths that a cluster's workers must see. With none, threads do the job."""
    address = os.environ.get("DASK_SCHEDULER_ADDRESS")
    if address and shared:
        from fitline.table import cluster

        workers = cluster.workers(address, shared)
    else:
        workers = _threads()
    with workers as (submit, count):
        results = _in_order(submit, function, items, ahead=2 * count)
        total = len(items) if isinstance(items, Sequence) else None
        yield from _with_progress(results, label, total)


@contextmanager
def _threads() -> Iterator[tuple[Submit, int]]:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    count = int(os.environ.get("POLARS_MAX_THREADS", cores))
    with _blas().limit(limits=1), ThreadPoolExecutor(count) as pool:
        yield pool.submit, count


@cache
def _blas() -> ThreadpoolController:
    """Finding the libraries takes longer than predicting a thousand rows."""
    return ThreadpoolController()


def _in_order(
    submit: Submit, function: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Iterator[Result]:
    running: deque[Future[Result]] = deque()
    for item in items:
        running.append(submit(function, item))
        if len(running) >= ahead:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


def _with_progress(results: Iterator[Result], label: str, total: int | None) -> Iterator[Result]:
    start = time.monotonic()
    for done, result in enumerate(results, 1):
        yield result
        if time.monotonic() - start > QUIET_SECONDS:
            from tqdm import tqdm  # a short pass is spared the import

            yield from tqdm(results, label, total, False, initial=done, unit="part", disable=None)
