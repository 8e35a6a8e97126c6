"""Deciding what each column holds, from the tallies of all its rows."""

import re
from collections.abc import Mapping, Set

from fitline import names
from fitline.table.cells.dates import first_year, lack_years
from fitline.table.cells.messages import bad_cell
from fitline.table.params import ReadParams
from fitline.table.part import Cell
from fitline.table.summary import DATES, DURATIONS, NUMBERS, Column, Meaning, Spelling, kin
from fitline.table.tally import Tally

_ALL: tuple[Spelling, ...] = (*NUMBERS, *DATES, "time", *DURATIONS, "flag")
_LIKE_DURATION = re.compile(r"duration|elapsed|took|taken|spent|length|runtime|wait|lap\b|pace\b")
_SMALL_HOURS = 4 / 24  # a column of clock times that never passes 04:00 holds durations
_MARK_DOUBT = 'its mark may be decimal or for thousands. Set `read.decimal` to "." or ","'
_DAY_DOUBT = "the day or the month may come first. Set `read.dates` to day-first or month-first"
_YEAR_DOUBT = "the year may come first. If so, write it in full; if not, set `read.dates`"
_NO_YEAR_DOUBT = "the number may be a day, whose year is missing. Write each year in full"


def decide(
    tallies: Mapping[str, Tally],
    read: ReadParams,
    separator: str | None,
    known: Mapping[str, Spelling] = {},
    categories: Set[str] = frozenset(),
) -> list[Column]:
    """`known` holds the spellings of a model's columns: their type is not guessed anew."""
    numbers = {name: t.quantity.tally if t.quantity else t for name, t in tallies.items()}
    fits = {name: _fitting(name, tally, read, known.get(name)) for name, tally in numbers.items()}
    # A file spells its numbers and dates one way, so a clear column settles a doubtful one.
    proven = {
        spellings[0]
        for name, spellings in fits.items()
        if len(spellings) == 1 and not numbers[name].first_rejected(spellings[0])
    }
    columns: list[Column] = []
    for name, tally in numbers.items():
        measured = tallies[name].quantity
        spelling = _choose(fits[name], tally.ambiguous, proven, known.get(name), separator)
        meaning = Meaning(
            spelling or fits[name][0],
            tuple(map(str, read.missing)),
            measured.unit if measured else max(tally.units, default=""),
            zone="UTC" if "UTC" in tally.zones else next(iter(tally.zones), ""),
            first_year=first_year(tally.short_years),
            own_clock=any(zone[0] in "+-" for zone in tally.zones),
            dash_is_zero=tally.has_accounting_zero,
        )
        problem = _problem(name, tally, meaning, is_first_column=not columns)
        if not problem and spelling is None:
            doubt = _MARK_DOUBT if "point" in fits[name] else _DAY_DOUBT
            problem = _doubt(name, tally.ambiguous, doubt)
        if meaning.spelling in DATES and name not in known and lack_years(tally.named_months):
            problem = _doubt(name, tally.first, _NO_YEAR_DOUBT)
        if not problem and not read.dates and name not in known:
            problem = _doubt(name, tally.year_first, _YEAR_DOUBT)
        is_number = meaning.spelling in NUMBERS
        text_matters = (tally.text_matters or name in categories) and spelling in NUMBERS + DATES
        column = Column(
            name,
            meaning,
            problem,
            keeps_text=bool(problem or measured) or text_matters,
            empty=not tally.filled,
            gaps=tally.filled < tallies[name].rows or bool(read.missing),
            has_none=is_number and tallies[name].has_none,
            whole=is_number and not tally.has_fractions and not meaning.unit,
            counts_rows=bool(tally.counter and tally.counter[0] in (0, 1) and tally.rows > 2),
            is_category=name in categories,
        )
        columns.append(column)
    return columns


def _fitting(name: str, tally: Tally, read: ReadParams, known: Spelling | None) -> list[Spelling]:
    """The spellings, all of one type, that accept the most cells."""
    ruled_out = {
        {".": "comma", ",": "point", None: ""}[read.decimal],
        {"day-first": "month-first", "month-first": "day-first", None: ""}[read.dates],
    }
    allowed = [s for s in (kin(known) if known else _ALL) if s not in ruled_out]
    most = max(tally.accepted[spelling] for spelling in allowed)
    best = [spelling for spelling in allowed if tally.accepted[spelling] == most]
    # Two files of equal length may each spell a column their own way.
    is_split = len({tally.first_rejected(own) for own in best if own in kin(best[0])}) > 1
    is_most = 2 * most > tally.filled or (is_split and 2 * most == tally.filled)
    if not known and (not is_most or (best == ["flag"] and most < tally.filled)):
        return ["text"]
    if best[0] == "time" and len(best) > 1 and _seems_a_duration(name, tally):
        del best[0]
    return [spelling for spelling in best if spelling in kin(best[0])]


def _seems_a_duration(name: str, tally: Tally) -> bool:
    return tally.most_days < _SMALL_HOURS or bool(_LIKE_DURATION.search(names.words(name)))


def _choose(
    fits: list[Spelling],
    ambiguous: Cell | None,
    proven: set[Spelling],
    known: Spelling | None,
    separator: str | None,
) -> Spelling | None:
    """One of the spellings that fit equally well, or None if that would be a guess."""
    shown = [spelling for spelling in fits if spelling in proven and spelling != "date"]
    if len(fits) == 1 or not ambiguous:  # no value depends on the choice
        if len(shown) == 1:
            return shown[0]
        return known if known in fits else fits[0]
    has_point = fits[0] == "point" and "." in ambiguous.text
    if has_point and separator == ",":
        return None if "comma" in shown else "point"
    if shown:
        return shown[0] if len(shown) == 1 else None
    seems_european = separator == ";" or ambiguous.text.endswith("€")
    if known in fits and known != "date":
        return None if known == "point" and seems_european and not has_point else known
    return "point" if has_point and not seems_european else None


def _problem(name: str, tally: Tally, meaning: Meaning, is_first_column: bool) -> str | None:
    if meaning.spelling == "text":
        return None
    if cell := tally.first_rejected(meaning.spelling):
        is_row_label = is_first_column and cell == tally.first and not re.search(r"\d", cell.text)
        return bad_cell(name, cell, meaning, is_row_label)
    units = set(tally.units)
    if meaning.spelling in NUMBERS and (len(units - {""}) > 1 or units == {"", "%"}):
        one, other = (tally.units[unit] for unit in sorted(units)[-2:])
        return (
            f'{other.where}: column "{name}" has "{other.text}", '
            f'but also "{one.text}" ({one.where}). '
            "Give all its cells one unit."
        )
    return None


def _doubt(name: str, cell: Cell | None, doubt: str) -> str | None:
    if cell is None:
        return None
    return f'{cell.where}: column "{name}" has "{cell.text}", and no cell settles it: {doubt}.'
