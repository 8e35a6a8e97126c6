"""Settings for a process that does one short job. They change no result."""

import atexit
import ctypes
import gc
import io
import os
import sys
from contextlib import suppress

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


def prepare_process() -> None:
    """Call before NumPy is imported."""
    # BLAS is pinned to one thread anyway, and the idle ones would spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage, and nothing needs collecting on the way out.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal can't show is no error
        sys.stdout.reconfigure(errors="backslashreplace")
    if sys.platform == "linux":
        # Reuse the last part's memory: handing it back costs a page fault for every 4 kB.
        with suppress(AttributeError):
            mallopt = ctypes.CDLL(None).mallopt
            mallopt(_TRIM_THRESHOLD, 128 << 20)
            mallopt(_MMAP_THRESHOLD, 32 << 20)
