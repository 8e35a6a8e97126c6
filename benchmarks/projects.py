"""Fresh projects of either side, and timing a command in one.

This process imports nothing large: a child's peak memory starts from its parent's.
"""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import yaml

ROOT = Path(__file__).parent.parent
BOSTON = ROOT / "data/raw/housing.txt"
PEER = ROOT / "benchmarks/peer"
RELEASE = os.environ.get("RELEASE", "e8cceb8")  # the git revision of the last release
SCRATCH = Path(tempfile.gettempdir()) / "fitline-benchmarks"

_OF_FITLINE = ["fitline", "stages", "plots/templates", ".github", "dvc.yaml", "params.yaml"]
_OF_ANY_SIDE = [".gitignore", ".gitattributes", ".dvcignore", ".dvc/config", ".dvc/.gitignore"]

ENVIRONMENT = {
    name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"
}
ENVIRONMENT["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
for _role in ("AUTHOR", "COMMITTER"):
    ENVIRONMENT |= {
        f"GIT_{_role}_NAME": "benchmark",
        f"GIT_{_role}_EMAIL": "benchmark@example.invalid",
    }


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process


def measure(folder: Path, *command: object) -> Cost:
    os.sync()  # or the last run's writes would be paid for by this one
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            [*map(str, command)], cwd=folder, env=ENVIRONMENT, stdout=log, stderr=log
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            log.seek(0)
            raise SystemExit(log.read().decode())
    return Cost(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024))


def run_module(name: str, *arguments: object) -> None:
    """One of ours that prints its own table."""
    command = [sys.executable, "-m", f"benchmarks.{name}", *map(str, arguments)]
    subprocess.run(command, cwd=ROOT, env=ENVIRONMENT, check=True)


def table(kind: str, rows: int, columns: int, suffix: str = ".csv") -> Path:
    """Made once, and kept in SCRATCH for the next run."""
    path = SCRATCH / f"{kind}-{rows}x{columns}{suffix}"
    if not path.exists():
        SCRATCH.mkdir(exist_ok=True)
        partial = path.with_name(f"partial{suffix}")
        measure(ROOT, "python", "-m", "benchmarks.tables", kind, rows, columns, partial)
        partial.rename(path)
    return path


@contextmanager
def last_release() -> Iterator[Path]:
    """A folder with its code, from git's history."""
    with tempfile.TemporaryDirectory() as name:
        archive = Path(name, "release.tar")
        measure(ROOT, "git", "archive", "--output", archive, RELEASE, *_OF_FITLINE)
        measure(Path(name), "tar", "-xf", archive)
        yield Path(name)


@contextmanager
def project(code: Path, data: Path, **params: object) -> Iterator[Path]:
    """A project of PEER's code or of a fitline's: committed and compiled, with nothing run yet."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        entries = {entry: ROOT / entry for entry in _OF_ANY_SIDE}
        if code == PEER:
            shutil.copytree(PEER, folder, dirs_exist_ok=True)
            entries["dvc.yaml"] = PEER / "pipeline.yaml"  # hidden from this repository's DVC
        else:
            entries |= {entry: code / entry for entry in _OF_FITLINE}
        for entry, source in entries.items():
            (folder / entry).parent.mkdir(exist_ok=True)
            (shutil.copytree if source.is_dir() else shutil.copy)(source, folder / entry)
        (folder / "data/raw").mkdir(parents=True)
        (shutil.copytree if data.is_dir() else shutil.copy)(data, folder / "data/raw" / data.name)
        values = yaml.safe_load((folder / "params.yaml").read_text())
        (folder / "params.yaml").write_text(
            yaml.safe_dump(values | params | {"data": f"data/raw/{data.name}"})
        )
        compileall.compile_dir(folder, quiet=1)
        measure(folder, "git", "init")
        commit(folder)
        yield folder


def commit(folder: Path) -> None:
    measure(folder, "git", "add", "-A")
    measure(folder, "git", "commit", "-m", "Benchmark")
