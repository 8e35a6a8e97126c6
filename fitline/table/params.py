"""The `read` params, for `load` and for new rows."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from fitline.params import Name, Names, must_be

SEPARATORS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "bar": "|"}
SEPARATORS |= dict.fromkeys(["space", "spaces", "whitespace"], " ")  # for runs of them
_ONE_BYTE = r'[^"\r\n\x80-\U0010ffff]'
_ANY_NAME = "|".join(map(re.escape, SEPARATORS))
Separator = Annotated[str, Meta(pattern=rf"(?i)^({_ONE_BYTE}?|{_ANY_NAME})\Z")]


class ReadParams(Struct, frozen=True):
    separator: Annotated[
        Separator | None, must_be("one character, tab, space or null", depth=0)
    ] = None
    decimal: Annotated[Literal[".", ","] | None, must_be('".", "," or null')] = None
    encoding: Name = None
    header: Annotated[bool | None, must_be("true, false or null")] = None
    sheet: Name = None
    dates: Annotated[
        Literal["day-first", "month-first"] | None, must_be("day-first, month-first or null")
    ] = None
    totals: Annotated[Literal["skip", "keep"], must_be("skip or keep")] = "skip"
    missing: Names = field(default_factory=list)
