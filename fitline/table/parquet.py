"""Reading rows where a Parquet file has them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

lazy import polars as pl

from fitline.errors import FitlineError
from fitline.table.cells.typed import simplified
from fitline.table.part import Part
from fitline.table.summary import StoredPart

# Or Polars panics on a zone such as +05:30.
os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")


@contextmanager
def scanned(path: Path) -> Iterator[pl.LazyFrame]:
    try:
        scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
        schema = scan.collect_schema()
        # Spark's INT96 times would be read as nanoseconds, which end in the year 2262.
        times = {name: pl.Datetime("us") for name in schema if schema[name] == pl.Datetime("ns")}
        if times and "ARROW:schema" not in metadata(path):
            scan = pl.scan_parquet(path, glob=False, schema=dict(schema) | times)
        yield scan
    except pl.exceptions.PolarsError as error:
        raise FitlineError(f"{path} is a damaged Parquet file: {error}") from None


def metadata(path: Path) -> dict[str, str]:
    with path.open("rb") as file:
        return pl.read_parquet_metadata(file)


def read_slice(stored: StoredPart, names: Sequence[str], base: Path) -> Part:
    """Polars decodes only the row groups and pages that the slice touches."""
    own = [name for name in names if name not in stored.partition]
    with scanned(base / stored.origin.sources[0]) as scan:
        order = {name: index for index, name in enumerate(scan.collect_schema())}
        # By position, as Polars would take a name such as `*` for a pattern.
        places = pl.nth([order[stored.aliases.get(name, name)] for name in own])
        frame = scan.slice(stored.origin.firsts[0] - 1, stored.rows).select(places).collect()
    columns = {
        name: pl.repeat(value, stored.rows, dtype=pl.String, eager=True)
        for name, value in stored.partition.items()
    }
    columns |= zip(own, map(simplified, frame), strict=True)
    return Part(columns, stored.rows, stored.origin)
