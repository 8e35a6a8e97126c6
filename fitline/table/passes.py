"""A pass over the rows: map a pure function over the parts, and give the results in order.

Callers merge the results as they come, so memory is flat, and the outcome is the same
whatever runs the parts: one thread, many, or a cluster.
"""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from threadpoolctl import ThreadpoolController
lazy from tqdm import tqdm

lazy from fitline.table import cluster

_lock = threading.Lock()
_limits = ExitStack()
_users = 0
Start = Callable[[Callable[[Any], Any], Any], Callable[[], Any]]  # gives a way to wait

QUIET_SECONDS = 2
LARGEST_KEPT_BLOCK = 30 << 20  # in bytes; glibc ignores any over 32 MiB


def map_parts[Item, Result](
    function: Callable[[Item], Result],
    items: Iterable[Item],
    label: str,
    shared: Sequence[Path] = (),
) -> Iterator[Result]:
    """`shared` names the paths that a cluster's workers must see. With none, threads do the job."""
    address = os.environ.get("DASK_SCHEDULER_ADDRESS")
    workers = cluster.workers(address, shared) if address and shared else _threads()
    with workers as (start, count):
        results = _in_order(start, function, items, ahead=count + 1)
        total = len(items) if isinstance(items, Sequence) else None
        yield from with_progress(results, label, "part", total)


@contextmanager
def _threads() -> Iterator[tuple[Start, int]]:
    count = int(os.environ.get("POLARS_MAX_THREADS", os.process_cpu_count() or 1))
    _reuse_freed_memory()
    with one_blas_thread(), ThreadPoolExecutor(count) as pool:
        yield lambda function, item: pool.submit(function, item).result, count


@cache
def _reuse_freed_memory() -> None:
    """Allocates a large block and frees it, after which glibc keeps twice as much for reuse.

    Until then it hands back each part's arrays, and a quarter of a pass goes on getting new pages.
    """
    bytes(LARGEST_KEPT_BLOCK)


def _in_order[Item, Result](
    start: Start, function: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Iterator[Result]:
    running: deque[Callable[[], Result]] = deque()
    for item in items:
        running.append(start(function, item))
        if len(running) >= ahead:
            yield running.popleft()()
    while running:
        yield running.popleft()()


def with_progress[Result](
    results: Iterator[Result], label: str, unit: str, total: int | None = None
) -> Iterable[Result]:
    if not sys.stderr.isatty():
        return results
    return tqdm(results, label, total, leave=False, unit=unit, delay=QUIET_SECONDS)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS gives other last bits with other thread counts, so it gets one. Parts run in parallel.

    The last thread to leave puts back what the host program had.
    """
    global _users
    with _lock:
        if not _users:
            _limits.enter_context(_libraries("scipy.linalg" in sys.modules).limit(limits=1))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limits.close()


@cache
def _libraries(with_scipys: bool) -> ThreadpoolController:
    """Finding them takes longer than predicting a thousand rows."""
    return ThreadpoolController().select(user_api="blas")
