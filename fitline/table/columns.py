"""Deciding each column's type from the tallies of all its rows."""

from collections.abc import Mapping

from fitline.load.source import Source
from fitline.params import Read
from fitline.table.cells.checks import bad_cell
from fitline.table.part import Cell
from fitline.table.summary import DATE_READINGS, NUMBER_READINGS, Column, Reading, kin
from fitline.table.tally import Tally

_ALL: tuple[Reading, ...] = (*NUMBER_READINGS, *DATE_READINGS, "time", "flag")
_MARK_DOUBT = 'its mark may be decimal or for thousands. Set `read.decimal` to "." or ","'
_DAY_DOUBT = "the day or the month may come first. Set `read.dates` to day-first or month-first"
_YEAR_DOUBT = "the year may come first. If so, write it in full; if not, set `read.dates`"


def decide(
    tallies: Mapping[str, Tally],
    read: Read,
    source: Source | None,
    known: Mapping[str, Reading] = {},
) -> list[Column]:
    """`known` holds the readings of a model's columns: their type is not guessed anew."""
    allowed = _allowed(read)
    separator = source.separator if source else None
    fits = {
        name: _best(
            tally, [r for r in allowed if name not in known or r in kin(known[name])], name in known
        )
        for name, tally in tallies.items()
    }
    # A file spells its numbers and dates one way, so a clear column settles a doubtful one.
    proven = {
        readings[0]
        for name, readings in fits.items()
        if len(readings) == 1 and not tallies[name].first_rejected(readings[0])
    }
    columns = []
    for name, tally in tallies.items():
        reading = _choose(fits[name], tally.two_ways, proven, known.get(name), separator)
        if reading:
            problem = _problem(name, tally, reading)
        else:
            problem = _doubt(
                name, tally.two_ways, _MARK_DOUBT if "point" in fits[name] else _DAY_DOUBT
            )
        if tally.year_first and not problem and not read.dates and name not in known:
            problem = _doubt(name, tally.year_first, _YEAR_DOUBT)
        column = Column(
            name,
            reading or fits[name][0],
            problem,
            keeps_text=bool(problem) or (tally.is_code and reading in NUMBER_READINGS),
            empty=not tally.filled,
            gaps=tally.filled < tally.rows or bool(read.missing),
            counts_rows=bool(tally.run and tally.run[0] in (0, 1) and tally.rows > 2),
            unit=max(tally.units, default=""),
            unnamed=bool(source and name in source.unnamed),
        )
        columns.append(column)
    return columns


def _allowed(read: Read) -> list[Reading]:
    ruled_out = {
        {".": "comma", ",": "point", None: ""}[read.decimal],
        {"day-first": "month-first", "month-first": "day-first", None: ""}[read.dates],
    }
    return [reading for reading in _ALL if reading not in ruled_out]


def _best(tally: Tally, readings: list[Reading], is_known: bool) -> list[Reading]:
    """The readings, all of one type, that accept the most cells."""
    most = max((tally.accepted[reading] for reading in readings), default=0)
    best = [reading for reading in readings if tally.accepted[reading] == most]
    if not best or (
        not is_known and (2 * most <= tally.filled or (best == ["flag"] and most < tally.filled))
    ):
        return ["text"]
    return [reading for reading in best if reading in kin(best[0])]


def _choose(
    fits: list[Reading],
    two_ways: Cell | None,
    proven: set[Reading],
    known: Reading | None,
    separator: str | None,
) -> Reading | None:
    """One of the readings that fit equally well, or None if that would be a guess."""
    shown = [reading for reading in fits if reading in proven and reading != "date"]
    if len(fits) == 1 or not two_ways:  # no value depends on the choice
        return shown[0] if len(shown) == 1 else known if known in fits else fits[0]
    has_point = fits[0] == "point" and "." in two_ways.text
    if has_point and separator == ",":
        return None if "comma" in shown else "point"
    if shown:
        return shown[0] if len(shown) == 1 else None
    seems_european = separator == ";" or two_ways.text.endswith("€")
    if known in fits and known != "date":
        return None if known == "point" and seems_european and not has_point else known
    return "point" if has_point and not seems_european else None


def _problem(name: str, tally: Tally, reading: Reading) -> str | None:
    if reading == "text":
        return None
    if cell := tally.first_rejected(reading):
        return bad_cell(name, cell, reading)
    units = set(tally.units)
    if reading in NUMBER_READINGS and (len(units - {""}) > 1 or units == {"", "%"}):
        one, other = (tally.units[unit] for unit in sorted(units)[-2:])
        return (
            f'{other.where}: column "{name}" has "{other.text}", '
            f'but also "{one.text}" ({one.where}). '
            "Give all its cells one unit."
        )
    return None


def _doubt(name: str, cell: Cell | None, doubt: str) -> str:
    assert cell
    return f'{cell.where}: column "{name}" has "{cell.text}", and no cell settles it: {doubt}.'
