"""The params and results of the workspace, or of a git revision or DVC experiment."""

import json
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from fitline.errors import FitlineError
from fitline.model import open_model
from fitline.model.file import ModelFile
from fitline.names import listed
from fitline.project import paths
from fitline.project.declared import check_is_project, check_project
from fitline.project.git import commit_of, in_dvc, in_git

Reader = Callable[[Path], bytes | None]  # takes a path from the project's folder


def reader(project: Path, rev: str | None) -> Reader:
    """It reads the workspace if there is no `rev`."""
    if rev is None:
        return lambda path: (project / path).read_bytes() if (project / path).is_file() else None
    if not project.is_dir():
        raise FitlineError(f"There is no folder {project}, in which to look for {rev}.")
    commit = commit_of(rev, project)
    return partial(_committed, commit, project) if commit else lambda _: None


def _committed(commit: str, project: Path, path: Path) -> bytes | None:
    return in_git(commit, project, path) or in_dvc(commit, project, path)


def metrics_of(read: Reader) -> dict[str, Any]:
    try:
        trained = json.loads(read(paths.TRAIN_METRICS) or "{}")
        return trained | json.loads(read(paths.EVALUATE_METRICS) or "{}")
    except ValueError, TypeError:
        raise FitlineError(f"{paths.TRAIN_METRICS.parent} holds a damaged file.") from None


def model_at(path: Path, rev: str | None) -> tuple[ModelFile, dict[str, Any]]:
    """The model, and its metrics if it is a project's."""
    is_projects = path.absolute().parts[-2:] == paths.MODEL.parts
    inside = paths.MODEL if is_projects else Path(path.name)
    read = reader(path.absolute().parents[len(inside.parts) - 1], rev)
    content = read(inside)
    if content is None and rev is None:
        raise FitlineError(
            f"There is no model at {path}. Run `dvc pull` or `dvc repro`, or give its path."
        )
    if content is None:
        raise FitlineError(
            f"{path} at {rev} is not in git, in DVC's cache or in a default remote. If it was "
            "trained elsewhere, run `dvc push` there, and see `dvc remote list` here."
        )
    model = open_model(content, f"{rev}:{path}" if rev else str(path))
    return model, metrics_of(read) if is_projects else {}


def check_fresh() -> None:
    check_is_project()
    check_project()
    command = [sys.executable, "-m", "dvc", "status", "--json", "evaluate", "--with-deps"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise FitlineError(f"`dvc status` failed, so run `dvc repro`: {done.stderr.strip()}")
    stale = [stage for stage, why in json.loads(done.stdout or "{}").items() if _is_stale(why)]
    needed = paths.MODEL, paths.EVALUATE_METRICS, paths.SUMMARY, paths.SPLIT, paths.PREDICTIONS
    if stale or not all(path.exists() for path in needed):
        raise FitlineError(
            f"The results are stale ({listed(stale) or 'missing'}). Run `dvc repro` first."
        )


def _is_stale(change: Any) -> bool:
    """A file that is only absent from DVC's cache is still the right file."""
    if isinstance(change, str):
        return change != "not in cache"
    return any(map(_is_stale, change.values() if isinstance(change, dict) else change))
