"""Delimited text: where the table starts and ends, and its chunks."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice, pairwise, takewhile
from pathlib import Path

from fitline.load import text
from fitline.load.chunk import Layout, parse_chunk
from fitline.load.header import find_header
from fitline.load.sample import SAMPLE_ROWS, Row, is_value, usual_width
from fitline.load.separator import SPACES, find_separator, split_rows
from fitline.load.source import Piece, Source, Wanted, part_rows
from fitline.names import counted
from fitline.params import Read

BYTES_A_CELL = 8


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
    above = rows[: header.first_data_row]
    is_padded = width > len(header.names) or any(row[1:] and not any(row) for row in above)
    empty_rows_count = bool(wanted) and not is_padded

    def pieces(names: list[str]) -> Iterator[Piece]:
        layout = Layout(str(path), separator, names, width)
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
                    partial(parse_chunk, chunk, line, layout),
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
        if any(map(is_value, row)) or len(row) not in (width, width + 1):
            del row[1:]  # a comment, which now counts as a title
        elif len(row) > width:
            del row[0]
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
