"""Words with a fixed meaning: those for a missing number, and for yes and no."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

lazy import polars as pl

from fitline.table.cells.numbers import CURRENCY_DASH


def cases(words: Iterable[str]) -> set[str]:
    return {case for word in words for case in (word, word.lower(), word.upper(), word.title())}


_FOR_MISSING = r"""NA N/A N.A. <NA> NaN -nan NaT null none nil missing ? ?? - -- --- – — . .. \N
    #N/A #NA #NV #NULL! #DIV/0! #VALUE! #NUM! #REF! #NAME?"""
MISSING = {"", *cases(_FOR_MISSING.split())}
MAYBE_ZERO = ["none", "nil"]  # those of them that people also write for 0
FLAGS = {"yes": 1, "true": 1, "no": 0, "false": 0}


def without_marks(cells: pl.Series, missing: Sequence[str]) -> pl.Series:
    """Unpadded cells, with null for each that means "no number here"."""
    cells = cells.str.strip_chars()
    if "-" in missing:
        cells = cells.str.replace(f"^({CURRENCY_DASH})$", "-")
    return cells.set(cells.is_in(list(MISSING | cases(missing))), None)


def numeric_codes(missing: Sequence[str], has_decimal_commas: bool) -> list[float]:
    """The numbers among `read.missing`: -200 also stands for -200.0 and -200,0."""
    codes = []
    for word in missing:
        is_grouped = not has_decimal_commas and len(word.rpartition(",")[2]) == 3  # as 1,000 is
        with suppress(ValueError):
            codes.append(float(word.replace(",", "" if is_grouped else ".")))
    return codes
