"""Seeded tables to time: python -m benchmarks.tables KIND ROWS COLUMNS PATH"""

import gzip
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

Random = np.random.Generator
Added = tuple[pl.DataFrame, np.ndarray]  # with more columns, and what they add to the target
OUTCOMES: dict[str, Callable[[Random, np.ndarray], np.ndarray]] = {
    "binomial": lambda random, fit: random.binomial(1, 1 / (1 + np.exp(1 - fit))),
    "poisson": lambda random, fit: random.poisson(np.exp(fit / 2)),
}


def frames(kind: str, rows: int, columns: int) -> Iterator[pl.DataFrame]:
    """`columns` counts the numbers. Of "few" only 20 matter, and "unrounded" has 17 digits."""
    random = np.random.default_rng(2027)
    weights = random.normal(size=columns) * (
        np.arange(columns) < (20 if kind == "few" else columns)
    )
    step = 5_000 if kind == "essays" else 5_000_000 // columns
    for start in range(0, rows, step):
        x = random.normal(size=(min(step, rows - start), columns))
        y = x @ weights + random.normal(size=len(x))
        names = [f"v{j}" for j in range(columns)]
        frame = pl.DataFrame(x if kind == "unrounded" else x.round(5), names, orient="row")
        if kind in KINDS:
            frame, more = KINDS[kind](frame, random, start)
            y += more
        if kind in OUTCOMES:  # from fits with a spread of about 1
            y = OUTCOMES[kind](random, x @ weights / np.sqrt(columns))
        yield frame.with_columns(y=y.round(5))


def _category(name: str, levels: int, rows: int, random: Random) -> tuple[pl.Series, np.ndarray]:
    codes = random.integers(levels, size=rows)
    effects = np.random.default_rng(list(name.encode())).normal(size=levels)
    return ("level " + pl.Series(codes).cast(pl.String)).alias(name), effects[codes]


def _numbered(rows: int, start: int) -> pl.Series:
    return "A" + pl.int_range(start, start + rows, eager=True).cast(pl.String).str.zfill(9)


def mixed(frame: pl.DataFrame, random: Random, start: int) -> Added:
    """Gaps in three numbers, five categories of 20 levels, and an identifier."""
    gaps = [
        frame[f"v{j}"].set(pl.Series(random.random(frame.height) < 0.05), None) for j in range(3)
    ]
    cells, effects = zip(
        *(_category(f"c{j}", 20, frame.height, random) for j in range(5)), strict=True
    )
    return frame.with_columns(*gaps, *cells, order=_numbered(frame.height, start)), np.sum(
        effects, axis=0
    )


def levels(frame: pl.DataFrame, random: Random, start: int) -> Added:
    """A category of 2,000 levels."""
    cells, effects = _category("shop", 2_000, frame.height, random)
    return frame.with_columns(cells), effects


def bent(frame: pl.DataFrame, random: Random, start: int) -> Added:
    """Five curves and three pairs."""
    x = frame.to_numpy().T
    curves = (
        2 * np.sin(2 * x[0])
        + x[1] ** 2
        + 2 * np.abs(x[2])
        + 2 * (x[3] > 0.5)
        + 3 * np.tanh(3 * x[4])
    )
    return frame, curves + x[5] * x[6] + 2 * np.sin(x[0]) * x[7] + 2 * (x[8] > 0) * x[9]


def essays(frame: pl.DataFrame, random: Random, start: int) -> Added:
    """A column of 10 kB of text."""
    return frame.with_columns(
        essay=_numbered(frame.height, start) + " and so on" * 1_000
    ), np.zeros(frame.height)


KINDS = {kind.__name__: kind for kind in (mixed, levels, bent, essays)}


def write(parts: Iterator[pl.DataFrame], path: Path) -> None:
    """The name's ending picks the format."""
    if path.suffix == ".folder":
        path.mkdir(exist_ok=True)
        for index, some in enumerate(pl.concat(parts).iter_slices(20)):
            some.write_csv(path / f"part-{index}.csv")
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
