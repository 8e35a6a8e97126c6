"""A process that does one short job: its settings, which change no result, and how it ends."""

import atexit
import ctypes
import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from fitline.errors import FitlineError

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


def prepare_process() -> None:
    """Call before NumPy is imported."""
    sys.excepthook = _quiet_on_interrupt
    # BLAS is pinned to one thread anyway, and the idle ones would spin.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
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


def _quiet_on_interrupt(kind: type[BaseException], error: BaseException, trace: Any) -> None:
    """Ctrl-C may come during the imports."""
    if not issubclass(kind, KeyboardInterrupt):
        sys.__excepthook__(kind, error, trace)


def discard_output() -> None:
    """Once its reader has gone, or Python would complain as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def exit_on_mistake() -> Iterator[None]:
    """One message, or none if the user has stopped it, and never a traceback."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:  # as in `fitline predict … | head`
        discard_output()
        raise SystemExit(141) from None
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    except (FitlineError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        raise SystemExit(2) from None
