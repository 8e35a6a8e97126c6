"""From the user's table to stored parts and a summary."""

import re
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Annotated

import numpy as np
import polars as pl
from msgspec import Meta, Struct, structs

from fitline.errors import FitlineError
from fitline.load.folder import open_table
from fitline.load.frame import open_frame
from fitline.load.source import Source, Span, gathered, read_spans
from fitline.load.totals import Totals, suspects
from fitline.names import counted, listed
from fitline.notes import Note
from fitline.params import must_be
from fitline.table.cells.values import floats
from fitline.table.columns import decide
from fitline.table.examine import examine
from fitline.table.params import ReadParams
from fitline.table.part import Part
from fitline.table.passes import map_parts
from fitline.table.store import Store, Table
from fitline.table.summary import NUMBERS, Column, Meaning, Spelling, StoredPart, Summary
from fitline.table.tally import Tally

MOST_NOTES = 8  # each file of a folder may have its own
_NO_NAME = re.compile(r"\s*|Unnamed: [0-9.]+")  # the latter is how pandas reads a blank


class LoadParams(Struct, frozen=True):
    data: Annotated[str, Meta(min_length=1), must_be("the path of a file or a folder", depth=0)]
    read: ReadParams = ReadParams()


@dataclass(frozen=True)
class _Plan:
    """What one pass has shown that the next must do otherwise. Few tables need a second."""

    as_text: set[str]
    spellings: dict[str, Spelling]  # to sum a part whose numbers, such as 1.234, fit both
    skipped: dict[int, list[int]] = field(default_factory=dict)  # rows, by part


@dataclass
class _Loaded:
    """What has been found in one part, or in all so far."""

    tallies: dict[str, Tally]
    parts: list[StoredPart] = field(default_factory=list)
    parsed: set[str] = field(default_factory=set)  # columns stored without their text
    skipped: list[str] = field(default_factory=list)  # where the totals were
    notes: list[Note] = field(default_factory=list)
    totals: Totals = field(default_factory=Totals)

    def add(self, later: _Loaded, suspects: np.ndarray) -> None:
        self.totals.add(suspects, later.parts[0].origin.sources)
        self.tallies = {name: tally + later.tallies[name] for name, tally in self.tallies.items()}
        self.parts += later.parts
        self.parsed |= later.parsed
        self.skipped += later.skipped
        self.notes += later.notes


def load(data: object, read: ReadParams, store: Store) -> Table:
    """`data` is the path of a file or a folder, or a frame."""
    source = open_table(Path(data), read) if isinstance(data, str | PathLike) else open_frame(data)
    one_pass = partial(_one_pass, source, read, store)
    usual: Spelling = "comma" if source.separator == ";" else "point"
    plan = _Plan(source.categories, dict.fromkeys(source.names, usual))
    done = one_pass(plan)
    if not any(part.rows for part in done.parts):
        raise FitlineError(f"{source.path} has no rows of data.")
    columns = _columns(done.tallies, read, source)
    if read.totals == "skip":
        doubted = (c for c in columns if done.tallies[c.name].ambiguous and not c.problem)
        spellings = {c.name: c.meaning.spelling for c in doubted if c.meaning.spelling in NUMBERS}
        if set(spellings.values()) - {usual}:
            plan = replace(plan, spellings=plan.spellings | spellings)
            done = one_pass(plan)
        if totals := done.totals.found():
            plan = replace(plan, skipped=totals)
            done = one_pass(plan)
            columns = _columns(done.tallies, read, source)

    # One part may look like plain numbers, while another shows that the column's text matters.
    as_text = {column.name for column in columns if column.keeps_text or not column.is_numeric}
    if as_text & done.parsed:
        done = one_pass(replace(plan, as_text=as_text))
    summary = Summary(
        source.path,
        [c for c in columns if c.problem or not c.empty or (source.headings and not c.unnamed)],
        [part for part in done.parts if part.rows],
        None if source.headings else len(source.names),
        sorted(source.encodings),
        _notes(done, source),
    )
    return Table(summary, store)


def _notes(done: _Loaded, source: Source) -> list[Note]:
    notes = list(dict.fromkeys(source.notes + done.notes))
    if source.repeated:
        first = source.repeated[0]
        text = f"Several columns share a name: {listed(source.repeated)}."
        notes.append(Note(f"{text} The later ones are numbered, as in {first}_2."))
    if done.skipped:
        what = f"{counted(len(done.skipped), 'row')} of totals: {listed(done.skipped, 4, '; ')}"
        notes.insert(0, Note.skipped(what, "set `read.totals: keep`"))
    if rest := notes[MOST_NOTES:]:
        notes[MOST_NOTES:] = [Note(f"The table has {counted(len(rest), 'more such note')}.")]
    return notes


