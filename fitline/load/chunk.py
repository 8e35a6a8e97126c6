"""The cells of one chunk of delimited text."""

import csv
import re
from collections.abc import Set
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np
import polars as pl

from fitline.errors import FitlineError
from fitline.load import text
from fitline.load.header import HEADER_REMEDY
from fitline.load.sample import Row, is_value
from fitline.load.separator import SPACES, split_rows
from fitline.names import counted, key, listed
from fitline.notes import Note
from fitline.table.examine import HEAD
from fitline.table.part import LINE, Part
from fitline.table.summary import Origin

HEAD_BYTES = 1 << 16
_BARE_NUMBER = re.compile(r"(-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?)?")
_CLEAR_DECIMAL = re.compile(r"-?(0\.[0-9]+|[0-9]+\.([0-9]{1,2}|[0-9]{4,}))")  # unlike 1.234


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]
    width: int  # with the empty cells that trailing separators make
    header: Row

    def __call__(self, contents: list[bytes], origin: Origin, may_parse: Set[str]) -> Part:
        chunk = b"".join(contents)
        if self.separator == SPACES:
            chunk = text.single_spaced(chunk)
        decimals = _decimal_columns(chunk, self, may_parse)
        if decimals and (frame := _parse_regular(chunk, self, decimals)) is not None:
            return Part.of(frame, origin)
        if (frame := _parse_regular(chunk, self, set())) is None:
            frame = _parse_irregular(chunk, self, origin)
        return _without_headers(Part.of(frame, origin), self.header)


def _decimal_columns(chunk: bytes, layout: Layout, among: Set[str]) -> set[int]:
    """Those that start with numbers like 1.25, and so are worth parsing as floats right away.

    Each has a word for a name, if any, so that a repeated header would fail to parse. Numbers that
    mostly repeat may be sorted codes, whose text matters.
    """
    rows = [row for _, row in islice(split_rows(chunk[:HEAD_BYTES], layout.separator), HEAD + 1)]
    return {
        place
        for place, (name, *cells) in enumerate(zip(layout.names, *rows[:-1], strict=False))
        if name in among
        and not (layout.header and _BARE_NUMBER.fullmatch(layout.header[place]))
        and all(map(_BARE_NUMBER.fullmatch, cells))
        and any(map(_CLEAR_DECIMAL.fullmatch, cells))
        and 2 * len(set(cells)) > len(cells)
    }


def _parse_regular(chunk: bytes, layout: Layout, decimals: Set[int]) -> pl.DataFrame | None:
    """None unless every row is full: Polars is fast, but pads short rows and names no line."""
    separator, width = layout.separator, layout.width
    quoted = b'"' in chunk
    if quoted and separator != SPACES and separator.encode() + b' "' in chunk:
        return None
    frame = _read_csv(chunk, separator, width, decimals)
    if frame is None:
        return None

    def within_cells(character: str) -> pl.Series:
        counts = pl.col(pl.String).str.count_matches(character, literal=True)
        return frame.select(pl.sum_horizontal(pl.zeros(pl.len(), pl.Int64), counts)).to_series()

    columns = frame.get_columns()
    if columns[-1].has_nulls():
        inside = within_cells(separator).sum() if quoted else 0
        if text.count(chunk, separator.encode()) - inside != frame.height * (width - 1):
            return None
    if any(column.count() for column in columns[len(layout.names) :]):
        return None
    named = dict(zip(layout.names, columns, strict=False))
    if quoted and frame.height != text.count(chunk, b"\n"):
        spans = within_cells("\n").to_numpy() + 1
        starts, lines = spans.cumsum() - spans, chunk.decode().split("\n")
        long_rows = (lines[at : at + n] for at, n in zip(starts, spans, strict=True) if n > 1)
        if spans.sum() != len(lines) - 1 or not all(_is_one_row(r, layout) for r in long_rows):
            return None
        named[LINE] = pl.Series(starts)
    return pl.DataFrame(named)


def _read_csv(chunk: bytes, separator: str, width: int, decimals: Set[int]) -> pl.DataFrame | None:
    schema = {str(place): pl.Float64 if place in decimals else pl.String for place in range(width)}
    lead = int(chunk.startswith(b"x"))  # Polars would take x^ for the start of zlib data
    read = partial(pl.read_csv, has_header=False, separator=separator, schema=schema)
    try:
        frame = read(b"\n" * lead + chunk, skip_lines=lead).rechunk()
    except pl.exceptions.PolarsError:
        return None
    floats = (frame.to_series(place) for place in decimals)  # `nan` and `inf` are for `examine`
    return frame if all(np.isfinite(c.to_numpy()).sum() == c.count() for c in floats) else None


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
    for span, row in split_rows(chunk, layout.separator, strip=False):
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
    if len(header) < 2 or not header[-1]:  # with one column, its name may be a level too
        return part
    repeats, last = [], part.cells(part.names[-1])
    for row in last.str.contains_any(header[-1:], ascii_case_insensitive=True).arg_true():
        cells = ((part.cells(name)[row] or "").lstrip("\ufeff").strip('"') for name in part.names)
        if list(map(key, cells)) == list(map(key, header)):
            repeats.append(row)
    what = f"lines that repeat the header: {listed(map(part.where, repeats), 4, '; ')}"
    notes = [Note.skipped(what, HEADER_REMEDY)] if repeats else []
    return replace(part.without(repeats), notes=notes)
