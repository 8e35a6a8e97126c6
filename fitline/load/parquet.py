"""Parquet, which is read where it lies."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import compress
from pathlib import Path

import polars as pl

from fitline.load.source import EmptyFileError, Frames, Source, Span, check_width, part_rows
from fitline.names import unique_names
from fitline.table.cells.typed import simplified
from fitline.table.frames import is_category
from fitline.table.parquet import metadata, read_slice, scanned
from fitline.table.part import Part
from fitline.table.summary import Origin, StoredPart

HEAD_ROWS = 1_000
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")


def _read(names: list[str], base: Path, slices: list[StoredPart], *_: object) -> Part:
    (stored,) = slices
    return read_slice(stored, names, base)


def open_parquet(path: Path) -> Source:
    with scanned(path) as scan:
        check_width(len(scan.collect_schema()), path)
        head = scan.head(HEAD_ROWS).collect()
        rows = head.height if head.height < HEAD_ROWS else scan.select(pl.len()).collect().item()
    of_pandas = json.loads(metadata(path).get("pandas", "{}"))
    own = _columns(of_pandas.get("index_columns", []), head.columns)
    if not own:
        raise EmptyFileError(f"{path} is empty.")
    size = part_rows(len(own), head.estimated_size() / max(head.height, 1))
    # These take longer to convert than to read, so that is done once.
    is_costly = any(kind in (pl.Float32, pl.Decimal, pl.Binary) for kind in head.dtypes)

    def spans(names: list[str]) -> Iterator[Span]:
        aliases = {name: alias for name, alias in zip(names, own, strict=True) if name != alias}
        for start in range(0, rows, size):
            count = min(size, rows - start)
            origin = Origin("row", [str(path)], [0], [start + 1])
            stored = StoredPart(origin, count, aliases=aliases)
            in_place = None if is_costly else stored
            if count == rows == head.height:  # read already, and small enough to share a part
                frame = pl.DataFrame({n: simplified(head[aliases.get(n, n)]) for n in names})
                yield Span(Frames(frame.schema), frame, str(path), 1, count, count / size, in_place)
            else:
                reader = partial(_read, names, Path.cwd())
                yield Span(reader, stored, str(path), start + 1, count, in_place=in_place)

    names = unique_names(own)
    kinds = {c.get("field_name"): c.get("pandas_type") for c in of_pandas.get("columns", [])}
    is_declared = (is_category(head.schema[name]) or is_category(kinds.get(name)) for name in own)
    categories = set(compress(names, is_declared))
    return Source(str(path), names, own, spans, rows > 0, categories=categories)


def _columns(index: list[object], stored: list[str]) -> list[str]:
    """pandas stores its index last, where it would pass for the target. With no name, it goes."""
    named = [name for name in stored if not _UNNAMED_INDEX.fullmatch(name)]
    return sorted(named, key=lambda name: name not in index)
