"""Delimited text: where the table starts and ends, and its chunks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise, takewhile
from pathlib import Path

from fitline.errors import FitlineError
from fitline.load import text
from fitline.load.chunk import Layout
from fitline.load.header import FOOT_REMEDY, Header, find_header
from fitline.load.sample import SAMPLE_ROWS, Row, is_value, usual_width
from fitline.load.separator import SPACES, find_separator, split_rows
from fitline.load.source import BYTES_A_CELL, Source, Span, Wanted, part_rows
from fitline.names import counted
from fitline.notes import Note, public_place
from fitline.table.params import ReadParams


@dataclass(frozen=True)
class _Top:
    """What a file's first lines show."""

    separator: str
    header: Header
    width: int
    skip: int  # lines above the data
    is_padded: bool  # with empty cells all round, as by a spreadsheet
    text: bytes  # of those lines


def open_delimited(
    path: Path, read: ReadParams, wanted: Wanted | None, like: Source | None, gzipped: bool
) -> Source:
    file = text.TextFile(path, gzipped, read.encoding, wanted.encodings if wanted else [])
    head = next(blocks := file.blocks(), b"")
    top = like.layout if like else None
    # The files of a folder mostly start with the same header, and finding one takes a while.
    is_reusable = isinstance(top, _Top) and top.header.headings and top.skip == 1
    if not (top and is_reusable and head.startswith(top.text)):
        top = _read_top(head, path, read, wanted)
    header, separator, width, skip = top.header, top.separator, top.width, top.skip
    notes, encodings = list(header.notes), set[str]()
    size = BYTES_A_CELL * width * part_rows(width)

    def spans(names: list[str]) -> Iterator[Span]:
        layout = Layout(separator, names, width, header.headings)
        stream = file.blocks()
        start = b"".join(next(stream).split(b"\n", skip)[skip:])
        line = skip + 1
        for chunk, following in pairwise(chain(text.chunks(chain([start], stream), size), [None])):
            if following is None:
                chunk, footnotes = _split_end(chunk or b"", top, wanted, read.totals == "keep")
                if footnotes:
                    what = f"{counted(footnotes, 'line')} below the data in {path}, as a footnote"
                    notes.append(Note.skipped(what, FOOT_REMEDY))
            if chunk:
                lines = text.count(chunk, b"\n")
                yield Span(layout, chunk, str(path), line, lines, len(chunk) / size, unit="line")
                line += lines
        encodings.add(encoding := file.encoding or "utf-8")
        if not read.encoding and not encoding.startswith("utf-8"):
            cells = re.split(r'[\r\n\t,;|"]', file.sample)
            cell = next((cell for cell in cells if not cell.isascii()), cells[0])[:40]
            said = f"{path} seems to be in {encoding}. If it isn't, set `read.encoding`."
            notes.append(Note(f'{said} It gives cells such as "{cell}".', public_place(said)))

    has_rows = any(rest.strip() for rest in chain(head.split(b"\n", skip)[skip:], blocks))
    source = Source(str(path), header.names, header.headings, spans, has_rows)
    return replace(source, separator=separator, notes=notes, encodings=encodings, layout=top)


def _read_top(head: bytes, path: Path, read: ReadParams, wanted: Wanted | None) -> _Top:
    if re.match(rb'[\[\s]*\{\s*"[^"\n]*"\s*:', head):
        raise FitlineError(f"{path} is JSON. fitline reads delimited text, Parquet and Excel.")
    separator = find_separator(head, path, read, wanted)
    sample = list(islice(split_rows(head, separator), SAMPLE_ROWS))
    rows = [row for _, row in sample]
    _align_header(rows, head)
    header = find_header(rows, read, wanted, str(path))
    above, body = rows[: header.first_data_row], rows[header.first_data_row :]
    skip = sample[header.first_data_row][0].start if body else head.count(b"\n") + 1
    width = max(len(header.names), usual_width(body))
    is_padded = width > len(header.names) or any(row[1:] and not any(row) for row in above)
    return _Top(separator, header, width, skip, is_padded, head[: head.find(b"\n") + 1])


def _align_header(rows: list[Row], head: bytes) -> None:
    """NumPy puts `#` before the names, and R leaves out the name of its quoted row labels."""
    if not (width := usual_width(rows[1:])):
        return
    comments = takewhile(lambda row: head.startswith(b"# ") and row[:1] == ["#"], rows)
    for row in comments:
        if any(map(is_value, row)) or len(row) not in (width, width + 1):
            del row[1:]  # a comment, which now counts as a title
        elif len(row) > width:
            del row[0]
    is_r = head.startswith(b'"') and b'\n"' in head
    if is_r and len(rows[0]) == width - 1 and len(rows[1]) == width and rows[1][-1]:
        rows[0].insert(0, "")


def _split_end(chunk: bytes, top: _Top, wanted: Wanted | None, keeps: bool) -> tuple[bytes, int]:
    """The rows, less empty last ones, and how many footnotes follow. It `keeps` padded ones."""
    separator, mark = top.separator, top.separator.encode()
    blanks = b" \t\n\x1a" + mark
    empty_rows_count = wanted and not top.is_padded and separator != SPACES  # they get a prediction
    filled = len(chunk.rstrip(blanks.replace(mark, b"") if empty_rows_count else blanks))
    if top.width > 1 and separator != SPACES:
        # A spreadsheet pads a footnote. But one cell may be all that a model needs of a new row.
        padding = b"" if wanted and len(wanted.names) == 1 else re.escape(mark) + b"*"
        line = rb'\n(?>"[^\n"]*"|[^\n"%s]*)%s' % (re.escape(mark), padding)
        gap = b"\n" if empty_rows_count else b"\n" + padding
        start = rb'(?=(?:%s)+\n"?[A-Za-z]|\n+"?(?:[*#(]|Source\b|Notes?:))' % gap
        footnotes = re.compile(rb"%s(?:%s)+\Z" % (start, line))
        if found := footnotes.search(chunk, max(0, filled - 2000), filled):
            below = split_rows(chunk[found.start() :], separator)
            padded = [row[0] for _, row in below if row[1:] and row[0]]
            filled = filled if any(keeps or is_value(cell) for cell in padded) else found.start()
    end = chunk.find(b"\n", filled) if filled else 0
    rows, rest = (chunk, b"") if end < 0 else (chunk[:end], chunk[end:])
    return rows and rows + b"\n", sum(bool(line.strip(blanks)) for line in rest.split(b"\n"))
