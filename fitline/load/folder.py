"""A file, or a folder of files as Spark, Dask, pandas or Hive mean it, as one Source."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from urllib.parse import unquote

from fitline import names
from fitline.errors import FitlineError
from fitline.load.formats import open_source
from fitline.load.source import EmptyFileError, Source, Span, Wanted
from fitline.notes import Note
from fitline.table.params import ReadParams

_OF_A_TOOL = re.compile(
    r"(?i)(\.|~\$|_committed_|_started_).*|_(success|temporary|_macosx|(common_|spark_)?metadata)"
)
_NO_TABLE = re.compile(
    r"(?i)(readme|license)(\.txt)?"
    r"|.*(~|\.(md|dvc|crc|pdf|json|ya?ml|names|ini|db|bak|partial|orig|tmp|old))"
)
# These keep deleted rows in their files, and only a log says which.
_VERSIONED = {"_delta_log": "Delta Lake", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
NOT_COPIED = ".not-copied"  # in a folder that `fitline init` has copied, lists what it passed over


def table_files(data: Path) -> tuple[list[Path], list[Note]]:
    """The file, or a folder's files in natural order, with a note on any that are passed over."""
    if re.match(r"\w\w+:[/\\]", str(data)):
        raise FitlineError("The data is a URL. Run `dvc import-url`, and name its copy.")
    if not data.exists():
        raise FitlineError(f"There is no file or folder {data}.")
    if data.is_file():
        return [data], []
    if not data.is_dir():
        raise FitlineError(f"{data} is not a regular file. Save the table to one first.")
    entries = list(walk(data, [data.resolve()]))
    if not (files := [path for path, is_table in entries if is_table]):
        raise FitlineError(f"The folder {data} holds no table.")
    skipped = [str(path.relative_to(data)) for path, is_table in entries if not is_table]
    remedy = "put them there under other names, or set `data` to one"
    return files, [Note.skipped(f"{names.listed(skipped)} in {data}", remedy)] if skipped else []


def walk(folder: Path, roots: list[Path]) -> Iterator[tuple[Path, bool]]:
    """Each entry, and whether it is a table's file. `roots` are the folders that are being read."""
    for pattern, kind in _VERSIONED.items():
        if any(folder.glob(pattern)):
            raise FitlineError(
                f"{folder} is a {kind} table, whose files hold deleted rows too. "
                "Export its current rows to Parquet."
            )
    for path in sorted(folder.iterdir(), key=lambda path: names.natural_order(path.name)):
        if path.name == NOT_COPIED:
            listed = (folder / name for name in path.read_text().splitlines())
            yield from ((absent, False) for absent in listed if not absent.exists())
        elif _is_passed_over(path) or (path.is_symlink() and _is_read_anyway(path, roots)):
            yield path, False
        elif path.is_dir():
            yield from walk(path, [*roots, path.resolve()] if path.is_symlink() else roots)
        elif path.exists():
            yield path, path.is_file()
        else:
            raise FitlineError(f"{path} is a broken link. Mend it, or delete it.")


def _is_read_anyway(link: Path, roots: list[Path]) -> bool:
    """Only one step is followed: DVC's links to two equal files end at one place in its cache."""
    target = link.parent / link.readlink()
    target = target.resolve() if target.is_dir() else target.parent.resolve() / target.name
    routes = [target.relative_to(root).parts for root in roots if target.is_relative_to(root)]
    is_reached = any(not any(map(_OF_A_TOOL.fullmatch, route)) for route in routes)
    return is_reached and target.exists() and not _is_passed_over(target)


def _is_passed_over(path: Path) -> bool:
    is_no_table = _NO_TABLE.fullmatch(path.name) and not path.is_dir()
    return bool(is_no_table or _OF_A_TOOL.fullmatch(path.name))


def open_table(data: Path, read: ReadParams) -> Source:
    """The columns are those that folder names give, and then those of the first file with rows."""
    files, notes = table_files(data)
    sources = open_each(data, files, read, wanted=None, like=None)
    if not (first := next((source for source in sources if source.has_rows), None)):
        raise FitlineError(f"{data} has no rows of data.")
    whole = replace(first, path=str(data), notes=notes, encodings=set(), problems={})

    def spans(_: list[str]) -> Iterator[Span]:
        later = files[files.index(Path(first.path)) + 1 :]
        for source in chain([first], open_each(data, later, read, wanted=None, like=first)):
            if source.has_rows:
                yield from source.spans(_as_named_in(first, source))
                whole.notes.extend(source.notes)
                whole.encodings.update(source.encodings)
                whole.problems.update(source.problems)

    return replace(whole, spans=spans)


def open_each(
    data: Path, files: list[Path], read: ReadParams, wanted: Wanted | None, like: Source | None
) -> Iterator[Source]:
    """Opens the files one by one. Those of new rows need only the wanted columns in common."""
    for path in files:
        try:
            like = open_source(path, read, wanted, like)
            yield _with_partition(like, path.relative_to(data).parts[:-1])
        except EmptyFileError:
            if path == data:
                raise


def _with_partition(source: Source, folders: tuple[str, ...]) -> Source:
    """Puts the columns that folders such as region=west give before the file's own."""
    cells = {
        unquote(key): None if value == _NO_VALUE else unquote(value)
        for key, equals, value in (folder.partition("=") for folder in folders)
        if key and equals and unquote(key) not in source.names
    }

    def spans(names: list[str]) -> Iterator[Span]:
        partition = dict(zip(names, cells.values(), strict=False))
        return (replace(span, partition=partition) for span in source.spans(names[len(cells) :]))

    headings = [*cells, *source.headings] if source.headings else []
    return replace(source, names=[*cells, *source.names], headings=headings, spans=spans)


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
            f"unlike {first.path}. All files must have the same columns and key=value folders."
        )
    return spelt
