"""fitline init"""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from fitline.errors import FitlineError
from fitline.load.entry import load
from fitline.load.formats import table_files
from fitline.names import counted, listed
from fitline.params import (
    LoadParams,
    NormaliseParams,
    SplitParams,
    TrainParams,
    convert,
    defaults,
    flattened,
    parse_yaml,
)
from fitline.project import paths, template
from fitline.project.commands.settings import parse_settings
from fitline.project.revisions import git
from fitline.split.entry import split_column
from fitline.split.target import choose_target

_IGNORING = (
    "To keep tables out of git, its .gitignore ignores every kind of file that it doesn't list."
)
_OUTPUTS = [
    Path("dvc.lock"),
    paths.TABLE.parent,
    *(p for p in vars(paths).values() if isinstance(p, Path)),
]


def run(folder: Path, data: Path, target: str | None, settings: list[str]) -> None:
    folder = folder.resolve()
    stored = Path("data/raw") / Path(os.path.abspath(data)).name  # noqa: PTH100
    values = {"data": stored.as_posix(), "target": target, "lr": "auto", "max_itr": None}
    values |= parse_settings(settings, list(flattened(defaults())))
    originals = table_files(data)
    copies = {folder / stored / path.relative_to(data): path for path in originals}
    if (folder / stored).resolve() == data.resolve():
        copies = {}
    root = _repository(folder)
    pointer = folder / f"{stored}.dvc"
    planned = [*template.project(folder, root or folder, values), *copies, pointer]
    _check_free(folder, planned + [folder / path for path in _OUTPUTS])
    values["target"], summary = _check_table(data, values)

    files = template.project(folder, root or folder, values)
    with _undone_on_failure([*planned, folder / ".dvc", *([] if root else [folder / ".git"])]):
        for path in [*files, *copies]:
            path.parent.mkdir(parents=True, exist_ok=True)
        for path, text in files.items():
            path.write_text(text, encoding="utf-8")
        for path, original in copies.items():
            shutil.copyfile(original, path)
        if not root:
            _call(
                folder,
                "git",
                "-c",
                f"init.defaultBranch={git('config', 'init.defaultBranch') or 'main'}",
                "init",
            )
        _call(folder, sys.executable, "-m", "dvc", "add", str(stored))
        own = [str(path) for path in [*files, pointer]]
        _call(folder, "git", "--literal-pathspecs", "add", "--force", "--", *own)
    # Naming the files leaves alone whatever else the user has staged.
    commit = [
        "-c",
        "user.useConfigOnly=true",
        "--literal-pathspecs",
        "commit",
        "-m",
        "Start a fitline project",
    ]
    committed = git(*commit, "--", *own, cwd=folder) is not None
    print(
        f"Made a project in {folder}: {summary}.",
        _IGNORING,
        *_next_steps(folder, committed),
        sep="\n",
    )


def _repository(folder: Path) -> Path | None:
    existing = next(path for path in [folder, *folder.parents] if path.is_dir())
    root = git("rev-parse", "--show-toplevel", cwd=existing)
    return Path(root) if root else None


def _check_free(folder: Path, planned: list[Path]) -> None:
    if folder.exists() and not folder.is_dir():
        raise FitlineError(f"{folder} is a file. Choose another folder.")
    taken = {os.path.relpath(path, folder) for path in planned if os.path.lexists(path)}
    if taken:
        raise FitlineError(
            f"{folder} already has {listed(sorted(taken), 4)}, and init never overwrites. "
            "Choose a new folder; it may lie inside this one."
        )


def _check_table(data: Path, values: dict[str, Any]) -> tuple[str, str]:
    """The target's exact name, and a summary. Raises what the stages would about the cells."""
    params = parse_yaml(template.params(values), "-S")
    loading, splitting = convert(params, LoadParams), convert(params, SplitParams)
    normalising, _ = convert(params, NormaliseParams), convert(params, TrainParams)
    try:
        table = load(data, loading.read, None)
        target = choose_target(table, splitting.target)
        split_column(table, splitting)
        for name in normalising.log:
            table.column(name, "log")
        unread = {
            table.column(name, "-S").name for name in normalising.drop + normalising.categorical
        }
        for column in table.columns:
            if column.name not in unread:
                column.check()
    except FitlineError as error:
        hint = " Give a param to init as -S KEY=VALUE." if "`" in str(error) else ""
        raise FitlineError(f"{error}{hint}") from None
    return target.name, f"{counted(table.rows, 'row')}, target {target.name}"


@contextmanager
def _undone_on_failure(planned: list[Path]) -> Iterator[None]:
    new = {
        place for path in planned for place in [path, *path.parents] if not os.path.lexists(place)
    }
    try:
        yield
    except BaseException:
        for path in new:
            shutil.rmtree(path, ignore_errors=True)
            with suppress(OSError):
                path.unlink()
        raise


def _call(folder: Path, *command: str) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise FitlineError(f"The project could not be set up: {done.stderr.strip()}")


def _next_steps(folder: Path, committed: bool) -> list[str]:
    steps = [f"cd {shlex.quote(os.path.relpath(folder))}"]
    scripts = Path(sys.executable).parent
    if Path(shutil.which("python") or "").parent != scripts:
        steps.append(
            f'export PATH={shlex.quote(str(scripts))}:"$PATH"  # the stages run the first python '
            "on PATH"
        )
    if not committed:
        steps.append(
            'git commit -m "Start a fitline project"  # once git knows your user.name and '
            "user.email"
        )
    steps += [
        "dvc repro",
        'git add . && git commit -m "Train a first model"',
        "dvc exp run -S l2=auto",
        "fitline report",
    ]
    return ["Next:", *(f"  {step}" for step in steps)]
