"""The cells of one chunk of delimited text."""

import csv
from dataclasses import dataclass

import numpy as np
import polars as pl

from fitline.errors import FitlineError
from fitline.load import text
from fitline.load.sample import Row, is_value
from fitline.load.separator import SPACES, split_rows
from fitline.names import counted, key
from fitline.table.part import LINE, Part
from fitline.table.summary import Origin


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]
    width: int  # with the empty cells that trailing separators make
    header: Row
    unit: str = "line"

    def read(self, contents: list[bytes], origin: Origin) -> Part:
        chunk = b"".join(contents)
        if self.separator == SPACES:
            chunk = text.single_spaced(chunk)
        frame = _parse_regular(chunk, self)
        if frame is None:
            frame = _parse_irregular(chunk, self, origin)
        return _without_headers(Part.of(frame, origin), self.header)


def _parse_regular(chunk: bytes, layout: Layout) -> pl.DataFrame | None:
    """None unless every row is full: Polars is fast, but pads short rows and names no line."""
    separator, width = layout.separator, layout.width
    quoted = b'"' in chunk
    if quoted and separator != SPACES and separator.encode() + b' "' in chunk:
        return None
    frame = _read_csv(chunk, separator, width)
    if frame is None:
        return None

    def within_cells(character: str) -> pl.Series:
        counts = pl.sum_horizontal(pl.all().str.count_matches(character, literal=True))
        return frame.select(counts).to_series()

    columns = frame.get_columns()
    if columns[-1].has_nulls():
        inside = within_cells(separator).sum() if quoted else 0
        if text.count(chunk, separator.encode()) - inside != frame.height * (width - 1):
            return None
    if any(column.count() for column in columns[len(layout.names) :]):
        return None
    named = dict(zip(layout.names, columns, strict=False))
    if quoted and frame.height != text.count(chunk, b"\n"):
        spans = within_cells("\n").cast(pl.Int64).to_numpy() + 1
        starts, lines = spans.cumsum() - spans, chunk.decode().split("\n")
        long_rows = (
            lines[at : at + count] for at, count in zip(starts, spans, strict=True) if count > 1
        )
        if spans.sum() != len(lines) - 1 or not all(_is_one_row(r, layout) for r in long_rows):
            return None
        named[LINE] = pl.Series(starts)
    return pl.DataFrame(named)


def _read_csv(chunk: bytes, separator: str, width: int) -> pl.DataFrame | None:
    schema = {str(index): pl.String for index in range(width)}
    lead = int(chunk.startswith(b"x"))  # Polars would take x^ for the start of zlib data
    try:
        return pl.read_csv(
            b"\n" * lead + chunk,
            has_header=False,
            separator=separator,
            schema=schema,
            skip_lines=lead,
        )
    except pl.exceptions.PolarsError:
        return None


def _is_one_row(lines: list[str], layout: Layout) -> bool:
    """Whether quotes join these lines by RFC 4180, and not by the accident of two ditto marks."""
    reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True, strict=True)
    try:
        if len(list(reader)) != 1:
            return False
    except csv.Error:
        return False
    rows = [line.split(layout.separator) for line in (lines[0], lines[-1])]
    if any(len(row) != layout.width for row in rows):
        return True
    first, last = ([is_value(cell.strip(' "')) for cell in row] for row in rows)
    return not any(above and below for above, below in zip(first, last, strict=True))


def _parse_irregular(chunk: bytes, layout: Layout, origin: Origin) -> pl.DataFrame:
    width = len(layout.names)
    lines = chunk.decode().split("\n")
    starts, rows = [], []
    for span, row in split_rows(chunk, layout.separator):
        if len(span) > 1 and not _is_one_row(lines[span.start : span.stop], layout):
            raise FitlineError(
                f"{origin.where(span.start)} opens a quote that would swallow the lines below it. "
                'Close it, or write a quote that is part of a cell twice, inside quotes: """".'
            )
        if not any(row):
            if len(row) < 2 and width > 1:
                continue
            row = [""] * width
        if len(row) < width or any(row[width:]):
            cause = "A cell is missing, or the line is no part of the table."
            if len(row) > width:
                cause = "Put a cell that holds the separator in quotes, or set `read.separator`."
            raise FitlineError(
                f"{origin.where(span.start)} has {counted(len(row), 'cell')}, "
                f"but the table has {counted(width, 'column')}. {cause}"
            )
        starts.append(span.start)
        rows.append(row[:width])
    frame = pl.DataFrame(rows, dict.fromkeys(layout.names, pl.String), orient="row")
    return frame.select(pl.all().replace("", None)).hstack([pl.Series(LINE, starts, pl.Int64)])


def _without_headers(part: Part, header: Row) -> Part:
    """Files that were joined with `cat` repeat theirs."""
    if len(header) < 2:  # with one column, its name may be a level too
        return part
    last, keep = part.cells(part.names[-1]), np.ones(part.rows, bool)
    for row in last.str.contains(header[-1], literal=True).arg_true() if header[-1] else ():
        cells = ((part.cells(name)[row] or "").lstrip("\ufeff").strip('"') for name in part.names)
        keep[row] = any(key(cell) != key(name) for cell, name in zip(cells, header, strict=True))
    return part.filter(keep)
