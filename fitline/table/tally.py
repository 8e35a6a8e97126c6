"""Evidence about a column's type. Each part is tallied by itself, and the tallies add up."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from fitline.table.cells.numbers import same_unit
from fitline.table.part import Cell
from fitline.table.summary import Spelling


@dataclass
class Tally:
    """Where a field holds a cell, it is the first of its kind, for a message to quote."""

    rows: int = 0
    filled: int = 0
    first: Cell | None = None
    accepted: Counter[Spelling] = field(default_factory=Counter)  # how many cells each can read
    rejected: dict[Spelling, Cell] = field(default_factory=dict)  # if it has accepted others
    ambiguous: Cell | None = None  # two spellings give it two values, as with 1,234
    units: dict[str, Cell] = field(default_factory=dict)  # by symbol, such as $, % or none
    year_first: Cell | None = None  # of dates such as 24-03-01, if the last number varies most
    has_padding: bool = False  # or other digits that a float would not give back
    has_fractions: bool = False
    short_years: set[int] = field(default_factory=set)
    zone: str = ""  # the first that a cell names
    most_days: float = 0  # in any cell that could be a duration
    measured: "Measured | None" = None
    counter: tuple[float, float] | None = None  # the first and last value, if they count up by one

    def first_rejected(self, spelling: Spelling) -> Cell | None:
        return self.rejected.get(spelling) if self.accepted[spelling] else self.first

    def __add__(self, later: "Tally") -> "Tally":
        if not self.rows or not later.rows:
            return self if self.rows else later
        accepted = self.accepted + later.accepted
        firsts = {s: self.first_rejected(s) or later.first_rejected(s) for s in accepted}
        counter = None
        # A counter goes on, or starts again in a new file.
        if self.counter and later.counter and later.counter[0] in (self.counter[1] + 1, 0, 1):
            counter = self.counter[0], later.counter[1]
        return Tally(
            rows=self.rows + later.rows,
            filled=self.filled + later.filled,
            first=self.first or later.first,
            accepted=accepted,
            rejected={spelling: cell for spelling, cell in firsts.items() if cell},
            ambiguous=self.ambiguous or later.ambiguous,
            units=later.units | self.units,
            year_first=self.year_first or later.year_first,
            has_padding=self.has_padding or later.has_padding,
            has_fractions=self.has_fractions or later.has_fractions,
            short_years=self.short_years | later.short_years,
            zone=self.zone or later.zone,
            most_days=max(self.most_days, later.most_days),
            measured=_both_measured(self, later),
            counter=counter,
        )


class Measured(NamedTuple):
    """The tally of what comes before the unit, in cells that all end in one such as kg."""

    unit: str
    tally: Tally


def _both_measured(one: Tally, later: Tally) -> Measured | None:
    if not one.filled or not later.filled:
        return one.measured or later.measured
    if one.measured and later.measured and same_unit(one.measured.unit, later.measured.unit):
        return Measured(one.measured.unit, one.measured.tally + later.measured.tally)
    return None
