"""A forecast as users get it: as text for a file, or as a frame."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from fitline.model.output import AHEAD, header
from fitline.model.recall import MatchedHistory
from fitline.model.to_come import RowsToCome, rows_to_come
from fitline.names import unique_names
from fitline.past.times import times_as_text
from fitline.table import frames
from fitline.table.cells.values import as_text


@dataclass(frozen=True)
class Future:
    rows: RowsToCome
    keys: list[str]  # the series' columns, and then the time's
    figures: dict[str, pl.Series]
    warnings: list[str]

    @property
    def names(self) -> list[str]:
        return header(self.keys, list(self.figures))

    def as_text(self) -> list[pl.Series]:
        *series, times = map(self.rows.part.cells, self.keys)
        return [*map(as_text, series), times_as_text(times), *self.figures.values()]

    def frame_like(self, table: Any) -> Any:
        """The series and the time keep the types that they have in a frame."""
        *series, times = map(self.rows.part.cells, self.keys)
        if not frames.is_frame(table):
            columns = [*series, times, *self.figures.values()]
            return pl.DataFrame(dict(zip(self.names, columns, strict=True)))
        *places, time_place = map(unique_names([*map(str, table.columns)]).index, self.keys)
        keys = [frames.rows_of(table, self.rows.last_rows, place) for place in places]
        keys.append(frames.times_like(table, time_place, times, times_as_text(times)))
        figures = [cells.to_numpy() for cells in self.figures.values()]
        return type(table)(dict(zip(self.names, keys + figures, strict=True)))


def forecast(matched: MatchedHistory, explain: bool) -> Future:
    rows = rows_to_come(matched)
    columns, remarks = matched.applied(rows.part, bounds=True, effects=explain)
    by_name = {cells.name: cells for cells in columns}
    notes = [note.text for note in matched.notes] + rows.notes
    return Future(
        rows=rows,
        keys=[key.column for key in matched.past.horizon.keys],
        figures={AHEAD: by_name[AHEAD]} | by_name,
        warnings=[f"Note: {note}" for note in notes] + remarks.warnings(),
    )
