"""Matching the names that users type, and writing names into messages."""

import difflib
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence

from fitline.errors import FitlineError

_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_NEEDS_NO_QUOTES = r"(?!(?i:null|true|false)$)[^\W\d][\w.]*|0|-?[1-9][0-9]*"
_LIKE_ROW_NUMBERS = (
    r"((row|record|obs|case|serial|line|s|sl|sr)[ _.]*)?(id|no|nr|num|number|index|idx)\.?"
    r"|row|record|obs|case|serial|line|#|n°|№|序号|编号"
)
_LIKE_CODES = r"(.*[ _.-])?(id|(zip|post|postal|pin)?code|zip5?|postal|plz|fips|sku)\.?|id[ _.-].*"
# Such as `n_sku`, `lines of code` or `id_count`, but not `created_by_id`.
_LIKE_AN_AMOUNT = (
    r"^(n|num|count|total|lines|avg|mean) | (of|per|by|in) (code|zip|post|sku|fips|plz)| count$"
)


class Unquoted(str):
    """Text that stood in YAML without quotes, where DVC can't tell 1.10 from 1.1."""


def key(name: str) -> str:
    """What is left of a name when case and padding don't count."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def words(name: str) -> str:
    """It is like `key`, but takes CustomerId as two words."""
    return key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))


def suggests_codes(name: str) -> bool:
    """Whether whole numbers under this name would name things, as a zip code does."""
    is_amount = re.search(_LIKE_AN_AMOUNT, re.sub(r"[_.-]", " ", words(name)))
    return bool(re.fullmatch(_LIKE_CODES, words(name))) and not is_amount


def suggests_row_numbers(name: str) -> bool:
    return suggests_codes(name) or bool(re.fullmatch(_LIKE_ROW_NUMBERS, words(name)))


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A key by which part-2 sorts before part-10."""
    pieces = re.split("([0-9]+)", name)
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)], name


def matches(name: str, names: Sequence[str]) -> list[str]:
    return [name] if name in names else [other for other in names if key(other) == key(name)]


def find(name: str, names: Sequence[str], param: str, noun: str = "column") -> str:
    """The one of `names` that the user means."""
    found = _same_number(name, names) or matches(name, names)
    if len(found) == 1:
        return found[0]
    if found:
        raise FitlineError(
            f'{param}: "{name}" could be any of {listed(found)}. Type it exactly, in quotes.'
        )
    raise FitlineError(f'{param}: there is no {noun} "{name}". {_hint(name, names)}')


def check_key(name: str, known: Sequence[str], source: str) -> None:
    """Unlike a column's name, a key must be exact: DVC follows no other spelling."""
    if name not in known:
        raise FitlineError(f'{source}: there is no param "{name}". {_hint(name, known)}')


def _hint(name: str, names: Sequence[str]) -> str:
    by_key = {key(other): other for other in names}
    initials = "".join(word[:1] for word in re.split("[ _-]", words(name)))  # learning_rate is lr
    close = [initials] if initials in by_key else difflib.get_close_matches(key(name), by_key, n=1)
    close = close or [other for other in by_key if other.startswith(key(name))]
    return f'Did you mean "{by_key[close[0]]}"?' if close else f"There are: {listed(names, 40)}."


def _same_number(name: str, names: Sequence[str]) -> list[str]:
    if not isinstance(name, Unquoted) or not _NUMBER.fullmatch(name):
        return []
    return [other for other in names if _NUMBER.fullmatch(other) and float(other) == float(name)]


def unique_names(cells: Sequence[str]) -> list[str]:
    """A blank name becomes x1, x2, … by position; a repeated `a` becomes a_2, a_3, …"""
    typed = [re.sub(r"\s*[\r\n]\s*", " ", cell.strip()) for cell in cells]
    reserved = set(typed)
    names: dict[str, None] = {}
    copies: dict[str, int] = {}
    for position, cell in enumerate(typed, 1):
        name = stem = cell or f"x{position}"
        while name in names or (name != cell and name in reserved):
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem}_{copies[stem]}"
        names[name] = None
    return list(names)


def listed(names: Iterable[str], most: int = 8, between: str = ", ") -> str:
    names = list(names)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return between.join(names[:most]) + rest


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def setting(param: str, values: Iterable[str]) -> str:
    """A list param as it can be pasted into params.yaml."""
    items = (
        value if re.fullmatch(_NEEDS_NO_QUOTES, value) else json.dumps(value, ensure_ascii=False)
        for value in values
    )
    return f"`{param}: [{', '.join(items)}]`"
