"""Parquet, which is read where it lies."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from fitline.errors import FitlineError
from fitline.load.source import Piece, Source, part_rows
from fitline.names import unique_names
from fitline.table.store import read_part
from fitline.table.summary import Part


def open_parquet(path: Path) -> Source:
    try:
        scan = pl.scan_parquet(path, glob=False)
        own = _columns(path, list(scan.collect_schema()))
        rows = scan.select(pl.len()).collect().item()
    except pl.exceptions.PolarsError as error:
        raise FitlineError(f"{path} is a damaged Parquet file: {error}") from None
    if not own:
        raise FitlineError(f"{path} is empty.")

    def pieces(names: list[str]) -> Iterator[Piece]:
        aliases = {name: alias for name, alias in zip(names, own, strict=True) if name != alias}
        size = part_rows(len(names))
        for start in range(0, rows, size):
            part = Part(str(path), min(size, rows - start), start + 1, "row", aliases=aliases)
            yield Piece(partial(read_part, part, names, Path.cwd()), part)

    names = unique_names(own)
    unnamed = {name for name, alias in zip(names, own, strict=True) if not alias.strip()}
    return Source(str(path), names, pieces, unnamed)


def _columns(path: Path, stored: list[str]) -> list[str]:
    """pandas stores its index last, where it would pass for the target. With no name, it goes."""
    with path.open("rb") as file:
        about = json.loads(pl.read_parquet_metadata(file).get("pandas", "{}"))
    index = about.get("index_columns", [])
    named = [name for name in stored if not name.startswith("__index_level_")]
    return sorted(named, key=lambda name: name not in index)
