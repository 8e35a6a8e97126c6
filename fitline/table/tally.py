"""Evidence about a column's type. Each part is tallied by itself, and the tallies add up."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from fitline.table.cells.numbers import same_unit
from fitline.table.part import Cell
from fitline.table.summary import Spelling

MOST_LABELS = 10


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
    fewest_decimals: float = float("inf")
    padded_decimals: int = 0  # the most of any cell that ends in 0
    has_accounting_zero: bool = False
    has_none: bool = False  # a mark for missing that may mean 0
    labels: set[str] = field(default_factory=set)  # some of the cells that are like 4G
    short_years: set[int] = field(default_factory=set)
    named_months: set[tuple[int, int]] = field(default_factory=set)  # Mar-24 is (24, 3)
    zones: dict[str, None] = field(default_factory=dict)  # those that cells name, in order
    most_days: float = 0  # in any cell that could be a duration
    measured: Measured | None = None
    counter: tuple[float, float] | None = None  # the first and last value, if they count up by one

    def first_rejected(self, spelling: Spelling) -> Cell | None:
        return self.rejected.get(spelling) if self.accepted[spelling] else self.first

    @property
    def quantity(self) -> Measured | None:
        """A few codes that recur, such as 3G, 4G and 5G, are no numbers with a unit."""
        return None if 0 < len(self.labels) <= min(MOST_LABELS, self.filled / 2) else self.measured

    @property
    def text_matters(self) -> bool:
        """Whether values would lose something, such as 007, or 250.10 beside 250.1."""
        has_twins = self.has_fractions and self.fewest_decimals < self.padded_decimals
        return self.has_padding or has_twins or self.has_accounting_zero or len(self.zones) > 1

    def __add__(self, later: Tally) -> Tally:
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
            fewest_decimals=min(self.fewest_decimals, later.fewest_decimals),
            padded_decimals=max(self.padded_decimals, later.padded_decimals),
            has_accounting_zero=self.has_accounting_zero or later.has_accounting_zero,
            has_none=self.has_none or later.has_none,
            labels=self.labels | later.labels,
            short_years=self.short_years | later.short_years,
            named_months=self.named_months | later.named_months,
            zones=self.zones | later.zones,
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
