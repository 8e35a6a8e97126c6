"""New rows for a model, read as `load` reads a table."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import TypeVar

from fitline.load.source import Source, Span, Wanted, gathered, read_spans
from fitline.model.file import ModelFile
from fitline.model.matching import match_columns
from fitline.model.output import Applied
from fitline.table.params import ReadParams
from fitline.table.part import Part
from fitline.table.passes import map_parts

Result = TypeVar("Result")


def wanted_by(model: ModelFile) -> Wanted:
    design = model.encoding
    return Wanted(design.columns, model.target, design.positions, design.encodings)


def applied(
    model: ModelFile, source: Source, read: ReadParams, work: Callable[[Applied, Part], Result]
) -> Iterator[Result]:
    """The work on each part, in order. The first part shows how the table is spelt."""
    parts = gathered(source.spans(source.names))
    first = next(parts, None)
    if first is None:
        match_columns(model.encoding.columns, source.names, source.path)
        return iter(())
    sample = read_spans(first)
    matched = Applied(model, source.names, sample, read, source.separator)

    def one(spans: list[Span]) -> Result:
        return work(matched, sample if spans is first else read_spans(spans))

    return map_parts(one, chain([first], parts), "predicting")
