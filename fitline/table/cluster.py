"""Running a pass on a Dask cluster that shares this machine's files."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits
lazy import polars as pl

from fitline.errors import FitlineError
from fitline.version import __version__

PATIENCE_SECONDS = 5
_OPT_OUT = "or unset DASK_SCHEDULER_ADDRESS to run on this machine."
_SETTINGS = {
    "distributed.admin.large-graph-warning-threshold": "1GB",  # `load` sends chunks of text
    "distributed.comm.timeouts.connect": f"{PATIENCE_SECONDS}s",
}


@contextmanager
def workers(address: str, shared: Sequence[Path]) -> Iterator[tuple[Callable[..., Any], int]]:
    """A way to start a task, and how many tasks can run at once."""
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise FitlineError(
            f"Dask is missing. Install fitline's `cluster` extra, {_OPT_OUT}"
        ) from None
    with dask.config.set(_SETTINGS):
        try:
            client = Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
        except OSError, ValueError:
            raise FitlineError(
                f"No Dask scheduler answers at {address}. Start it, {_OPT_OUT}"
            ) from None
        with client:
            check = partial(_check, _version(), {path: _stamp(path) for path in shared})
            _check_all(client, address, check)

            def start(function: Callable[[Any], Any], item: Any) -> Callable[[], Any]:
                with _explained(client, address):
                    future = client.submit(_task, check, function, item, pure=False)
                return partial(_result, client, address, future)

            yield start, sum(client.nthreads().values())


def _result(client: Any, address: str, future: Any) -> Any:
    """Dask would wait for ever for another worker."""
    with _explained(client, address):
        while True:
            with suppress(TimeoutError):
                return future.result(timeout=PATIENCE_SECONDS)
            _wait_for_a_worker(client, address)


@contextmanager
def _explained(client: Any, address: str) -> Iterator[None]:
    from distributed import KilledWorker

    try:
        yield
    except KilledWorker:
        raise FitlineError("Dask workers keep dying on one part. Give them more memory.") from None
    except Exception as error:
        if client.status == "running" and not isinstance(error, CancelledError):
            raise
        raise FitlineError(
            f"The Dask scheduler at {address} has gone. Start it again, {_OPT_OUT}"
        ) from None


def _wait_for_a_worker(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
    except TimeoutError:
        raise FitlineError(
            f"The Dask scheduler at {address} has no workers. Start one, {_OPT_OUT}"
        ) from None


def _check_all(client: Any, address: str, check: Callable[[], None]) -> None:
    _wait_for_a_worker(client, address)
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
            "Install the same versions there and restart it."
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
    """With a digest of the code, for edits, and Polars' version, whose hash names clusters."""
    files = sorted(Path(__file__).parent.parent.glob("*/**/*.py"))
    files = [path for path in files if "template" not in path.parts[-3:]]  # only a wheel has it
    digest = hashlib.sha256("".join(path.read_text("utf-8") for path in files).encode()).hexdigest()
    return f"{__version__} ({digest[:8]}, with Polars {pl.__version__})"


def _stamp(path: Path) -> object:
    """Tells a file from another of the same name."""
    if path.is_file():
        status = path.stat()
        return status.st_size, int(status.st_mtime)
    return path.is_dir()
