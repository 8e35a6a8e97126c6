"""Tallying one column of one part: trying each spelling on its cells, the quickest first."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from fitline.table.cells.dates import MAYBE_DATE, WITH_OFFSET, short_years
from fitline.table.cells.durations import MAYBE_DURATION
from fitline.table.cells.marks import FLAGS, MAYBE_ZERO, cases, without_marks
from fitline.table.cells.numbers import PATTERNS, SYMBOL, parse_bare, unit_of, without_unit
from fitline.table.cells.values import floats, parse
from fitline.table.part import Cell, Part
from fitline.table.summary import DATES, DURATIONS, NUMBERS, Meaning, Spelling
from fitline.table.tally import MOST_LABELS, Measured, Tally

HEAD = 16  # cells, which nearly always show what is worth trying on the rest
CODE_DECIMALS = 4  # the most that a code such as 8471.3000 has
_EITHER_MARK = re.compile(r"[-+]?([1-9][0-9]{0,2}[.,][0-9]{3}|[0-9]+(e-?[0-9]+)?)")
_MAYBE_YEAR_FIRST = r"^[0-9]{2}[-/](0[1-9]|1[0-2])[-/]([0-2][0-9]|3[01])$"
_MAYBE_SHORT_YEAR = r"^(?:[^0-9]|[0-9]{1,2}[^0-9])"
_LIKE_A_LABEL = r"^([0-9][a-z]|[0-9]+([A-Zp]|th))$"  # such as 4G, 720p or 5th, but not 250g
_MONTH_AND_NUMBER = r"^[A-Za-z]+\.?[-/ ][0-9]{2}$"
# Excel pads its dash for each decimal. With none, only thousands tell it from any padded dash.
_ACCOUNTING_ZERO, _PADDED_DASH = "^ ?[-–] {2,5}$", "^ ?[-–] +$"
_PADDED_THOUSANDS = "^ ?[0-9,]+,[0-9]{3} $"
_CODE = r"^0[0-9]+$|^[0-9]{16,}$"  # digits that a float would not give back


def examine(part: Part, name: str, missing: Sequence[str]) -> tuple[Tally, pl.Series]:
    """A column's tally, and its cells: typed if this part leaves no doubt, or else as they came."""
    cells = part.cells(name)
    if not part.was_text(name):
        known, is_finite = cells, cells.dtype != pl.Float64 or np.isfinite(cells.to_numpy()).all()
        if not is_finite:
            known = pl.Series(floats(cells, Meaning("point", tuple(missing))), nan_to_null=True)
        return _Tallier(part, known).as_typed(bool(is_finite)), cells
    tallier = _Tallier(part, cells)
    if cells.dtype != pl.String:
        tallier.count_bare_numbers(["point"], cells)
        return tallier.tally, cells
    if (bare := tallier.as_bare_numbers()) is not None:
        return tallier.tally, bare
    tallier = _Tallier(part, without_marks(cells, missing) if cells.count() else cells)
    bare = tallier.as_bare_numbers()
    tally = tallier.as_text() if bare is None else tallier.tally
    spellings = [s for s in NUMBERS + DATES if tally.accepted[s] == tally.filled]
    if not spellings or not tally.units:  # nothing but zeros shows no unit
        tally.measured = tallier.as_measured()
    if tally.accepted["point"] + tally.accepted["comma"] and tally.filled < cells.count():
        has = cells.str.contains
        dash = _PADDED_DASH if has(_PADDED_THOUSANDS).any() else _ACCOUNTING_ZERO
        tally.has_accounting_zero |= "-" not in missing and has(dash).any()
    if (tally.accepted.total() or tally.measured) and tally.filled < cells.count():
        tally.has_none = cells.is_in(list(cases(MAYBE_ZERO) - cases(missing))).any()
    in_doubt = tally.ambiguous or tally.text_matters or tally.short_years or tally.accepted["time"]
    lacks_zones = tally.zones and not tallier.cells.str.contains(WITH_OFFSET).all()
    if not tally.filled or not spellings or in_doubt or lacks_zones:
        return tally, cells
    if not missing:
        return tally, parse(cells, Meaning(spellings[0])) if bare is None else bare
    # `read.missing` is applied when values are used, so a mark such as `$999` must stay text.
    values = parse(cells, Meaning(spellings[0]))
    marks = floats(values.filter(tallier.cells.is_null()), Meaning(spellings[0], tuple(missing)))
    return tally, values if np.isnan(marks).all() else cells


