"""A pandas or Polars frame."""

import math
import re
from collections.abc import Iterator, Set
from functools import partial
from itertools import compress
from typing import Any

from fitline.load.header import by_position
from fitline.load.source import Source, Span, Wanted, check_width, frame_part_rows
from fitline.names import key, unique_names
from fitline.table import frames
from fitline.table.part import Part
from fitline.table.summary import Origin

SOURCE = "the table"


def _read(names: dict[int, str], contents: list[Any], origin: Origin, _: Set[str]) -> Part:
    (rows,) = contents
    columns = frames.columns(rows, places=names)
    return Part(dict(zip(names.values(), columns, strict=True)), len(rows), origin)


def _even_part_rows(rows: int, width: int) -> int:
    """A frame is cut in halves, and those in halves, so that threads can share its parts evenly.

    The first cut comes sooner than the others, as it puts a second thread to work.
    """
    longest = frame_part_rows(width)
    if rows > longest // 2:
        rows = math.ceil(rows / 2)
    while rows > longest:
        rows = math.ceil(rows / 2)
    return rows


def open_frame(table: Any, wanted: Wanted | None = None) -> Source:
    if not frames.is_frame(table):
        raise TypeError(f"expected a pandas or Polars DataFrame, not {type(table).__name__}")
    check_width(len(table.columns), SOURCE)
    own = [str(name) for name in table.columns]
    names = unique_names(own)
    if wanted and wanted.positions and all(re.fullmatch(r"(column_)?\d+", name) for name in own):
        names = by_position(len(own), wanted, SOURCE)
    needed = {key(name) for name in (wanted.names if wanted else names)}
    by_place = {place: name for place, name in enumerate(names) if key(name) in needed}
    rows = getattr(table, "iloc", table)

    def spans(_: list[str]) -> Iterator[Span]:
        size = _even_part_rows(len(table) or 1, len(by_place) or 1)
        for start in range(0, len(table) or 1, size):
            content = rows[start : start + size]
            yield Span(partial(_read, by_place), content, SOURCE, start, len(content))

    categories = set(compress(names, map(frames.is_category, table.dtypes)))
    return Source(SOURCE, names, own, spans, len(table) > 0, categories=categories)
