"""Evidence about a column's type, gathered part by part and merged."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from fitline.table.cells.dates import MAYBE_DATE, WITH_OFFSET, short_years
from fitline.table.cells.durations import MAYBE_DURATION
from fitline.table.cells.marks import FLAGS, cases, without_marks
from fitline.table.cells.numbers import (
    PATTERNS,
    SYMBOL,
    parse_bare,
    same_unit,
    unit_of,
    without_unit,
)
from fitline.table.cells.values import floats, parse
from fitline.table.part import Cell, Part
from fitline.table.summary import DATES, DURATIONS, NUMBERS, Meaning, Spelling

_EITHER_MARK = re.compile(r"[-+]?([1-9][0-9]{0,2}[.,][0-9]{3}|[0-9]+(e-?[0-9]+)?)")
_MAYBE_YEAR_FIRST = r"^[0-9]{2}[-/](0[1-9]|1[0-2])[-/]([0-2][0-9]|3[01])$"
_MAYBE_SHORT_YEAR = r"^(?:[^0-9]|[0-9]{1,2}[^0-9])"
_CODE = r"^0[0-9]+$|^[0-9]{16,}$"  # digits that a float would not give back


@dataclass
class Tally:
    rows: int = 0
    filled: int = 0
    first: Cell | None = None
    accepted: Counter[Spelling] = field(default_factory=Counter)
    rejected: dict[Spelling, Cell] = field(default_factory=dict)  # the first, if any was accepted
    two_ways: Cell | None = None  # the first that has two values, such as 1,234
    units: dict[str, Cell] = field(default_factory=dict)  # the first with each of $, €, % or none
    year_first: Cell | None = None  # of dates such as 24-03-01, if the last number varies most
    has_padding: bool = False  # or other digits that a float would not give back
    has_fractions: bool = False
    short_years: set[int] = field(default_factory=set)
    zone: str = ""  # the first that a cell names
    longest: float = 0  # of the cells that could be durations, in days
    measured: "Measured | None" = None
    run: tuple[float, float] | None = None  # first and last value, if they count up by one

    def first_rejected(self, spelling: Spelling) -> Cell | None:
        return self.rejected.get(spelling) if self.accepted[spelling] else self.first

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
            {spelling: cell for spelling, cell in firsts.items() if cell},
            self.two_ways or later.two_ways,
            later.units | self.units,
            self.year_first or later.year_first,
            self.has_padding or later.has_padding,
            self.has_fractions or later.has_fractions,
            self.short_years | later.short_years,
            self.zone or later.zone,
            max(self.longest, later.longest),
            _both_measured(self, later),
            run,
        )


class Measured(NamedTuple):
    """For cells that all end in one unit, such as kg: the tally of what comes before it."""

    unit: str
    tally: Tally


def _both_measured(one: Tally, later: Tally) -> Measured | None:
    if not one.filled or not later.filled:
        return one.measured or later.measured
    if one.measured and later.measured and same_unit(one.measured.unit, later.measured.unit):
        return Measured(one.measured.unit, one.measured.tally + later.measured.tally)
    return None


def examine(part: Part, name: str, missing: Sequence[str]) -> tuple[Tally, pl.Series]:
    """A column's tally, and its cells: typed if this part leaves no doubt, or else as they came."""
    cells = part.cells(name)
    column = _Cells(part, cells)
    if cells.dtype != pl.String:
        return column.typed(), cells
    if found := column.plain():
        return found
    column = _Cells(part, without_marks(cells, missing) if cells.count() else cells)
    # Parsed from the cells as they came: `read.missing` is applied when values are used.
    tally, values = column.plain() or (column.spelt_out(), None)
    fitting = [s for s in NUMBERS + DATES if tally.accepted[s] == tally.filled]
    if not fitting:
        tally.measured = column.measured()
    in_doubt = tally.two_ways or tally.has_padding or tally.short_years or tally.accepted["time"]
    if not tally.filled or not fitting or in_doubt or (tally.zone and not column.all_have_zones()):
        return tally, cells
    return tally, values if values is not None and not missing else parse(
        cells, Meaning(fitting[0])
    )


