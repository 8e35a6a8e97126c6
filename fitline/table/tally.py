"""Evidence about a column's type, gathered part by part and merged."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from fitline.table.cells.dates import MAYBE_DATE
from fitline.table.cells.marks import FLAGS, spellings, without_marks
from fitline.table.cells.numbers import PATTERNS, UNIT, parse_bare
from fitline.table.cells.values import parse
from fitline.table.part import Batch, Cell
from fitline.table.summary import DATE_READINGS, NUMBER_READINGS, Reading

_EITHER_MARK = re.compile(r"[-+]?([1-9][0-9]{0,2}[.,][0-9]{3}|[0-9]+(e-?[0-9]+)?)")
_MAYBE_YEAR_FIRST = r"^[0-9]{2}[-/](0[1-9]|1[0-2])[-/]([0-2][0-9]|3[01])$"
_CODE = r"^0[0-9]+$|^[0-9]{16,}$"  # digits that a float would not give back


@dataclass
class Tally:
    rows: int = 0
    filled: int = 0
    first: Cell | None = None
    accepted: Counter[Reading] = field(default_factory=Counter)
    rejected: dict[Reading, Cell] = field(default_factory=dict)  # the first, if any was accepted
    two_ways: Cell | None = None  # the first that has two values, such as 1,234
    units: dict[str, Cell] = field(default_factory=dict)  # the first with each of $, €, % or none
    year_first: Cell | None = None  # of dates such as 24-03-01, if the last number varies most
    is_code: bool = False
    run: tuple[float, float] | None = None  # first and last value, if they count up by one

    def first_rejected(self, reading: Reading) -> Cell | None:
        return self.rejected.get(reading) if self.accepted[reading] else self.first

    def __add__(self, later: "Tally") -> "Tally":
        if not self.rows or not later.rows:
            return self if self.rows else later
        accepted = self.accepted + later.accepted
        firsts = {r: self.first_rejected(r) or later.first_rejected(r) for r in accepted}
        run = None
        if self.run and later.run and later.run[0] in (self.run[1] + 1, 0, 1):  # or a new file
            run = self.run[0], later.run[1]
        return Tally(
            self.rows + later.rows,
            self.filled + later.filled,
            self.first or later.first,
            accepted,
            {reading: cell for reading, cell in firsts.items() if cell},
            self.two_ways or later.two_ways,
            later.units | self.units,
            self.year_first or later.year_first,
            self.is_code or later.is_code,
            run,
        )


def examine(batch: Batch, name: str, missing: Sequence[str]) -> tuple[Tally, pl.Series]:
    """A column's tally, and its cells: typed if this part leaves no doubt, or else as they came."""
    cells = batch.cells(name)
    column = _Cells(batch, cells)
    if cells.dtype != pl.String:
        return column.typed(), cells
    if found := column.plain():
        return found
    column = _Cells(batch, without_marks(cells, missing) if cells.count() else cells)
    # Parsed from the cells as they came: `read.missing` is applied when values are used.
    tally, values = column.plain() or (column.spelt_out(), None)
    whole = [r for r in NUMBER_READINGS + DATE_READINGS if tally.accepted[r] == tally.filled]
    if not tally.filled or not whole or tally.two_ways or tally.is_code or tally.accepted["time"]:
        return tally, cells
    return tally, values if values is not None and not missing else parse(cells, whole[0])


