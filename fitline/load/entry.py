"""From the user's file to stored parts and a summary."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import polars as pl

from fitline.errors import FitlineError
from fitline.load.formats import as_named_in, open_source, table_files
from fitline.load.source import Piece
from fitline.load.tidy import without_empty_rows, without_totals
from fitline.names import counted
from fitline.params import Read
from fitline.table.columns import decide
from fitline.table.part import LINE
from fitline.table.passes import map_parts
from fitline.table.store import write_part
from fitline.table.summary import Part, Table
from fitline.table.tally import Tally, examine


@dataclass(frozen=True)
class _Loaded:
    part: Part
    tallies: dict[str, Tally]
    parsed: set[str]  # columns stored without their text
    notes: list[str]


def load(data: Path, read: Read, folder: Path | None) -> Table:
    """Parts are stored in `folder`. With none, the file is only examined."""
    files = table_files(data)
    first = open_source(files[0], read)
    notes: list[str] = []
    if any("=" in path.relative_to(data).parent.name for path in files):
        notes.append("Folder names such as key=value are not read as columns.")

    def pieces() -> Iterator[Piece]:
        for path in files:
            source = first if path == files[0] else open_source(path, read)
            yield from source.pieces(as_named_in(first, source))
            notes.extend(source.notes)

    def one_pass(as_text: set[str]) -> Iterator[_Loaded]:
        work = partial(_load_piece, read, folder and folder.absolute(), as_text)
        shared = [folder.absolute(), files[0].absolute()] if folder else []
        return map_parts(work, enumerate(pieces()), "reading", shared)

    parts, parsed = [], set()
    tallies = {name: Tally() for name in first.names}
    for loaded in one_pass(set()):
        parts.append(loaded.part)
        parsed |= loaded.parsed
        notes.extend(loaded.notes)
        tallies = {name: tally + loaded.tallies[name] for name, tally in tallies.items()}
    if not any(part.rows for part in parts):
        raise FitlineError(f"{data} has no rows of data.")
    columns = decide(tallies, read, first)
    # Rare: one part looked like plain numbers, and another shows that the column's text matters.
    as_text = {c.name for c in columns if c.keeps_text or not c.is_numeric}
    if as_text & parsed:
        parts = [loaded.part for loaded in one_pass(as_text)]
    return Table(
        [c for c in columns if not (c.empty and (c.unnamed or not first.has_header))],
        [part for part in parts if part.rows],
        read.missing,
        None if first.has_header else len(first.names),
        sorted(set(notes)),
    )


def _load_piece(
    read: Read, folder: Path | None, as_text: set[str], item: tuple[int, Piece]
) -> _Loaded:
    index, piece = item
    batch = piece.read()
    notes: list[str] = []
    if not piece.in_place:
        batch, notes = without_totals(without_empty_rows(batch), piece.whole_file)
    tallies, stored = {}, batch.frame.to_dict()
    for name in stored.keys() - {LINE}:
        tallies[name], values = examine(batch, name, read.missing)
        if name not in as_text:
            stored[name] = values
    if piece.in_place or not folder:
        part = piece.in_place or Part(batch.source, batch.frame.height, batch.first, batch.unit)
        return _Loaded(part, tallies, set(), notes)
    part = write_part(replace(batch, frame=pl.DataFrame(stored)), folder / f"{index:06}.arrow")
    parsed = {name for name in tallies if stored[name].dtype != batch.cells(name).dtype}
    return _Loaded(part, tallies, parsed, notes)


def describe(table: Table, data: str) -> list[str]:
    header = "" if table.positions is None else " It has no header, so they are x1, x2, …"
    size = f"{counted(table.rows, 'row')} and {counted(len(table.columns), 'column')}"
    more = [f"… and {len(table.notes) - 5:,} more such notes."] * (len(table.notes) > 5)
    return [f"Read {size} from {data}.{header}", *table.notes[:5], *more]