def _one_pass(source: Source, read: ReadParams, store: Store, plan: _Plan) -> _Loaded:
    done = _Loaded({name: Tally() for name in source.names})
    work = partial(_load_part, source.names, read, store, plan)
    parts = enumerate(gathered(source.spans(source.names)))
    for loaded, found in map_parts(work, parts, "reading", store.shared([source.path])):
        done.add(loaded, found)
    return done


def _load_part(
    names: list[str], read: ReadParams, store: Store, plan: _Plan, item: tuple[int, list[Span]]
) -> tuple[_Loaded, np.ndarray]:
    index, spans = item
    # The first part is read as text, which shows codes such as 250.1 beside 250.10.
    whole = read_spans(spans, may_parse=set(names) - plan.as_text if index else set())
    part = _without_empty_rows(whole)
    totals = plan.skipped.get(index, [])
    skipped, part = [part.where(row) for row in totals], part.without(totals)
    tallies, kept, arrays, numbers = {}, {}, {}, {}
    for name in part.names:
        tallies[name], values = examine(part, name, read.missing)
        kept[name] = part.cells(name) if name in plan.as_text else values
        if (array := _finite_array(kept[name], tallies[name], part.was_text(name))) is not None:
            arrays[name] = array
        if meaning := _as_numbers(tallies[name], plan.spellings[name]):
            numbers[name] = floats(values, meaning)
    typed = replace(part.with_columns(kept), arrays=arrays)
    in_place = spans[0].in_place if len(spans) == 1 and part.rows == whole.rows else None
    if in_place:
        stored, parsed = structs.replace(in_place, partition=dict(spans[0].partition)), set()
    else:
        stored = store.write(typed, f"{index:06}")
        parsed = {name for name in kept if part.was_text(name) and kept[name].dtype != pl.String}
    return _Loaded(tallies, [stored], parsed, skipped, whole.notes), suspects(typed, numbers)


def _finite_array(cells: pl.Series, tally: Tally, was_text: bool) -> np.ndarray | None:
    """The cells for a part's `arrays`, if they are all finite numbers."""
    if not cells.dtype.is_numeric() or cells.has_nulls():
        return None
    values = cells.to_numpy()
    # The tally of cells that came typed has counted the finite ones already.
    is_finite = np.isfinite(values).all() if was_text else tally.accepted["point"] == len(values)
    return values if is_finite else None


def _without_empty_rows(part: Part) -> Part:
    empty = np.ones(part.rows, bool)
    for cells in map(part.cells, part.names):
        if cells.dtype == pl.String:
            cells = cells.set(cells.str.strip_chars() == "", None)
        if not cells.has_nulls():
            return part
        empty &= cells.is_null().to_numpy()
        if not empty.any():
            return part
    return part.filter(~empty)


def _as_numbers(tally: Tally, in_doubt: Spelling) -> Meaning | None:
    """The meaning that this part alone suggests, if it mostly holds numbers."""
    unit, tally = tally.measured or ("", tally)
    spelling = max([in_doubt, *NUMBERS], key=lambda spelling: tally.accepted[spelling])
    return Meaning(spelling, unit=unit) if 2 * tally.accepted[spelling] > tally.filled else None


def _columns(tallies: dict[str, Tally], read: ReadParams, source: Source) -> list[Column]:
    columns, headings = [], dict(zip(source.names, source.headings, strict=False))
    for column in decide(tallies, read, source.separator, categories=source.categories):
        unnamed = bool(_NO_NAME.fullmatch(headings.get(column.name, column.name)))
        problem = source.problems.get(column.name, column.problem)
        columns.append(structs.replace(column, problem=problem, unnamed=unnamed))
    return columns


def describe(table: Table) -> list[str]:
    summary = table.summary
    size = f"{counted(summary.rows, 'row')} and {counted(len(summary.columns), 'column')}"
    encodings = f", in {listed(summary.encodings)}" if summary.encodings else ""
    no_header = " It has no header, so they are x1, x2, …" if summary.positions else ""
    notes = (f"Note: {note.text}" for note in summary.notes)
    return [f"Read {size} from {summary.source}{encodings}.{no_header}", *notes]
