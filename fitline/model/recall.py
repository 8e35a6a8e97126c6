"""A forecast's model holds no history, so it takes that from the table that it is given."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from fitline.errors import FitlineError
from fitline.load import load
from fitline.model.file import ModelFile
from fitline.model.matching import match_columns, matched, spelt_columns
from fitline.model.output import Applied
from fitline.notes import Note
from fitline.past.history import Scan, read_history
from fitline.past.past import Past
from fitline.table.params import ReadParams
from fitline.table.part import Part
from fitline.table.passes import map_parts
from fitline.table.store import Memory, Table


@dataclass(frozen=True)
class MatchedHistory:
    """A model, matched to a table of history."""

    applied: Applied
    past: Past
    scan: Scan
    notes: list[Note]  # on how the table was read

    @property
    def model(self) -> ModelFile:
        return self.applied.predictor.model

    @property
    def planned(self) -> list[str]:
        assert self.model.forecast
        return self.model.forecast.planned


def recall(model: ModelFile, data: object, read: ReadParams) -> MatchedHistory:
    """`data` is a path or a frame. It is loaded as for training, so totals are skipped."""
    if not model.forecast:
        raise FitlineError(
            "This model makes no forecast. Train it with a `horizon`, or use `predict`."
        )
    return recall_table(model, load(data, read, Memory()), read)


def recall_table(model: ModelFile, table: Table, read: ReadParams) -> MatchedHistory:
    summary = table.summary
    present = [column.name for column in summary.columns]
    needed = list(match_columns(model.columns, present, summary.source).values())
    sample = table.store.read(summary.parts[0], needed)
    columns = spelt_columns(model, present, sample, read, separator=None)
    own = matched(model, columns, read.missing)
    assert own.forecast
    scan, horizon = partial(_scan, table, needed), own.forecast.horizon
    past = Past(read_history(scan, horizon, own.encoding.target), horizon)
    return MatchedHistory(Applied(model, columns, read, past), past, scan, summary.notes)


def _scan[Result](
    table: Table, columns: list[str], function: Callable[[Part], Result]
) -> Iterator[Result]:
    parts, store = table.summary.parts, table.store
    return map_parts(lambda part: function(store.read(part, columns)), parts, "reading the series")