@dataclass(frozen=True)
class _Cells:
    """One column of one part, in which null means missing."""

    part: Part
    cells: pl.Series

    def cell(self, row: int) -> Cell:
        return Cell(self.part.where(row), str(self.cells[row]))

    def first(self, where: pl.Series) -> Cell | None:
        row = where.arg_max()
        return self.cell(row) if row is not None and where[row] else None

    def start(self) -> Tally:
        first = self.cell(0) if len(self.cells) and self.cells[0] is not None else None
        return Tally(
            len(self.cells), self.cells.count(), first or self.first(self.cells.is_not_null())
        )

    def count(self, tally: Tally, spelling: Spelling, accepted: pl.Series) -> None:
        tally.accepted[spelling] = int(accepted.sum())
        if 0 < tally.accepted[spelling] < tally.filled:
            cell = self.first(self.cells.is_not_null() & ~accepted.fill_null(False))
            tally.rejected |= {spelling: cell} if cell else {}

    def typed(self) -> Tally:
        kind = self.cells.dtype
        if kind.is_temporal():
            tally = self.start()
            tally.accepted.update(
                dict.fromkeys(DATES if kind == pl.Datetime else DURATIONS, tally.filled)
            )
            tally.zone = getattr(kind, "time_zone", None) or ""
            return tally
        finite = self.cells.is_finite()
        column = self if finite.all() else _Cells(self.part, self.cells.fill_nan(None))
        tally = column.start()
        for spelling in NUMBERS:
            column.count(tally, spelling, finite)
        tally.run, tally.has_fractions = _run(self.cells), _has_fractions(self.cells)
        return tally

    def measured(self) -> Measured | None:
        head = self.cells.drop_nulls().head(16)
        unit = next(filter(None, map(unit_of, head)), "")
        if not unit:
            return None
        numbers = without_marks(without_unit(self.cells, unit), ())
        if ((numbers == self.cells) & (self.cells != "0")).any():  # 0 needs no unit
            return None
        tally = _Cells(self.part, numbers).spelt_out()
        return Measured(unit, tally) if tally.filled in map(tally.accepted.get, NUMBERS) else None

    def all_have_zones(self) -> bool:
        return self.cells.str.contains(WITH_OFFSET).all()

    def plain(self) -> tuple[Tally, pl.Series] | None:
        """The quick way, for a column of bare numbers such as 12, 1.5 or 1,5."""
        sample = (
            (self.cells.drop_nulls() if self.cells.has_nulls() else self.cells).head(16).to_list()
        )
        spelling: Spelling = "comma" if "," in "".join(sample) else "point"
        values = parse_bare(self.cells, spelling)
        if not 0 < values.count() == self.cells.count() or not values.is_finite().all():
            return None
        tally = self.start()
        tally.accepted[spelling] = tally.filled
        if all(map(_EITHER_MARK.fullmatch, sample)):  # so the other spelling isn't ruled out
            whole = self.cells.cast(pl.Int64, strict=False)
            if whole.count() < tally.filled:
                return None
            tally.accepted = Counter(dict.fromkeys(NUMBERS, tally.filled))
            tally.has_padding = self.cells.str.contains("^0[0-9]").any()
            values = whole
        bare = tally.first if values[0] else self.first(values != 0)
        tally.units, tally.run = {"": bare} if bare else {}, _run(values)
        tally.has_fractions = _has_fractions(values)
        return tally, self.cells if tally.has_padding else values

    def spelt_out(self) -> Tally:
        tally = self.start()
        if not self.cells.str.contains("[0-9]").any():
            self.count(tally, "flag", self.cells.is_in(list(cases(FLAGS))))
            return tally
        self._count_numbers(tally)
        if tally.filled not in tally.accepted.values():
            if self.cells.str.contains(MAYBE_DATE).any():
                self._count_dates(tally)
            if self.cells.str.contains(MAYBE_DURATION).any():
                self._count_durations(tally)
        return tally

    def _count_numbers(self, tally: Tally) -> None:
        point, comma = (self.cells.str.contains(PATTERNS[spelling]) for spelling in NUMBERS)
        self.count(tally, "point", point)
        self.count(tally, "comma", comma)
        if not tally.accepted.total():
            return
        if tally.accepted["point"] == tally.accepted["comma"]:
            tally.two_ways = self.first(point & comma & self.cells.str.contains("[.,]"))
        tally.has_padding = self.cells.str.contains(_CODE).any()
        tally.has_fractions = self.cells.str.contains("[.,]0*[1-9]").any()
        marked = self.cells.str.contains(SYMBOL) & (point | comma)
        bare = self.first(~marked & (point | comma) & self.cells.str.contains("[1-9]"))
        tally.units = {"": bare} if bare else {}
        while cell := self.first(marked):
            unit = re.findall(SYMBOL, cell.text)[0]
            tally.units[unit] = cell
            marked &= ~self.cells.str.contains(unit, literal=True)

    def _count_dates(self, tally: Tally) -> None:
        clear = parse(self.cells, Meaning("date"))
        day_first = month_first = clear
        if clear.count() < tally.filled:
            day_first, month_first = (
                parse(self.cells, Meaning("day-first")),
                parse(self.cells, Meaning("month-first")),
            )
            self.count(tally, "time", parse(self.cells, Meaning("time")).is_not_null())
        for spelling, dates in zip(DATES, (clear, day_first, month_first), strict=True):
            self.count(tally, spelling, dates.is_not_null())
        if day_first.count() == month_first.count():
            tally.two_ways = self.first(day_first != month_first)
        if self.cells.str.contains(_MAYBE_SHORT_YEAR).any():
            tally.short_years = short_years(self.cells)
        if zoned := self.first(self.cells.str.contains(WITH_OFFSET)):
            tally.zone = re.findall(WITH_OFFSET, zoned.text)[0].upper().lstrip("ZUTCGM") or "UTC"
        if self.cells.str.contains(_MAYBE_YEAR_FIRST).all():
            first, last = (self.cells.str.slice(at, 2).n_unique() for at in (0, 6))
            tally.year_first = tally.first if 2 * first < last else None

    def _count_durations(self, tally: Tally) -> None:
        for spelling in DURATIONS:
            days = pl.Series(floats(self.cells, Meaning(spelling)), nan_to_null=True)
            self.count(tally, spelling, days.is_not_null())
            tally.longest = max(tally.longest, np.nanmax(days.to_numpy(), initial=0))


def _has_fractions(values: pl.Series) -> bool:
    if values.dtype == pl.Int64:
        return False
    # The first few nearly always tell.
    return any((some.floor() < some).any() for some in (values.head(16), values))


def _run(values: pl.Series) -> tuple[float, float] | None:
    if values.has_nulls() or values.is_empty() or values[-1] - values[0] != len(values) - 1:
        return None
    return (values[0], values[-1]) if np.all(np.diff(values.to_numpy()) == 1) else None
