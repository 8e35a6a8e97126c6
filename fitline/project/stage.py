"""What a stage script needs of its project. docs/architecture.md describes each function."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from msgspec import Struct

from fitline.errors import FitlineError
from fitline.files import read_json as read
from fitline.files import staged, to_json, to_json_rows, write_all
from fitline.params import convert
from fitline.project import paths
from fitline.project.declared import check_project
from fitline.project.process import exit_on_mistake
from fitline.project.yaml_files import read_yaml
from fitline.table.passes import one_blas_thread
from fitline.table.store import Folder, Table
from fitline.table.summary import Summary

__all__ = ["new_table", "params", "read", "read_table", "run", "write"]


def run(stage: Callable[[], Iterable[str]]) -> None:
    """Runs a stage, and prints the lines that it returns."""
    with exit_on_mistake(), one_blas_thread():
        check_project()
        before = _inputs()
        lines = list(stage())
        # DVC notes a stage's inputs after it has run, and would keep this result for the new ones.
        if changed := [name for name, stamp in _inputs().items() if stamp != before.get(name)]:
            raise FitlineError(f"{changed[0]} changed while the stage ran. Run it again.")
        print(*lines, sep="\n")


def params[Params: Struct](kind: type[Params]) -> Params:
    return convert(read_yaml(paths.PARAMS), kind)


def write(contents: Mapping[Path, object]) -> None:
    """Every file or none. What isn't bytes is written as JSON."""
    write_all({path: _encoded(content) for path, content in contents.items()})


def read_table() -> Table:
    return Table(read(paths.SUMMARY, Summary), Folder(paths.TABLE.absolute(), Path.cwd()))


def new_table(load: Callable[[Folder], Table]) -> Table:
    """Gives `load` a folder for its parts, which replaces the project's table if all goes well."""
    with staged(paths.TABLE, is_folder=True) as folder:
        table = load(Folder(folder.absolute(), Path.cwd()))
        (folder / paths.SUMMARY.name).write_bytes(to_json(table.summary))
    return Table(table.summary, Folder(paths.TABLE.absolute(), Path.cwd()))


def _encoded(content: object) -> bytes:
    if isinstance(content, bytes):
        return content
    return to_json_rows(content) if isinstance(content, list) else to_json(content)


def _inputs() -> dict[str, object]:
    values = read_yaml(paths.PARAMS)
    data = str(values.get("data"))
    files = [Path(folder, name) for folder, _, names in os.walk(data) for name in names]
    stamps = {path: path.stat() for path in files or [Path(data)] if path.exists()}
    return {
        str(paths.PARAMS): values,
        data: {path: (status.st_size, status.st_mtime_ns) for path, status in stamps.items()},
    }
