"""Excel workbooks. The format can't be streamed, so their size is limited."""

import re
import zipfile
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import polars as pl
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from fitline import names
from fitline.errors import FitlineError
from fitline.load.header import find_header
from fitline.load.sample import SAMPLE_ROWS, Row, is_value, names_found, size
from fitline.load.source import Piece, Source, Wanted, part_rows
from fitline.params import Read
from fitline.table.cells.typed import as_typed, from_objects
from fitline.table.part import Batch

MAX_MEGABYTES = 500  # unpacked
MAX_CELLS = 50_000_000  # in the rectangle around a sheet's cells, which is allocated whole


def open_excel(path: Path, read: Read, wanted: Wanted | None) -> Source:
    title, sheet = _open_sheet(path, read, wanted)
    source = f'{path}, sheet "{title}"'
    sample = _sample(sheet)
    header = find_header(sample, read, wanted, source)

    def pieces(columns: list[str]) -> Iterator[Piece]:
        rows = islice(sheet.iter_rows(), header.first_data_row, None)
        first = header.first_data_row + 1
        most = part_rows(len(columns))
        while run := list(islice(rows, most)):
            cells = zip(columns, zip(*run, strict=True), strict=False)
            frame = pl.DataFrame(
                {
                    name: from_objects([None if v == "" else v for v in values])
                    for name, values in cells
                }
            )
            yield Piece(
                partial(Batch, frame, source, first, "row"),
                whole_file=first - 1 == header.first_data_row and len(run) < most,
            )
            first += len(run)

    return Source(
        str(path), header.names, pieces, header.unnamed, header.present, None, header.notes
    )


def _open_sheet(path: Path, read: Read, wanted: Wanted | None) -> tuple[str, CalamineSheet]:
    try:
        _check_size(path)
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        get = partial(book.get_sheet_by_name, load_merged_cells=False)
        if read.sheet:
            title = _title(read.sheet, book.sheet_names)
            return title, get(title)
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = {title: get(title) for title in visible}
    except (CalamineError, zipfile.BadZipFile) as error:
        raise FitlineError(
            f"{path} is not a workbook that can be read ({error}). If it is a zip archive, "
            "unpack it."
        ) from None
    ranks = {title: _likeness(_sample(sheet), wanted) for title, sheet in sheets.items()}
    best = [title for title, rank in ranks.items() if rank == max(ranks.values()) and any(rank)]
    if not best:
        raise FitlineError(f"{path} is empty.")
    if len(best) > 1:
        raise FitlineError(
            f"{path} has a table on several sheets: {names.listed(best)}. Set `read.sheet`."
        )
    return best[0], sheets[best[0]]


def _title(sheet: str, titles: list[str]) -> str:
    if not names.matches(sheet, titles) and sheet.isdecimal() and 1 <= int(sheet) <= len(titles):
        return titles[int(sheet) - 1]
    return names.find(sheet, titles, "read.sheet", "sheet")


def _likeness(rows: list[Row], wanted: Wanted | None) -> tuple[int, bool, bool]:
    """Ranks a table above a sheet of notes, and that above an empty one."""
    data_rows = sum(size(row) > 1 and any(map(is_value, row)) for row in rows)
    found = max((names_found(row, wanted) for row in rows), default=0)
    return found, data_rows > 2, any(map(any, rows))


def _check_size(path: Path) -> None:
    unpacked, cells = path.stat().st_size, 0
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
            for member in archive.namelist():
                with archive.open(member) as file:
                    corner = re.search(rb'<dimension ref="\w+:([A-Z]+)([0-9]+)"', file.read(2048))
                if corner:
                    width = sum((c - 64) * 26**i for i, c in enumerate(reversed(corner[1])))
                    cells = max(cells, width * int(corner[2]))
    if unpacked > MAX_MEGABYTES * 1e6 or cells > MAX_CELLS:
        raise FitlineError(
            f"{path} is past the limit for a workbook: {MAX_MEGABYTES} MB unpacked, and "
            f"{MAX_CELLS:,} cells a sheet. Save it as CSV or Parquet, which have no limit."
        )


def _sample(sheet: CalamineSheet) -> list[Row]:
    rows = islice(sheet.iter_rows(), SAMPLE_ROWS) if sheet.start else ()
    return [[as_typed(cell).strip() for cell in row] for row in rows]
