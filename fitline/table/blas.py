"""BLAS gives other last bits with other thread counts, so it gets one. Parts run in parallel."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_limits = ExitStack()
_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The last thread to leave puts back what the host program had."""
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
