"""A Dask scheduler and its workers, each in a process of its own, on loopback."""

import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.projects import ROOT

_LOCAL = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--host", "127.0.0.1"]
_WAIT = """
import distributed
with distributed.Client({address!r}, timeout=60) as client:
    {workers} and client.wait_for_workers({workers}, 60)
"""


def free_address() -> str:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


@contextmanager
def local_cluster(
    workers: int = 2, code: Path = ROOT
) -> Iterator[tuple[str, list[subprocess.Popen[bytes]]]]:
    """The address; and the scheduler, then the workers, which import fitline from `code`."""
    address = free_address()
    commands = [["scheduler", *_LOCAL, "--port", address.rsplit(":")[-1]]]
    commands += [["worker", address, *_LOCAL, "--no-nanny", "--nthreads", "1"]] * workers
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "dask", *command], cwd=code, stderr=subprocess.DEVNULL
        )
        for command in commands
    ]
    try:
        wait = _WAIT.format(address=address, workers=workers)
        subprocess.run([sys.executable, "-c", wait], check=True)
        yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()
