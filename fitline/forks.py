"""Polars waits for ever in a process that was forked after its threads had started."""

import multiprocessing
import os
from functools import cache
from threading import Thread

import polars as pl

from fitline.errors import FitlineError

PATIENCE_SECONDS = 3
_IMPORTED_BY = os.getpid()


def check_not_forked() -> None:
    """A fork does no harm if its parent never used Polars, so a small query is tried."""
    is_forked = os.getpid() != _IMPORTED_BY
    if multiprocessing.parent_process():
        is_forked |= multiprocessing.get_start_method() == "fork"
    if is_forked and not _polars_answers(os.getpid()):
        raise FitlineError(
            "This process was forked from one that had used Polars, which would now hang. "
            'Start workers with spawn: multiprocessing.get_context("spawn").Pool().'
        )


@cache
def _polars_answers(process: int) -> bool:
    """`process` keeps a child from inheriting its parent's answer."""
    frame, column = pl.DataFrame({"a": [2, 1]}), pl.col("a")
    query = Thread(target=lambda: frame.select(column + 1, b=column.sort()), daemon=True)
    query.start()
    query.join(PATIENCE_SECONDS)
    return not query.is_alive()
