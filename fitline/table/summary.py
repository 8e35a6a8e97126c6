"""What `load` knows about a table."""

import re
from pathlib import Path
from typing import Literal

from msgspec import Struct

from fitline import names
from fitline.errors import FitlineError
from fitline.project import paths

# How a column's text is read. "point" and "comma" are numbers, by their decimal mark;
# "date" is for dates that leave no doubt about day and month; "flag" is yes/no.
Reading = Literal["point", "comma", "date", "day-first", "month-first", "time", "flag", "text"]
NUMBER_READINGS: tuple[Reading, ...] = ("point", "comma")
DATE_READINGS: tuple[Reading, ...] = ("date", "day-first", "month-first")

_LIKE_ID = re.compile(
    r"(.*[ _.-])?(id|no|nr|index|idx)\.?|(row|record|obs|case|serial|line)[ _]?(id|no|num|number)?"
    r"|num|number|unnamed: \d+|#|n°|№|序号|编号"
)


def kin(reading: Reading) -> tuple[Reading, ...]:
    """The readings that give the same type of value."""
    return next((kin for kin in (NUMBER_READINGS, DATE_READINGS) if reading in kin), (reading,))


class Column(Struct, frozen=True):
    name: str
    reading: Reading
    problem: str | None = None  # a bad cell or an ambiguity, raised if the values are used
    keeps_text: bool = False  # parsing would lose something, as with `007`
    empty: bool = False
    gaps: bool = False  # may have missing values
    counts_rows: bool = False
    unnamed: bool = False
    unit: str = ""  # a currency or percent sign; 12% is read as 12

    @property
    def is_numeric(self) -> bool:
        return self.reading in NUMBER_READINGS + DATE_READINGS

    @property
    def is_row_number(self) -> bool:
        words = names.key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.name))  # CustomerId
        return self.counts_rows and (self.unnamed or bool(_LIKE_ID.fullmatch(words)))

    @property
    def level_reading(self) -> Reading:
        """How the column is read as a category."""
        return "text" if self.keeps_text else self.reading

    def check(self) -> None:
        if self.problem:
            raise FitlineError(self.problem)


class Part(Struct, frozen=True):
    """A run of rows: an Arrow file beside the summary, or a slice of the user's Parquet file."""

    source: str
    rows: int
    first: int  # the source's line or row number of the first row
    unit: str
    stored: str | None = None
    numbered: bool = False  # stored with a line number for each row
    decimals: dict[str, int] = {}  # of the columns that are stored as scaled integers
    aliases: dict[str, str] = {}  # a Parquet file's own spelling of a column's name

    @property
    def path(self) -> Path:
        """From the project's folder."""
        return paths.TABLE / self.stored if self.stored else Path(self.source)


class Table(Struct, frozen=True):
    columns: list[Column]
    parts: list[Part]
    missing: list[str]
    positions: int | None  # for a table with no header, how many cells a row has
    notes: list[str]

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
