"""The cells of one chunk of delimited text."""

from dataclasses import dataclass

import polars as pl

from fitline.errors import FitlineError
from fitline.load import text
from fitline.load.separator import SPACES, split_rows
from fitline.names import counted
from fitline.table.part import LINE, Batch


@dataclass(frozen=True)
class Layout:
    source: str
    separator: str
    names: list[str]
    width: int  # with the empty cells that trailing separators make


def parse_chunk(chunk: bytes, line: int, layout: Layout) -> Batch:
    frame = _parse_regular(chunk, line, layout)
    return Batch(
        _parse_irregular(chunk, line, layout) if frame is None else frame, layout.source, line
    )


def _parse_regular(chunk: bytes, line: int, layout: Layout) -> pl.DataFrame | None:
    """None unless every row is full: Polars is fast, but pads short rows and names no line."""
    separator, width = layout.separator, layout.width
    if separator == SPACES:
        chunk = text.single_spaced(chunk)
    quoted = b'"' in chunk
    if quoted and separator != SPACES and separator.encode() + b' "' in chunk:
        return None
    try:
        schema = {str(index): pl.String for index in range(width)}
        frame = pl.read_csv(chunk, has_header=False, separator=separator, schema=schema)
    except pl.exceptions.PolarsError:
        return None

    def within_cells(character: str) -> pl.Series:
        return frame.select(
            pl.sum_horizontal(pl.all().str.count_matches(character, literal=True))
        ).to_series()

    columns = frame.get_columns()
    if columns[-1].has_nulls():
        between = text.count(chunk, separator.encode()) - (
            within_cells(separator).sum() if quoted else 0
        )
        if between != frame.height * (width - 1):
            return None
    if any(column.count() for column in columns[len(layout.names) :]):
        return None
    named = dict(zip(layout.names, columns, strict=False))
    if quoted and frame.height != text.count(chunk, b"\n"):
        spans = within_cells("\n").cast(pl.Int64) + 1
        if spans.sum() != text.count(chunk, b"\n"):
            return None
        named[LINE] = line + spans.cum_sum() - spans
    return pl.DataFrame(named)


def _parse_irregular(chunk: bytes, line: int, layout: Layout) -> pl.DataFrame:
    width = len(layout.names)
    lines, rows = [], []
    for before, row in split_rows(chunk, layout.separator):
        if not any(row):
            if len(row) < 2 and width > 1:
                continue
            row = [""] * width
        if len(row) < width or any(row[width:]):
            cause = "A cell is missing, or the line is no part of the table."
            if len(row) > width:
                cause = "Put a cell that holds the separator in quotes, or set `read.separator`."
            raise FitlineError(
                f"{layout.source}, line {line + before} has {counted(len(row), 'cell')}, "
                f"but the table has {counted(width, 'column')}. {cause}"
            )
        if "\n" in row[-1] and chunk.rstrip().endswith(row[-1].encode()):
            raise FitlineError(
                f"{layout.source}, line {line + before} opens a quote that is never closed."
            )
        lines.append(line + before)
        rows.append(row[:width])
    frame = pl.DataFrame(rows, dict.fromkeys(layout.names, pl.String), orient="row")
    return frame.select(pl.all().replace("", None)).hstack([pl.Series(LINE, lines, pl.Int64)])
