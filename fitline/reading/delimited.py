"""Delimited text, parsed in chunks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, pairwise, takewhile
from pathlib import Path

import polars as pl

from fitline.base.errors import FitlineError
from fitline.base.names import counted
from fitline.base.params import Read
from fitline.cells.batch import LINE, Batch
from fitline.reading import text
from fitline.reading.header import find_header
from fitline.reading.sample import SAMPLE_ROWS, Row, is_value, usual_width
from fitline.reading.separator import SPACES, find_separator, split_rows
from fitline.reading.source import Piece, Source, Wanted, part_rows

BYTES_A_CELL = 8


@dataclass(frozen=True)
class _Layout:
    source: str
    separator: str
    names: list[str]
    width: int  # with the empty cells that trailing separators make


def open_delimited(path: Path, read: Read, wanted: Wanted | None, gzipped: bool = False) -> Source:
    blocks = partial(text.blocks, path, read.encoding, gzipped)
    head = next(blocks(), b"")
    separator = find_separator(head, read, wanted)
    sample = list(islice(split_rows(head, separator), SAMPLE_ROWS))
    rows = [row for _, row in sample]
    _align_header(rows, head)
    header = find_header(rows, read, wanted, str(path))
    body = rows[header.first_data_row :]
    skip = sample[header.first_data_row][0] if body else head.count(b"\n") + 1
    width = max(len(header.names), usual_width(body) if any(map(any, body)) else 0)
    # A row of empty cells gets a prediction, unless a spreadsheet has padded the table all round.
    is_padded = width > len(header.names) or any(
        row[1:] and not any(row) for row in rows[: header.first_data_row]
    )
    empty_rows_count = bool(wanted) and not is_padded

    def pieces(names: list[str]) -> Iterator[Piece]:
        layout = _Layout(str(path), separator, names, width)
        stream = blocks()
        start = b"".join(next(stream).split(b"\n", skip)[skip:])
        chunks = text.chunks(chain([start], stream), BYTES_A_CELL * width * part_rows(width))
        line = skip + 1
        for chunk, following in pairwise(chain(chunks, [None])):
            if following is None:
                chunk, after = _split_end(chunk or b"", separator, width, empty_rows_count)
                if after:
                    header.notes.append(
                        f"Skipped {counted(after, 'line')} below the data in {path}."
                    )
            if chunk:
                yield Piece(
                    partial(_parse, chunk, line, layout),
                    whole_file=line == skip + 1 and following is None,
                )
                line += text.count(chunk, b"\n")

    return Source(
        str(path), header.names, pieces, header.unnamed, header.present, separator, header.notes
    )


def _align_header(rows: list[Row], head: bytes) -> None:
    """NumPy puts `#` before the names, and R leaves out the name of its quoted row labels."""
    if not any(map(any, rows[1:])):
        return
    width = usual_width(rows[1:])
    for row in takewhile(lambda row: row[:1] == ["#"], rows) if head.startswith(b"# ") else ():
        is_header = len(row) == width + 1 and not any(map(is_value, row))
        row[:] = row[1:] if is_header else row if len(row) == width and head[2:3].isspace() else []
    is_r = head.startswith(b'"') and b'\n"' in head
    if is_r and len(rows[0]) == width - 1 and len(rows[1]) == width and rows[1][-1]:
        rows[0].insert(0, "")


def _split_end(
    chunk: bytes, separator: str, width: int, empty_rows_count: bool
) -> tuple[bytes, int]:
    """The rows, and how many lines follow them that hold only separators, or a footnote."""
    blanks = set(b" \t\n\x1a") | {ord(separator)}
    if empty_rows_count and separator != SPACES:
        blanks.remove(ord(separator))
    filled = len(chunk.rstrip(bytes(blanks)))
    if width > 1 and separator != SPACES:
        line = rb"[^\n\"%s]*" % re.escape(separator.encode())
        footnotes = rb"\n(?:\n+[A-Za-z*]|#|\(|Source\b|Notes?:)%s(?:\n%s)*\Z" % (line, line)
        found = re.compile(footnotes).search(chunk, max(0, filled - 2000), filled)
        filled = found.start() if found else filled
    end = chunk.find(b"\n", filled) if filled else 0
    rows, rest = (chunk, b"") if end < 0 else (chunk[:end], chunk[end:])
    return rows and rows + b"\n", sum(bool(line.strip(b" \x1a")) for line in rest.split(b"\n"))


def _parse(chunk: bytes, line: int, layout: _Layout) -> Batch:
    frame = _parse_regular(chunk, line, layout)
    return Batch(
        _parse_irregular(chunk, line, layout) if frame is None else frame, layout.source, line
    )


def _parse_regular(chunk: bytes, line: int, layout: _Layout) -> pl.DataFrame | None:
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


def _parse_irregular(chunk: bytes, line: int, layout: _Layout) -> pl.DataFrame:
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
