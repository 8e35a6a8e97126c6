"""What is known about a table without reading a row."""

from bisect import bisect_right
from typing import Literal

from msgspec import Struct, structs

from fitline import names
from fitline.errors import FitlineError
from fitline.notes import Note

# How a column's text is spelt. "point" and "comma" are numbers, by their decimal mark; "date" is
# for dates that leave no doubt about day and month; "duration" has seconds and "hours" has none;
# "time" is a time of day; "flag" is yes/no.
_OfDates = Literal["date", "day-first", "month-first"]
Spelling = Literal["point", "comma", _OfDates, "time", "duration", "hours", "flag", "text"]
NUMBERS: tuple[Spelling, ...] = ("point", "comma")
DATES: tuple[Spelling, ...] = ("date", "day-first", "month-first")
DURATIONS: tuple[Spelling, ...] = ("duration", "hours")
USUAL_FIRST_YEAR = 1969  # as in POSIX


def kin(spelling: Spelling) -> tuple[Spelling, ...]:
    """The spellings that give the same type of value."""
    return next((kin for kin in (NUMBERS, DATES, DURATIONS) if spelling in kin), (spelling,))


class Meaning(Struct, frozen=True, omit_defaults=True):
    """All that it takes to turn a column's cells into values."""

    spelling: Spelling
    missing: tuple[str, ...] = ()  # the user's own marks for "no value"
    unit: str = ""  # such as $, % or kg; 12% is read as 12
    zone: str = ""  # of a time that names none
    first_year: int = USUAL_FIRST_YEAR  # of the hundred that two digits stand for
    own_clock: bool = False  # a time's hour and day are those at its own offset, if it has one
    dash_is_zero: bool = False  # as in a spreadsheet's accounting format
    exact: bool = False  # levels that differ only in letter case stay apart


class Column(Struct, frozen=True):
    name: str
    meaning: Meaning
    problem: str | None = None  # a bad cell or an ambiguity, raised if the values are used
    keeps_text: bool = False  # parsing would lose something, as with `007`
    empty: bool = False
    gaps: bool = False  # may have missing values
    has_none: bool = False  # among them, a word that may mean 0
    whole: bool = False  # holds whole numbers alone
    counts_rows: bool = False
    unnamed: bool = False
    is_category: bool = False  # by its own type, in a frame or in Parquet

    @property
    def is_date(self) -> bool:
        return self.meaning.spelling in DATES

    @property
    def is_quantity(self) -> bool:
        return self.meaning.spelling in NUMBERS + DURATIONS

    @property
    def is_numeric(self) -> bool:
        return self.is_quantity or self.is_date

    @property
    def is_row_number(self) -> bool:
        return self.counts_rows and (self.unnamed or names.suggests_row_numbers(self.name))

    @property
    def as_levels(self) -> Meaning:
        """How the column is read as a category."""
        if self.problem or (self.keeps_text and not self.is_date):
            return structs.replace(self.meaning, spelling="text")
        return self.meaning

    def check(self) -> None:
        if self.problem:
            raise FitlineError(self.problem)


class Origin(Struct, frozen=True):
    """Where a part's lines came from. Those of several small files are counted on, from 0."""

    unit: str  # "line" or "row"
    sources: list[str]
    starts: list[int]  # where each source begins in the part
    firsts: list[int]  # and that line's number in the source

    def where(self, line: int) -> str:
        at = bisect_right(self.starts, line) - 1
        return f"{self.sources[at]}, {self.unit} {self.firsts[at] + line - self.starts[at]}"


class StoredPart(Struct, frozen=True):
    """Where to find a run of rows: in a store, or as a slice of the user's Parquet file."""

    origin: Origin
    rows: int
    name: str | None = None  # in the store
    numbered: bool = False  # stored with a line for each row
    decimals: dict[str, int] = {}  # of the columns that are stored as scaled integers
    arrays: dict[str, tuple[int, str]] = {}  # the offset and type of those stored as arrays
    aliases: dict[str, str] = {}  # a Parquet file's own spelling of a column's name
    partition: dict[str, str | None] = {}  # the columns that the file's folders give


class Summary(Struct, frozen=True):
    source: str
    columns: list[Column]
    parts: list[StoredPart]
    positions: int | None  # for a table with no header, how many cells a row has
    encodings: list[str]  # of its text files
    notes: list[Note]

    @property
    def rows(self) -> int:
        return sum(part.rows for part in self.parts)

    def column(self, name: str, param: str) -> Column:
        by_name = {column.name: column for column in self.columns}
        try:
            return by_name[names.find(name, list(by_name), param)]
        except FitlineError as error:
            hint = " No header was found; if there is one, set `read.header: true`."
            raise FitlineError(f"{error}{hint if self.positions else ''}") from None
