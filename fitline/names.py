"""Matching the names that users type, and writing names into messages."""

import difflib
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence

from fitline.errors import FitlineError


def key(name: str) -> str:
    """What is left of a name when case and padding don't count."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def matches(name: str, names: Sequence[str]) -> list[str]:
    return [name] if name in names else [other for other in names if key(other) == key(name)]


def find(name: str, names: Sequence[str], param: str, noun: str = "column") -> str:
    """The one of `names` that the user means."""
    found = matches(name, names)
    if len(found) == 1:
        return found[0]
    if found:
        raise FitlineError(f'{param}: "{name}" could be any of {listed(found)}. Type it exactly.')
    by_key = {key(other): other for other in names}
    close = difflib.get_close_matches(key(name), by_key, n=1)
    close = close or [other for other in by_key if other.startswith(key(name))]
    hint = f'Did you mean "{by_key[close[0]]}"?' if close else f"There are: {listed(names, 20)}."
    raise FitlineError(f'{param}: there is no {noun} "{name}". {hint}')


def unique_names(cells: Sequence[str]) -> list[str]:
    """A blank name becomes x1, x2, … by position; a repeated `a` becomes a_2, a_3, …"""
    typed = [re.sub(r"\s*[\r\n]\s*", " ", cell.strip()) for cell in cells]
    reserved = set(typed)
    names: dict[str, None] = {}
    for position, cell in enumerate(typed, 1):
        name = stem = cell or f"x{position}"
        copy = 1
        while name in names or (name != cell and name in reserved):
            copy += 1
            name = f"{stem}_{copy}"
        names[name] = None
    return list(names)


def listed(names: Iterable[str], most: int = 8) -> str:
    names = list(names)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def setting(param: str, values: Iterable[str]) -> str:
    """A list param as it can be pasted into params.yaml."""
    items = (
        value if re.fullmatch(r"-?\w[\w.]*", value) else json.dumps(value, ensure_ascii=False)
        for value in values
    )
    return f"`{param}: [{', '.join(items)}]`"
