"""What the XML of an .xlsx file shows, and the library that reads its cells does not."""

import re
import zipfile
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

from fitline.errors import FitlineError

MAX_MEGABYTES = 500  # unpacked
MAX_CELLS = 50_000_000  # in the rectangle around a sheet's values, which is allocated whole

_PLACE = rb'<c\b[^>]*?\br="([A-Z]+)([0-9]+)"[^>]*(?<!/)>'
_FORMULA = re.compile(_PLACE + rb"<f\b(?:[^>]*/>|[^<]*</f>)(?:<v>([^<]*)</v>)?")


def check_size(path: Path) -> None:
    unpacked, cells = path.stat().st_size, 0
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
            if unpacked <= MAX_MEGABYTES * 1e6:
                cells = max((_extent(archive, name) for name in archive.namelist()), default=0)
    if unpacked > MAX_MEGABYTES * 1e6 or cells > MAX_CELLS:
        raise FitlineError(
            f"{path} is past the limit for a workbook: {MAX_MEGABYTES} MB unpacked, and "
            f"{MAX_CELLS:,} cells a sheet. Save it as CSV or Parquet, which have no limit."
        )


def _extent(archive: zipfile.ZipFile, member: str) -> int:
    with archive.open(member) as file:
        corner = re.search(rb'<dimension ref="\w+:([A-Z]+)([0-9]+)"', file.read(2048))
    declared = (_column(corner[1]) + 1) * int(corner[2]) if corner else 0
    if declared <= MAX_CELLS:
        return declared
    # The declared range also counts cells that have nothing but a colour.
    columns, last_row = {b"A"}, 0
    for cell in re.finditer(_PLACE + rb"<(?!/c)", archive.read(member)):
        columns.add(cell[1])
        last_row = max(last_row, int(cell[2]))
    return (max(map(_column, columns)) + 1) * last_row


def uncalculated(path: Path, title: str) -> dict[int, int]:
    """For each column whose formulas were saved without their results, the row of the first.

    Programs that write workbooks don't calculate. They store no result, or 0, and ask the
    spreadsheet to calculate when it opens the file.
    """
    if not zipfile.is_zipfile(path) or not zipfile.Path(path, "xl/workbook.xml").exists():
        return {}
    with zipfile.ZipFile(path) as archive:
        book = archive.read("xl/workbook.xml")
        sheet = archive.read(_member(archive, book, title))
    if b"<f" not in sheet:
        return {}
    asks_to_calculate = re.search(rb'fullCalcOnLoad="(1|true)"', book)
    placeholders = {b"", b"0"} if asks_to_calculate else {b""}
    first_rows, results = dict[bytes, int](), defaultdict(set)
    for letters, row, result in _FORMULA.findall(sheet):
        first_rows.setdefault(letters, int(row))
        results[letters].add(result)
    return {_column(c): row for c, row in first_rows.items() if results[c] <= placeholders}


def _member(archive: zipfile.ZipFile, book: bytes, title: str) -> str:
    sheets = ElementTree.fromstring(book).iterfind(".//{*}sheet")
    sheet = next(sheet for sheet in sheets if sheet.get("name") == title)
    link_id = next(value for name, value in sheet.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == link_id)
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _column(letters: bytes) -> int:
    """Counted from 0."""
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1
