"""fitline init"""

import filecmp
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import structs

from fitline.errors import FitlineError
from fitline.files import staged, write_all
from fitline.load import load
from fitline.load.folder import NOT_COPIED, table_files, walk
from fitline.names import counted, listed
from fitline.normalise import normalise
from fitline.params import flattened
from fitline.pipeline import Settings, defaults
from fitline.project import paths, template
from fitline.project.git import git, repository_of
from fitline.project.yaml_files import parse_settings
from fitline.split import split
from fitline.table.store import Folder

_MESSAGE = "Start a fitline project"


def run(folder: Path, data: Path, target: str | None, settings: list[str]) -> None:
    folder = folder.resolve()
    stored = Path("data/raw") / Path(os.path.abspath(data)).name  # noqa: PTH100
    values = parse_settings(settings, list(flattened(defaults())))
    given = Settings.from_keywords({"target": target} | values)
    originals, notes = table_files(data)
    copies = {folder / stored / path.relative_to(data): path for path in originals}
    if (folder / stored).resolve() == data.resolve():
        copies = {}
    root = repository_of(folder)
    if folder.exists() and not folder.is_dir():
        raise FitlineError(f"{folder} is a file. Choose another folder.")
    name, rows = _check_table(data, given)
    values = given.as_values() | {"data": stored.as_posix(), "target": name}
    files = template.project(folder, root or folder, values)
    pointer = folder / f"{stored}.dvc"
    own = [str(path) for path in [*files, pointer]]
    if copies and notes:  # this file goes to DVC with the data, so it is not among git's own
        files[folder / stored / NOT_COPIED] = _passed_over(data)
    _check_free(folder, files, copies, pointer)

    with _undone_on_failure([*files, *copies, pointer, folder / ".dvc", (root or folder) / ".git"]):
        write_all({path: text.encode() for path, text in files.items()})
        for path, original in copies.items():
            with staged(path) as partial:
                shutil.copyfile(original, partial)
        if not root:
            branch = git("config", "init.defaultBranch") or "main"
            _call(folder, "git", "-c", f"init.defaultBranch={branch}", "init")
        _call(folder, sys.executable, "-m", "dvc", "add", str(stored))
        _call(folder, "git", "--literal-pathspecs", "add", "--force", "--", *own)
    # Naming the files leaves alone whatever else the user has staged.
    commit = "-c", "user.useConfigOnly=true", "--literal-pathspecs", "commit", "-m", _MESSAGE
    committed = git(*commit, "--", *own, cwd=folder) is not None
    print(f"Made a project in {folder}: {counted(rows, 'row')}, target {name}.")
    for note in notes:
        print(f"Note: {note.text}")
    print("To keep tables out of git, its .gitignore admits only the kinds of file it lists.")
    print("Next:", *_next_steps(folder, committed, given), sep="\n  ")


def _passed_over(data: Path) -> str:
    """Their names, for `load` to note. A copied link would come out of DVC as a second table."""
    entries = walk(data, [data.resolve()])
    lines = "".join(f"{path.relative_to(data)}\n" for path, is_table in entries if not is_table)
    return lines.encode(errors="replace").decode()  # a file's name need not be UTF-8


def _check_free(
    folder: Path, files: Mapping[Path, str], copies: Mapping[Path, Path], pointer: Path
) -> None:
    """An init that was killed has left the very files that this one would write, uncommitted."""
    outputs = [Path("dvc.lock"), paths.TABLE.parent, *paths.RESULTS]
    planned = [*files, *copies, pointer, *(folder / output for output in outputs)]
    taken = {path for path in planned if os.path.lexists(path)}
    if folder.exists() and git("cat-file", "-e", f"HEAD:./{paths.PIPELINE}", cwd=folder) is None:
        same = {p for p in files if p.is_file() and p.read_bytes() == files[p].encode()}
        same |= {p for p in taken & copies.keys() if filecmp.cmp(p, copies[p], shallow=False)}
        if same.issuperset([*files, *copies]):  # the pointer comes after them
            same.add(pointer)
        taken -= same
    if taken:
        names = sorted(os.path.relpath(path, folder) for path in taken)
        raise FitlineError(
            f"{folder} already has {listed(names, 4)}, and init never overwrites. "
            "Choose a new folder; it may lie inside this one."
        )


def _check_table(data: Path, settings: Settings) -> tuple[str, int]:
    """The target's exact name, and the rows. Raises what the first three stages would."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            table = load(data, settings.load.read, Folder(Path(folder), Path.cwd()))
            dataset = split(table, settings.split)
            normalise(dataset, structs.replace(settings.normalise, terms="plain"))
        except FitlineError as error:
            hint = " Give a param to init as -S KEY=VALUE." if "`" in str(error) else ""
            raise FitlineError(f"{error}{hint}") from None
    return dataset.split.target.name, table.summary.rows


@contextmanager
def _undone_on_failure(planned: list[Path]) -> Iterator[None]:
    places = {place for path in planned for place in [path, *path.parents]}
    new = [place for place in places if not os.path.lexists(place)]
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


def _next_steps(folder: Path, committed: bool, settings: Settings) -> list[str]:
    steps = [f"cd {shlex.quote(os.path.relpath(folder))}"]
    scripts = Path(sys.executable).parent
    if Path(shutil.which("python") or "").parent != scripts:
        path = shlex.quote(str(scripts))
        steps.append(f'export PATH={path}:"$PATH"  # the stages run the first python on PATH')
    if not committed:
        steps.append(f'git commit -m "{_MESSAGE}"  # once git knows your user.name and user.email')
    steps += ["dvc repro", 'git add . && git commit -m "Train a first model"']
    if settings.split.horizon:
        steps.append("fitline forecast --out next.csv")
    if settings.normalise.terms == "plain":
        steps += ["dvc exp run -S terms=auto", "fitline report"]
    return steps
