"""Opening a file. A new format needs a module that makes a Source, and a line here."""

from pathlib import Path

from fitline.load.delimited import open_delimited
from fitline.load.parquet import open_parquet
from fitline.load.source import Source, Wanted
from fitline.table.params import ReadParams
lazy from fitline.load.excel import open_excel


def open_source(path: Path, read: ReadParams, wanted: Wanted | None, like: Source | None) -> Source:
    """The first bytes tell the format, since extensions lie."""
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"PAR1":
        return open_parquet(path)
    if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        return open_excel(path, read, wanted)
    return open_delimited(path, read, wanted, like, gzipped=magic.startswith(b"\x1f\x8b"))
