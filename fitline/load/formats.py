"""Opening a file or a folder. A new format needs a module that makes a Source, and a line here."""

from pathlib import Path

from fitline import names
from fitline.errors import FitlineError
from fitline.load.delimited import open_delimited
from fitline.load.parquet import open_parquet
from fitline.load.source import Source, Wanted
from fitline.params import Read

_NOT_TABLES = {".md", ".dvc", ".crc", ".pdf", ".json", ".yaml", ".names", ".ini", ".db"}


def table_files(data: Path) -> list[Path]:
    """The file, or a folder's files in name order."""
    if not data.exists():
        raise FitlineError(f"There is no file or folder {data}.")
    if data.is_file():
        return [data]
    if not data.is_dir():
        raise FitlineError(f"{data} is not a regular file. Save the table to one first.")
    files = sorted(path for path in data.rglob("*") if _is_table(path, data))
    if not files:
        raise FitlineError(f"The folder {data} holds no table.")
    return files


def _is_table(path: Path, folder: Path) -> bool:
    hidden = any(part.startswith((".", "_", "~$")) for part in path.relative_to(folder).parts)
    about = path.suffix.lower() in _NOT_TABLES or path.stem.lower() in ("readme", "license")
    return path.is_file() and not hidden and not about


def open_source(path: Path, read: Read, wanted: Wanted | None = None) -> Source:
    """The first bytes tell the format, since extensions lie."""
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"PAR1":
        return open_parquet(path)
    if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        from fitline.load.excel import open_excel

        return open_excel(path, read, wanted)
    return open_delimited(path, read, wanted, gzipped=magic.startswith(b"\x1f\x8b"))


def as_named_in(first: Source, source: Source) -> list[str]:
    """A file's columns, spelt as in the folder's first file."""
    spelt = [next(iter(names.matches(name, first.names)), name) for name in source.names]
    if sorted(spelt) != sorted(first.names):
        lacks = [name for name in first.names if name not in spelt]
        adds = [name for name in source.names if not names.matches(name, first.names)]
        differences = [
            f"{verb} {names.listed(c)}" for verb, c in (("lacks", lacks), ("adds", adds)) if c
        ]
        raise FitlineError(
            f"{source.path} {' and '.join(differences) or 'repeats a column'}, "
            f"unlike {first.path}. "
            "The files of a folder must have the same columns."
        )
    return spelt
