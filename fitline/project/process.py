"""A process that does one short job: its settings, which change no result, and how it ends."""

import atexit
import ctypes
import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from fitline.errors import FitlineError

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


def prepare_process() -> None:
    """Call before NumPy is imported."""
    sys.excepthook = _without_traceback
    # BLAS is pinned to one thread anyway, and the idle ones would spin.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Imports make many objects and no garbage, and nothing needs collecting on the way out.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file or a pipe gets UTF-8, and a name that a terminal can't show is no error.
        encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    if sys.platform == "linux":
        # Reuse the last part's memory: handing it back costs a page fault for every 4 kB.
        with suppress(AttributeError):
            mallopt = ctypes.CDLL(None).mallopt
            mallopt(_TRIM_THRESHOLD, 128 << 20)
            mallopt(_MMAP_THRESHOLD, 32 << 20)


def _without_traceback(kind: type[BaseException], error: BaseException, trace: Any) -> None:
    """Ctrl-C, or a stage script of an earlier release, may end the imports."""
    from traceback import extract_tb

    script = Path(extract_tb(trace)[-1].filename if trace else "")
    is_ours = isinstance(error, ImportError) and (error.name or "").startswith("fitline")
    if is_ours and script.parent.name == "stages":
        print(
            f"error: stages/{script.name} was written for another version of fitline. "
            "`fitline upgrade` replaces it, but keeps a file that you have edited: "
            "then bring over the difference that it shows.",
            file=sys.stderr,
        )
    elif not issubclass(kind, KeyboardInterrupt):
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
