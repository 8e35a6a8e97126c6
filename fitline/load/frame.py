"""A pandas or Polars frame."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from itertools import compress
from typing import Any

from fitline.load.header import by_position
from fitline.load.source import Source, Span, Wanted, check_width, part_rows
from fitline.names import key, unique_names
from fitline.table import frames
from fitline.table.part import Part
from fitline.table.summary import Origin

SOURCE = "the table"
LONGER_TO_PREDICT = 2.5  # parts: a frame is in memory anyway, and long steps keep the threads busy


@dataclass(frozen=True)
class _Columns:
    places: dict[str, int]
    unit: str = "row"

    def read(self, contents: list[Any], origin: Origin, may_parse: Set[str]) -> Part:
        (rows,) = contents
        columns = {name: frames.column(rows, place) for name, place in self.places.items()}
        return Part(columns, len(rows), origin)


def open_frame(table: Any, wanted: Wanted | None = None) -> Source:
    if not frames.is_frame(table):
        raise TypeError(f"expected a pandas or Polars DataFrame, not {type(table).__name__}")
    check_width(len(table.columns), SOURCE)
    own = [str(name) for name in table.columns]
    names = unique_names(own)
    if wanted and wanted.positions and all(re.fullmatch(r"(column_)?\d+", name) for name in own):
        names = by_position(len(own), wanted, SOURCE)
    needed = {key(name) for name in (wanted.names if wanted else names)}
    reader = _Columns({name: place for place, name in enumerate(names) if key(name) in needed})
    rows = getattr(table, "iloc", table)

    def spans(_: list[str]) -> Iterator[Span]:
        size = int(part_rows(len(reader.places) or 1) * (LONGER_TO_PREDICT if wanted else 1))
        for start in range(0, len(table) or 1, size):
            content = rows[start : start + size]
            yield Span(reader, content, SOURCE, start, len(content))

    unnamed = {name for name, label in zip(names, own, strict=True) if not label.strip()}
    categories = set(compress(names, map(frames.is_category, table.dtypes)))
    return Source(SOURCE, names, spans, len(table) > 0, unnamed, categories=categories)
