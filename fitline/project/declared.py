"""What dvc.yaml declares. DVC reruns a stage only for that, so it must be complete."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fitline import names
from fitline.errors import FitlineError
from fitline.project import paths
from fitline.project.yaml_files import check_dates_are_quoted, read_yaml
from fitline.version import __version__

Yaml = dict[str, Any]
LISTS = ("deps", "params", "outs", "metrics")


def check_is_project() -> None:
    if not paths.PIPELINE.is_file() or not paths.PARAMS.is_file():
        raise FitlineError("There is no dvc.yaml here. Run this in a fitline project's folder.")


def check_project() -> None:
    wanted = read_yaml(paths.TEMPLATE / paths.PIPELINE)
    own = read_yaml(paths.PIPELINE) if paths.PIPELINE.exists() else wanted
    params = read_yaml(paths.PARAMS)
    for name, stage in wanted["stages"].items():
        lacking = entries(stage) - entries(own.get("stages", {}).get(name, stage))
        # A param that the project doesn't have keeps its default, so DVC can't miss a change.
        lacking = {(kind, entry) for kind, entry in lacking if kind != "params" or entry in params}
        if lacking:
            raise FitlineError(
                f"{paths.PIPELINE} is older than fitline {__version__}: its stage {name} lacks "
                f"{names.listed(sorted(entry for _, entry in lacking), 4)}. Run `fitline upgrade`."
            )
    check_dates_are_quoted(params, str(paths.PARAMS))
    _check_no_linked_folder(Path(str(params.get("data"))))
    used = [*_used_params(wanted), *_used_params(own)]
    if None not in used:
        known = sorted(set(filter(None, used)))
        for key in params:
            names.check_key(key, known, f"{paths.PARAMS} has a key that no stage reads")


def _check_no_linked_folder(data: Path) -> None:
    """DVC doesn't look inside one, so a change there would leave every result stale."""
    for parent, folders, _ in os.walk(data):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for link in filter(Path.is_symlink, (Path(parent, name) for name in folders)):
            if not link.resolve().is_relative_to(data.resolve()):
                raise FitlineError(
                    f"{link} is a link to a folder, in which DVC would miss every change. "
                    "Copy the folder there, or link each of its files."
                )


def entries(stage: Yaml) -> set[tuple[str, str]]:
    """Its params and files, less the library, which is installed, and any absent script."""
    found = {(kind, name_of(entry)) for kind in LISTS for entry in stage.get(kind) or []}
    absent = {name for _, name in found if name.startswith("stages/") and not Path(name).exists()}
    return {(kind, name) for kind, name in found if name not in {"fitline", *absent}}


def cached_outputs() -> list[str]:
    """Those that must stay out of git."""
    stages = read_yaml(paths.TEMPLATE / paths.PIPELINE)["stages"].values()
    return [entry for stage in stages for entry in stage["outs"] if isinstance(entry, str)]


def name_of(entry: str | Yaml) -> str:
    """An output may come with settings."""
    return next(iter(entry)) if isinstance(entry, dict) else entry


def _used_params(pipeline: Yaml) -> Iterator[str | None]:
    """Top-level keys. None stands for all, for a stage that names the whole file."""
    yield from re.findall(r"\$\{\s*([^\s.\[}]+)", str(pipeline))
    for stage in pipeline.get("stages", {}).values():
        stage = stage.get("do", stage)
        if str(paths.PARAMS) in (stage.get("deps") or []):
            yield None
        for entry in stage.get("params") or []:
            keys = entry.get(str(paths.PARAMS), []) if isinstance(entry, dict) else [entry]
            yield from [None] if keys is None else (key.split(".")[0] for key in keys)
