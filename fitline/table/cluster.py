"""Running a pass on a Dask cluster that shares this machine's files."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

import fitline
from fitline.errors import FitlineError

PATIENCE_SECONDS = 5
_OPT_OUT = "or unset DASK_SCHEDULER_ADDRESS to run on this machine."
_SETTINGS = {
    "distributed.admin.large-graph-warning-threshold": "1GB",  # `load` sends chunks of text
    "distributed.comm.timeouts.connect": f"{PATIENCE_SECONDS}s",
}


@contextmanager
def workers(address: str, shared: Sequence[Path]) -> Iterator[tuple[Callable[..., Any], int]]:
    """A way to submit a task, and how many tasks can run at once."""
    try:
        import dask
        from distributed import Client, KilledWorker
    except ImportError:
        raise FitlineError(
            f"Dask is missing. Install fitline's `cluster` extra, {_OPT_OUT}"
        ) from None
    with dask.config.set(_SETTINGS):
        try:
            client = Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
        except (OSError, ValueError):
            raise FitlineError(
                f"No Dask scheduler answers at {address}. Start it, {_OPT_OUT}"
            ) from None
        with client:
            check = partial(_check, _version(), {path: _stamp(path) for path in shared})
            _check_all(client, address, check)
            try:
                yield (
                    partial(client.submit, _task, check, pure=False),
                    sum(client.nthreads().values()),
                )
            except KilledWorker:
                raise FitlineError(
                    "Dask workers keep dying on one part. Give them more memory."
                ) from None


def _check_all(client: Any, address: str, check: Callable[[], None]) -> None:
    try:
        client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
    except TimeoutError:
        raise FitlineError(
            f"The Dask scheduler at {address} has no workers. Start one, {_OPT_OUT}"
        ) from None
    for worker, error in client.run(check, on_error="return").items():
        if isinstance(error, FitlineError):
            raise FitlineError(f"{worker}: {error}")
        if isinstance(error, ImportError | AttributeError):
            raise FitlineError(
                f"{worker}: this Dask worker lacks fitline {_version()}. Install it there."
            )


def _task(check: Callable[[], None], function: Callable[[Any], Any], item: Any) -> Any:
    check()  # a worker may have joined since the pass began
    return function(item)


def _check(version: str, stamps: dict[Path, object]) -> None:
    """Runs on a worker: it must compute as the driver would, from the same files."""
    if _version() != version:
        raise FitlineError(
            f"this Dask worker has fitline {_version()}, but the pipeline has {version}. "
            "Install the same code there and restart it."
        )
    for path, stamp in stamps.items():
        if _stamp(path) != stamp:
            raise FitlineError(
                f"this Dask worker cannot see {path}. "
                "Workers need the project and its data on a shared file system, at the same path."
            )
    threadpool_limits(1)


@cache
def _version() -> str:
    """With a digest of the code, since an edit doesn't change the version number."""
    files = sorted(Path(fitline.__file__).parent.glob("*/*.py"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
    return f"{fitline.__version__} ({digest[:8]})"


def _stamp(path: Path) -> object:
    """Tells a file from another of the same name."""
    if path.is_file():
        status = path.stat()
        return status.st_size, int(status.st_mtime)
    return path.is_dir()
