"""The params and results of the workspace, or of a git revision or DVC experiment."""

import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fitline.errors import FitlineError
from fitline.model.file import ModelFile
from fitline.names import listed
from fitline.params import flattened, parse_yaml
from fitline.project import paths

_RESULTS = (paths.MODEL, paths.EVALUATE_METRICS, paths.TRAIN_METRICS, paths.PARAMS)


@dataclass(frozen=True)
class Revision:
    model: ModelFile
    metrics: dict[str, Any]  # of both files, by keys such as test.rmse
    params: dict[str, Any]


def git(*arguments: str, cwd: Path | None = None) -> str | None:
    """What git prints, or None if it fails."""
    done = subprocess.run(["git", *arguments], cwd=cwd, capture_output=True)
    return None if done.returncode else done.stdout.decode(errors="replace").removesuffix("\n")


def in_workspace() -> Revision:
    return _revision(Path.read_bytes, "")


def at_revision(name: str) -> Revision | None:
    """None if it has no model yet."""
    commit = _commit(name)
    if commit is None:
        return None
    contents = {path: git("show", f"{commit}:./{path.as_posix()}") for path in _RESULTS}
    if contents[paths.MODEL] is None:
        return None
    return _revision(lambda path: (contents[path] or "{}").encode(), f"{name}:")


def _commit(name: str) -> str | None:
    if commit := git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"):
        return commit
    if name == "HEAD":  # nothing is committed yet
        return None
    listing = git("for-each-ref", "--format=%(objectname) %(refname)", "refs/exps") or ""
    refs = {
        ref: commit
        for commit, ref in map(str.split, listing.splitlines())
        if ref.endswith(f"/{name}")
    }
    head = git("rev-parse", "HEAD") or ""
    commits = [refs[ref] for ref in refs if head[2:] in ref] or list(refs.values())
    if len(commits) != 1:
        problem = (
            "names experiments on several commits; give its hash"
            if commits
            else "is no git revision or DVC experiment here"
        )
        raise FitlineError(f'"{name}" {problem}.')
    return commits[0]


def _revision(read: Callable[[Path], bytes], prefix: str) -> Revision:
    model, evaluated, trained, params = map(read, _RESULTS)
    try:
        metrics = json.loads(evaluated) | json.loads(trained)
    except (ValueError, TypeError):
        raise FitlineError(f"{prefix}{paths.TRAIN_METRICS.parent} holds a damaged file.") from None
    return Revision(
        ModelFile.from_bytes(model, f"{prefix}{paths.MODEL}"),
        flattened(metrics),
        flattened(parse_yaml(params, f"{prefix}{paths.PARAMS}")),
    )


def check_fresh() -> None:
    if not Path("dvc.yaml").is_file():
        raise FitlineError("There is no dvc.yaml here. Run this in a fitline project's folder.")
    command = [sys.executable, "-m", "dvc", "status", "--json", "evaluate", "--with-deps"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise FitlineError(f"`dvc status` failed, so run `dvc repro`: {done.stderr.strip()}")
    stale = [
        stage for stage, changes in json.loads(done.stdout or "{}").items() if _is_stale(changes)
    ]
    if stale or not all(
        path.exists() for path in (*_RESULTS, paths.SUMMARY, paths.SPLIT, paths.PREDICTIONS)
    ):
        raise FitlineError(
            f"The results are stale ({listed(stale) or 'missing'}). Run `dvc repro` first."
        )


def _is_stale(change: Any) -> bool:
    """A file that is only absent from DVC's cache is still the right file."""
    if isinstance(change, str):
        return change != "not in cache"
    return any(map(_is_stale, change.values() if isinstance(change, dict) else change))
