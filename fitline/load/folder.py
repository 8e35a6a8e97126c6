"""A file, or a folder of files as Spark, Dask, pandas or Hive mean it, as one Source."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from urllib.parse import unquote

from fitline import names
from fitline.errors import FitlineError
from fitline.load.formats import open_source
from fitline.load.source import EmptyFileError, Source, Span, Wanted
from fitline.table.params import ReadParams

_NOT_A_TABLE = re.compile(
    r"([._]|~\$).*|(readme|license)(\.\w+)?|.*\.(md|dvc|crc|pdf|json|ya?ml|names|ini|db)"
    r"|.*(~|\.(bak|partial|orig|tmp|old)(\.\w+)?)",
    re.IGNORECASE,
)
# These keep deleted rows in their files, and only a log says which.
_VERSIONED = {"_delta_log": "Delta Lake", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def table_files(data: Path) -> list[Path]:
    """The file, or a folder's files in natural order: part-2 comes before part-10."""
    if not data.exists():
        raise FitlineError(f"There is no file or folder {data}.")
    if data.is_file():
        return [data]
    if not data.is_dir():
        raise FitlineError(f"{data} is not a regular file. Save the table to one first.")
    files = list(_walk(data, set()))
    if not files:
        raise FitlineError(f"The folder {data} holds no table.")
    return files


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    if folder.resolve() in seen:  # a link to rows that are counted already
        return
    seen.add(folder.resolve())
    for pattern, kind in _VERSIONED.items():
        if any(folder.glob(pattern)):
            raise FitlineError(
                f"{folder} is a {kind} table, whose files hold deleted rows too. "
                "Export its current rows to Parquet."
            )
    for entry in sorted(os.scandir(folder), key=lambda entry: _natural(entry.name)):
        is_partition = "=" in entry.name and entry.is_dir()
        if _NOT_A_TABLE.fullmatch(entry.name) and not is_partition:
            continue
        if entry.is_dir():
            yield from _walk(Path(entry), seen)
        elif entry.is_file():
            yield Path(entry)


def _natural(name: str) -> tuple[list[str | int], str]:
    pieces = re.split("([0-9]+)", name)
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)], name


def open_table(data: Path, read: ReadParams) -> Source:
    """The columns are those that folder names give, and then those of the first file with rows."""
    files = table_files(data)
    if files == [data]:
        return open_source(data, read)
    first = next((source for source in _sources(files, read) if source.has_rows), None)
    if first is None:
        raise FitlineError(f"{data} has no rows of data.")
    keys = list(_partition(first, data))
    whole = replace(first, names=keys + first.names, notes=[], encodings=set(), problems={})

    def spans(_: list[str]) -> Iterator[Span]:
        later = files[files.index(Path(first.path)) + 1 :]
        for source in chain([first], _sources(later, read, like=first)):
            if not source.has_rows:
                continue
            partition = _partition(source, data)
            if set(partition) != set(keys):
                raise FitlineError(f"{source.path} has other key=value folders than {first.path}.")
            for span in source.spans(_as_named_in(first, source)):
                yield replace(span, partition=partition) if partition else span
            whole.notes.extend(source.notes)
            whole.encodings.update(source.encodings)
            whole.problems.update(source.problems)

    return replace(whole, spans=spans)


def open_each(data: Path, read: ReadParams, wanted: Wanted) -> Iterator[Source]:
    """Opens new rows, whose files need only the model's columns in common."""
    files = table_files(data)
    if files == [data]:
        yield open_source(data, read, wanted)
        return
    for source in _sources(files, read, wanted):
        yield _with_partition(source, _partition(source, data))


def _with_partition(source: Source, partition: dict[str, str | None]) -> Source:
    def spans(_: list[str]) -> Iterator[Span]:
        return (replace(span, partition=partition) for span in source.spans(source.names))

    return replace(source, names=[*partition, *source.names], spans=spans)


def _sources(
    files: list[Path], read: ReadParams, wanted: Wanted | None = None, like: Source | None = None
) -> Iterator[Source]:
    for path in files:
        with suppress(EmptyFileError):
            like = open_source(path, read, wanted, like)
            yield like


def _partition(source: Source, folder: Path) -> dict[str, str | None]:
    if "=" not in source.path:
        return {}
    steps = (step.partition("=") for step in Path(source.path).relative_to(folder).parts[:-1])
    return {
        unquote(key): None if value == _NO_VALUE else unquote(value)
        for key, equals, value in steps
        if key and equals and unquote(key) not in source.names
    }


def _as_named_in(first: Source, source: Source) -> list[str]:
    """A file's columns, spelt as in the folder's first file."""
    if source.names == first.names:
        return first.names
    spelt = [next(iter(names.matches(name, first.names)), name) for name in source.names]
    if sorted(spelt) != sorted(first.names):
        lacks = [name for name in first.names if name not in spelt]
        adds = [name for name in source.names if not names.matches(name, first.names)]
        changes = {"lacks": lacks, "adds": adds}
        differences = [f"{verb} {names.listed(some)}" for verb, some in changes.items() if some]
        raise FitlineError(
            f"{source.path} {' and '.join(differences) or 'repeats a column'}, "
            f"unlike {first.path}. The files of a folder must have the same columns."
        )
    return spelt