@dataclass(frozen=True)
class _Cells:
    """One column of one batch, in which null means missing."""

    batch: Batch
    cells: pl.Series

    def cell(self, row: int) -> Cell:
        return Cell(self.batch.where(row), str(self.cells[row]))

    def first(self, where: pl.Series) -> Cell | None:
        row = where.arg_max()
        return self.cell(row) if row is not None and where[row] else None

    def start(self) -> Tally:
        first = self.cell(0) if len(self.cells) and self.cells[0] is not None else None
        return Tally(
            len(self.cells), self.cells.count(), first or self.first(self.cells.is_not_null())
        )

    def count(self, tally: Tally, reading: Reading, accepted: pl.Series) -> None:
        tally.accepted[reading] = int(accepted.sum())
        if 0 < tally.accepted[reading] < tally.filled:
            cell = self.first(self.cells.is_not_null() & ~accepted.fill_null(False))
            tally.rejected |= {reading: cell} if cell else {}

    def typed(self) -> Tally:
        if self.cells.dtype == pl.Datetime:
            tally = self.start()
            tally.accepted.update(dict.fromkeys(DATE_READINGS, tally.filled))
            return tally
        finite = self.cells.is_finite()
        column = self if finite.all() else _Cells(self.batch, self.cells.fill_nan(None))
        tally = column.start()
        for reading in NUMBER_READINGS:
            column.count(tally, reading, finite)
        tally.run = _run(self.cells)
        return tally

    def plain(self) -> tuple[Tally, pl.Series] | None:
        """The quick way, for a column of bare numbers such as 12, 1.5 or 1,5."""
        sample = (
            (self.cells.drop_nulls() if self.cells.has_nulls() else self.cells).head(16).to_list()
        )
        reading: Reading = "comma" if "," in "".join(sample) else "point"
        values = parse_bare(self.cells, reading)
        if not 0 < values.count() == self.cells.count() or not values.is_finite().all():
            return None
        tally = self.start()
        tally.accepted[reading] = tally.filled
        if all(map(_EITHER_MARK.fullmatch, sample)):  # so the other reading isn't ruled out
            whole = self.cells.cast(pl.Int64, strict=False)
            if whole.count() < tally.filled:
                return None
            tally.accepted = Counter(dict.fromkeys(NUMBER_READINGS, tally.filled))
            tally.is_code = self.cells.str.contains("^0[0-9]").any()
            values = whole
        bare = tally.first if values[0] else self.first(values != 0)
        tally.units, tally.run = {"": bare} if bare else {}, _run(values)
        return tally, self.cells if tally.is_code else values

    def spelt_out(self) -> Tally:
        tally = self.start()
        if not self.cells.str.contains("[0-9]").any():
            self.count(tally, "flag", self.cells.is_in(list(spellings(FLAGS))))
            return tally
        self._count_numbers(tally)
        if (
            tally.filled not in tally.accepted.values()
            and self.cells.str.contains(MAYBE_DATE).any()
        ):
            self._count_dates(tally)
        return tally

    def _count_numbers(self, tally: Tally) -> None:
        point, comma = (self.cells.str.contains(PATTERNS[reading]) for reading in NUMBER_READINGS)
        self.count(tally, "point", point)
        self.count(tally, "comma", comma)
        if not tally.accepted.total():
            return
        if tally.accepted["point"] == tally.accepted["comma"]:
            tally.two_ways = self.first(point & comma & self.cells.str.contains("[.,]"))
        tally.is_code = self.cells.str.contains(_CODE).any()
        marked = self.cells.str.contains(UNIT) & (point | comma)
        bare = self.first(~marked & (point | comma) & self.cells.str.contains("[1-9]"))
        tally.units = {"": bare} if bare else {}
        while cell := self.first(marked):
            unit = re.findall(UNIT, cell.text)[0]
            tally.units[unit] = cell
            marked &= ~self.cells.str.contains(unit, literal=True)

    def _count_dates(self, tally: Tally) -> None:
        clear = parse(self.cells, "date")
        day_first = month_first = clear
        if clear.count() < tally.filled:
            day_first, month_first = (
                parse(self.cells, "day-first"),
                parse(self.cells, "month-first"),
            )
            self.count(tally, "time", parse(self.cells, "time").is_not_null())
        for reading, dates in zip(DATE_READINGS, (clear, day_first, month_first), strict=True):
            self.count(tally, reading, dates.is_not_null())
        if day_first.count() == month_first.count():
            tally.two_ways = self.first(day_first != month_first)
        if self.cells.str.contains(_MAYBE_YEAR_FIRST).all():
            first, last = (self.cells.str.slice(at, 2).n_unique() for at in (0, 6))
            tally.year_first = tally.first if 2 * first < last else None


def _run(values: pl.Series) -> tuple[float, float] | None:
    if values.has_nulls() or values.is_empty() or values[-1] - values[0] != len(values) - 1:
        return None
    return (values[0], values[-1]) if np.all(np.diff(values.to_numpy()) == 1) else None
