"""Writing files so that they are whole or absent."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import msgspec

from fitline.errors import FitlineError


@contextmanager
def staged(path: Path, is_folder: bool = False) -> Iterator[Path]:
    """A place to write a file or a folder, which takes the name `path` if all goes well."""
    # Two programs may write one file at once. A folder is a stage's, which DVC runs one at a time.
    owner = "" if is_folder else f".{os.urandom(4).hex()}"
    partial = path.with_name(f".{path.name}{owner}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    if is_folder:
        _remove(partial)  # left by a run that was killed
        partial.mkdir()
    try:
        yield partial
        if is_folder:
            _remove(path)
        partial.replace(path)
    finally:
        _remove(partial)


def write_all(contents: Mapping[Path, bytes]) -> None:
    """Write every file, or none."""
    with ExitStack() as stack:
        for path, content in contents.items():
            stack.enter_context(staged(path)).write_bytes(content)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def to_json(record: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(record)) + b"\n"


def to_json_rows(rows: Sequence[object]) -> bytes:
    """A list with one object a line, for short diffs."""
    return b"[\n" + b",\n".join(msgspec.json.encode(row) for row in rows) + b"\n]\n"


def read_json[Record](path: Path, kind: type[Record]) -> Record:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except FileNotFoundError, msgspec.DecodeError:
        raise FitlineError(f"{path} is missing or unreadable. Run `dvc repro --force`.") from None
