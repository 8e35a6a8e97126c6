"""The `read` params, for `load` and for new rows."""

from typing import Annotated, Literal

from msgspec import Struct, field

from fitline.params import Name, Names, must_be


class ReadParams(Struct, frozen=True):
    separator: Annotated[str | None, must_be("one character, tab, space or null", depth=0)] = None
    decimal: Annotated[Literal[".", ","] | None, must_be('".", "," or null')] = None
    encoding: Name = None
    header: Annotated[bool | None, must_be("true, false or null")] = None
    sheet: Name = None
    dates: Annotated[
        Literal["day-first", "month-first"] | None, must_be("day-first, month-first or null")
    ] = None
    totals: Annotated[Literal["skip", "keep"], must_be("skip or keep")] = "skip"
    missing: Names = field(default_factory=list)