class _Tallier:
    """Fills in the tally of some cells, among which null means missing."""

    def __init__(self, part: Part, cells: pl.Series) -> None:
        self.part, self.cells = part, cells
        has_first = len(cells) and self.cells[0] is not None
        first = self._cell(0) if has_first else self._first(self.cells.is_not_null())
        self.tally = Tally(len(cells), self.cells.count(), first)

    def as_typed(self, is_finite: bool) -> Tally:
        """Tallies cells that came as numbers, times or durations."""
        tally, kind = self.tally, self.cells.dtype
        if kind.is_temporal():
            for spelling in DATES if kind == pl.Datetime else DURATIONS:
                tally.accepted[spelling] = tally.filled
            tally.zones = {zone: None} if (zone := getattr(kind, "time_zone", None)) else {}
            return tally
        if is_finite:
            tally.accepted.update(dict.fromkeys(NUMBERS, tally.filled))
        else:
            for spelling in NUMBERS:
                self._count(spelling, pl.Series(np.isfinite(self.cells.to_numpy())))
        tally.counter, tally.has_fractions = _counter(self.cells), _has_fractions(self.cells)
        return tally

    def as_bare_numbers(self) -> pl.Series | None:
        """The cells to store, if they are all like 12, 1.5 or 1,5. Otherwise nothing is tallied."""
        tally, head = self.tally, self._head()
        spellings: Sequence[Spelling] = ["comma" if "," in "".join(head) else "point"]
        values = parse_bare(self.cells, spellings[0])
        if not 0 < np.count_nonzero(np.isfinite(values.to_numpy())) == tally.filled:
            return None
        if not (values < 0).any():  # as no code is
            self._count_decimals()
        if all(map(_EITHER_MARK.fullmatch, head)):  # so the other spelling isn't ruled out
            spellings, values = NUMBERS, self.cells.cast(pl.Int64, strict=False)
            if values.count() < tally.filled:
                return None
            tally.has_padding = self.cells.str.contains("^0[0-9]").any()
        self.count_bare_numbers(spellings, values)
        return self.cells if tally.text_matters else values

    def count_bare_numbers(self, spellings: Sequence[Spelling], values: pl.Series) -> None:
        tally = self.tally
        tally.accepted.update(dict.fromkeys(spellings, tally.filled))
        if without_symbol := tally.first if values[0] else self._first(values != 0):
            tally.units[""] = without_symbol  # a 0 needs none
        tally.counter, tally.has_fractions = _counter(values), _has_fractions(values)

    def as_text(self) -> Tally:
        """Tries every spelling that the cells could have."""
        if not self.cells.str.contains("[0-9]").any():
            self._count("flag", self.cells.is_in(list(cases(FLAGS))))
            return self.tally
        self._count_numbers()
        if self.tally.filled not in self.tally.accepted.values():
            if self.cells.str.contains(MAYBE_DATE).any():
                self._count_dates()
            if self.cells.str.contains(MAYBE_DURATION).any():
                self._count_durations()
        return self.tally

    def as_measured(self) -> Measured | None:
        """Tallies numbers that all end in one unit, such as kg."""
        unit = next(filter(None, map(unit_of, self._head())), "")
        if not unit:
            return None
        numbers = without_marks(without_unit(self.cells, unit), ())
        if ((numbers == self.cells) & (self.cells != "0")).any():  # 0 needs no unit
            return None
        if self.cells.str.contains(_LIKE_A_LABEL).all():
            self.tally.labels = set(self.cells.drop_nulls().unique().head(MOST_LABELS + 1))
        tally = _Tallier(self.part, numbers).as_text()
        return Measured(unit, tally) if tally.filled in map(tally.accepted.get, NUMBERS) else None

    def _count_decimals(self) -> None:
        text = self.cells.str
        decimals = (text.len_bytes() - text.find(".", literal=True) - 1).fill_null(0)
        counts = decimals.filter(self.cells.is_not_null()).to_numpy()
        padded = decimals.filter(text.ends_with("0") & (decimals <= CODE_DECIMALS)).to_numpy()
        self.tally.fewest_decimals, self.tally.padded_decimals = counts.min(), padded.max(initial=0)

    def _count_numbers(self) -> None:
        tally, has = self.tally, self.cells.str.contains
        point, comma = has(PATTERNS["point"]), has(PATTERNS["comma"])
        self._count("point", point)
        self._count("comma", comma)
        if not tally.accepted.total():
            return
        if tally.accepted["point"] == tally.accepted["comma"]:
            tally.ambiguous = self._first(point & comma & has("[.,]"))
        tally.has_padding, tally.has_fractions = has(_CODE).any(), has("[.,]0*[1-9]").any()
        with_symbol = has(SYMBOL) & (point | comma)
        tally.has_accounting_zero = (with_symbol & ~has("[0-9]")).any()  # as in `$ -`
        if without_symbol := self._first(~with_symbol & (point | comma) & has("[1-9]")):
            tally.units[""] = without_symbol
        while cell := self._first(with_symbol):
            symbol = re.findall(SYMBOL, cell.text)[0]
            tally.units[symbol] = cell
            with_symbol &= ~has(symbol, literal=True)

    def _count_dates(self) -> None:
        tally, cells = self.tally, self.cells
        clear = day_first = month_first = parse(cells, Meaning("date"))
        if clear.count() < tally.filled:
            day_first = parse(cells, Meaning("day-first"))
            month_first = parse(cells, Meaning("month-first"))
            self._count("time", parse(cells, Meaning("time")).is_not_null())
        for spelling, dates in zip(DATES, (clear, day_first, month_first), strict=True):
            self._count(spelling, dates.is_not_null())
        if day_first.count() == month_first.count():
            tally.ambiguous = self._first(day_first != month_first)
        if cells.str.contains(_MAYBE_SHORT_YEAR).any():
            tally.short_years = short_years(cells)
            months = clear.filter(cells.str.contains(_MONTH_AND_NUMBER)).drop_nulls().unique()
            tally.named_months = {(month.year % 100, month.month) for month in months}
        for zone in cells.str.extract(WITH_OFFSET).drop_nulls().unique(maintain_order=True):
            offset = zone.upper().lstrip("ZUTCGM")
            tally.zones[offset if offset.strip("+-0:") else "UTC"] = None
        if cells.str.contains(_MAYBE_YEAR_FIRST).all():
            firsts, lasts = cells.str.head(2).n_unique(), cells.str.tail(2).n_unique()
            tally.year_first = tally.first if 2 * firsts < lasts else None

    def _count_durations(self) -> None:
        for spelling in DURATIONS:
            days = floats(self.cells, Meaning(spelling))
            self._count(spelling, pl.Series(~np.isnan(days)))
            self.tally.most_days = max(self.tally.most_days, np.nanmax(days, initial=0))

    def _count(self, spelling: Spelling, is_accepted: pl.Series) -> None:
        count = self.tally.accepted[spelling] = int(is_accepted.sum())
        if 0 < count < self.tally.filled:
            cell = self._first(self.cells.is_not_null() & ~is_accepted.fill_null(False))
            self.tally.rejected |= {spelling: cell} if cell else {}

    def _head(self) -> list[str]:
        return (self.cells.drop_nulls() if self.cells.has_nulls() else self.cells)[:HEAD].to_list()

    def _first(self, where: pl.Series) -> Cell | None:
        row = where.arg_max()
        return self._cell(row) if row is not None and where[row] else None

    def _cell(self, row: int) -> Cell:
        return Cell(self.part.where(row), str(self.cells[row]))


def _has_fractions(numbers: pl.Series) -> bool:
    if numbers.dtype == pl.Int64:
        return False
    values = numbers.to_numpy()
    return any((np.floor(some) < some).any() for some in (values[:HEAD], values))


def _counter(values: pl.Series) -> tuple[float, float] | None:
    if values.has_nulls() or values.is_empty() or values[-1] - values[0] != len(values) - 1:
        return None
    return (values[0], values[-1]) if np.all(np.diff(values.to_numpy()) == 1) else None
