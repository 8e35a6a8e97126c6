"""Numbers as people write them: 1234.5, 1.234,5, $1,234.50, (12), 12 %, 23.4 kmpl."""

import re

import numpy as np
lazy import polars as pl

from fitline.table.summary import Spelling

SYMBOL = (
    r"%|[A-Z]{0,2}\$|[€£¥￥₹₩₽₺₪₫฿₴₦₱元]|USD|EUR|GBP|CHF|JPY|CNY|INR|SEK|NOK|DKK|PLN|CAD|AUD|zł|kr"
)
CURRENCY_DASH = rf"(?:{SYMBOL})\s*[-–]|[-–]\s*(?:{SYMBOL})"  # an accountant's zero
_SIGN = r"[-+−–]"
_GAP = "[ \u00a0\u202f\u2009'’]"


def _pattern(decimal: str, thousands: str) -> str:
    grouped = (
        rf"[1-9][0-9]{{0,2}}(?:(?:{thousands}[0-9]{{3}})+|(?:{_GAP}[0-9]{{3}})+)"
        rf"|[1-9][0-9]?(?:{thousands}[0-9]{{2}})+{thousands}[0-9]{{3}}"  # lakhs and crores
    )
    exponent = r"[eE](?:-[0-9]{1,3}|\+?[0-2]?[0-9]{1,2})"
    fraction = rf"{decimal}(?:[0-9]*|[-–]{{1,2}})"
    digits = rf"(?:(?:{grouped}|[0-9]+)(?:{fraction})?|{decimal}[0-9]+)(?:{exponent})?"
    before, after = rf"(?:(?:{SYMBOL})\s*)?", rf"(?:\s*(?:{SYMBOL}))?"
    return (
        rf"^(?:(?:{_SIGN}\s*{before}|{before}{_SIGN}?){digits}{after}"
        rf"|{before}\({before}{digits}{after}\){after}|{digits}-"
        rf"|{CURRENCY_DASH}|0 [A-Za-z]+)$"  # the last is 0 in any unit
    )


PATTERNS: dict[Spelling, str] = {"point": _pattern(r"\.", ","), "comma": _pattern(",", r"\.")}
_NEGATIVE = r"^[^0-9]*[-−–(]|[0-9]-$"  # 7- is negative, but 7,- is a whole price
_QUANTITY = re.compile(r"[-+]?[0-9][0-9.,]*\s?((?:[^\W\d_]|°)(?:[^\W\d_]|[°/²³. ]){0,11}[23]?)")


def unit_of(cell: str) -> str:
    """What follows the number in a cell such as `5 kg`."""
    found = _QUANTITY.fullmatch(cell)
    return found[1] if found else ""


def is_symbol(unit: str) -> bool:
    return bool(re.fullmatch(SYMBOL, unit))


def without_unit(cells: pl.Series, unit: str) -> pl.Series:
    """Strips the singular or the plural. A symbol stays, as the patterns know those."""
    if not unit or is_symbol(unit):
        return cells
    return cells.str.replace(rf"\s*{_unit_pattern(unit)}\s*$", "")


def same_unit(one: str, other: str) -> bool:
    return bool(re.fullmatch(_unit_pattern(one), other))


def _unit_pattern(unit: str) -> str:
    """Case matters in a short one: mW is not MW."""
    if len(unit) <= 2:
        return pl.escape_regex(unit)
    return f"(?i:{pl.escape_regex(unit.removesuffix('s'))}s?)"


def is_number(cell: str) -> bool:
    patterns = (r"-?[0-9]*\.?[0-9]+$", *PATTERNS.values())  # the first spares compiling the rest
    return any(re.match(pattern, cell) for pattern in patterns)


def parse_bare(cells: pl.Series, spelling: Spelling) -> pl.Series:
    """The quick way, for cells with nothing but digits, a sign and the decimal mark."""
    if spelling == "comma":  # a point is not bare here, so spoil it
        cells = cells.str.replace(".", "_", literal=True).str.replace(",", ".", literal=True)
    return cells.cast(pl.Float64, strict=False)


def parse_numbers(cells: pl.Series, spelling: Spelling) -> pl.Series:
    """Floats, with null for whatever is no number in this spelling."""
    values = parse_bare(cells, spelling)
    if not values.has_nulls() and np.isfinite(values.to_numpy()).all():
        return values
    rest = (values.is_finite().not_().fill_null(True) & cells.is_not_null()).arg_true()
    if rest.is_empty():
        return values
    return values.scatter(rest, _parse_decorated(cells.gather(rest).str.strip_chars(), spelling))


def _parse_decorated(cells: pl.Series, spelling: Spelling) -> pl.Series:
    cell = pl.first()
    mark = "," if spelling == "comma" else "."
    size = (
        cell.str.replace_all(rf"^[^0-9{mark}]+|[^0-9]+$|[^0-9{mark}eE+-]", "")
        .str.replace(",", ".", literal=True)
        .cast(pl.Float64, strict=False)
        .fill_null(0)
    )
    signed = pl.when(cell.str.contains(_NEGATIVE)).then(-size).otherwise(size)
    number = pl.when(cell.str.contains(PATTERNS[spelling])).then(signed)
    return cells.to_frame().select(number).to_series()
