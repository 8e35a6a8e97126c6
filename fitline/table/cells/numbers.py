"""Numbers as people write them: 1234.5, 1.234,5, $1,234.50, (12), 12 %."""

import re

import polars as pl

from fitline.table.summary import Reading

UNIT = (
    r"%|[A-Z]{0,2}\$|[€£¥￥₹₩₽₺₪₫฿₴₦₱元]|USD|EUR|GBP|CHF|JPY|CNY|INR|SEK|NOK|DKK|PLN|CAD|AUD|zł|kr"
)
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
    before, after = rf"(?:(?:{UNIT})\s*)?", rf"(?:\s*(?:{UNIT}))?"
    return (
        rf"^(?:(?:{_SIGN}\s*{before}|{before}{_SIGN}?){digits}{after}"
        rf"|{before}\({before}{digits}{after}\){after}|{digits}-"
        rf"|(?:{UNIT})\s*-|-\s*(?:{UNIT}))$"  # an accountant's zero
    )


PATTERNS: dict[Reading, str] = {"point": _pattern(r"\.", ","), "comma": _pattern(",", r"\.")}
_NEGATIVE = r"^[^0-9]*[-−–(]|[0-9]-$"  # 7- is negative, but 7,- is a whole price


def is_number(cell: str) -> bool:
    patterns = (r"-?[0-9]*\.?[0-9]+$", *PATTERNS.values())  # the first spares compiling the rest
    return any(re.match(pattern, cell) for pattern in patterns)


def parse_bare(cells: pl.Series, reading: Reading) -> pl.Series:
    """The quick way, for cells with nothing but digits, a sign and the decimal mark."""
    if reading == "comma":  # a point is not bare here, so spoil it
        cells = cells.str.replace(".", "_", literal=True).str.replace(",", ".", literal=True)
    return cells.cast(pl.Float64, strict=False)


def parse_numbers(cells: pl.Series, reading: Reading) -> pl.Series:
    """Floats, with null for whatever is no number in this reading."""
    values = parse_bare(cells, reading)
    rest = (values.is_finite().not_().fill_null(True) & cells.is_not_null()).arg_true()
    if rest.is_empty():
        return values
    return values.scatter(rest, _parse_decorated(cells.gather(rest).str.strip_chars(), reading))


def _parse_decorated(cells: pl.Series, reading: Reading) -> pl.Series:
    cell = pl.first()
    mark = "," if reading == "comma" else "."
    size = (
        cell.str.replace_all(rf"^[^0-9{mark}]+|[^0-9]+$|[^0-9{mark}eE+-]", "")
        .str.replace(",", ".", literal=True)
        .cast(pl.Float64, strict=False)
        .fill_null(0)
    )
    signed = pl.when(cell.str.contains(_NEGATIVE)).then(-size).otherwise(size)
    return (
        cells.to_frame()
        .select(pl.when(cell.str.contains(PATTERNS[reading])).then(signed))
        .to_series()
    )
