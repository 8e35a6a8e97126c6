"""Seeded tables to time: python -m benchmarks.tables KIND ROWS COLUMNS PATH"""

import gzip
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl


def frames(kind: str, rows: int, columns: int) -> Iterator[pl.DataFrame]:
    """`columns` counts the features. A mixed table adds 5 categories, gaps and an identifier."""
    random = np.random.default_rng(2027)
    weights, effects = random.normal(size=columns), random.normal(size=(5, 20))
    step = 5_000_000 // columns
    for start in range(0, rows, step):
        count = min(step, rows - start)
        x = random.normal(size=(count, columns))
        y = x @ weights + random.normal(size=count)
        frame = pl.DataFrame(
            x if kind == "unrounded" else x.round(5),
            [f"v{j}" for j in range(columns)],
            orient="row",
        )
        if kind == "mixed":
            codes = random.integers(20, size=(5, count))
            y += np.take_along_axis(effects, codes, 1).sum(axis=0)
            frame = frame.with_columns(
                *(
                    frame[f"v{j}"].set(pl.Series(random.random(count) < 0.05), None)
                    for j in range(3)
                ),
                *(
                    ("level " + pl.Series(f"c{j}", code).cast(pl.String)).alias(f"c{j}")
                    for j, code in enumerate(codes)
                ),
                order="A"
                + pl.int_range(start, start + count, eager=True).cast(pl.String).str.zfill(9),
            )
        yield frame.with_columns(y=y.round(5))


def write(parts: Iterator[pl.DataFrame], path: Path) -> None:
    """The name's ending picks the format."""
    if path.suffix == ".xlsx":
        pl.concat(parts).write_excel(path)
    elif path.suffix == ".parquet":
        import pyarrow.parquet as pq

        first = next(parts).to_arrow()
        with pq.ParquetWriter(path, first.schema) as writer:
            writer.write_table(first)
            for frame in parts:
                writer.write_table(frame.to_arrow())
    else:
        separator = {".txt": " ", ".european": ";"}.get(path.suffix, ",")
        encoding = "utf-16-le" if path.suffix == ".utf16" else "utf-8"
        with gzip.open(path, "wb", 1) if path.suffix == ".gz" else path.open("wb") as file:
            for index, frame in enumerate(parts):
                text = frame.write_csv(
                    include_header=not index, separator=separator, decimal_comma=separator == ";"
                )
                file.write(text.encode(encoding))


if __name__ == "__main__":
    write(frames(sys.argv[1], int(sys.argv[2]), int(sys.argv[3])), Path(sys.argv[4]))
