"""Excel workbooks. The format can't be streamed, so their size is limited."""

import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from fitline import names
from fitline.errors import FitlineError
from fitline.load.header import find_header
from fitline.load.sample import SAMPLE_ROWS, Row, is_value, names_found, size
from fitline.load.source import EmptyFileError, Frames, Source, Span, Wanted, check_width, part_rows
from fitline.load.workbook import check_size, uncalculated
from fitline.table.cells.typed import as_typed, from_objects
from fitline.table.params import ReadParams


def open_excel(path: Path, read: ReadParams, wanted: Wanted | None) -> Source:
    title, sheet = _open_sheet(path, read, wanted)
    source = f'{path}, sheet "{title}"'
    check_width(sheet.width, source)
    header = find_header(_sample(sheet), read, wanted, source)
    left = sheet.start[1] if sheet.start else 0
    problems = {
        header.names[column - left]: (
            f'{source}, row {row}: the formulas of column "{header.names[column - left]}" were '
            "never calculated. Open the workbook in a spreadsheet program, and save it again."
        )
        for column, row in uncalculated(path, title).items()
        if 0 <= column - left < len(header.names) and row > header.first_data_row
    }

    def spans(columns: list[str]) -> Iterator[Span]:
        rows = _unmerged(sheet, header.first_data_row, left)
        first = header.first_data_row + 1
        while run := list(islice(rows, part_rows(len(columns)))):
            cells = zip(columns, zip(*run, strict=True), strict=False)
            frame = pl.DataFrame(
                {name: from_objects([None if v == "" else v for v in row]) for name, row in cells}
            )
            yield Span(Frames(frame.schema), frame, source, first, len(run))
            first += len(run)

    has_rows = sheet.total_height >= header.first_data_row
    opened = Source(str(path), header.names, header.headings, spans, has_rows)
    return replace(opened, problems=problems, notes=header.notes)


def _unmerged(sheet: CalamineSheet, first: int, left: int) -> Iterator[list[Any]]:
    """The rows from `first` on. A merged cell's value, which its top row has, goes to each."""
    merged = defaultdict(list)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        if first <= top < bottom and 0 <= column - left < sheet.width:
            merged[top].append((column - left, bottom))
    running: dict[int, tuple[Any, int]] = {}
    for index, row in islice(enumerate(sheet.iter_rows()), first, None):
        for column, bottom in merged.get(index, ()):
            running[column] = row[column], bottom
        for column, (value, bottom) in running.items():
            if index <= bottom:
                row[column] = value
        yield row


def _open_sheet(path: Path, read: ReadParams, wanted: Wanted | None) -> tuple[str, CalamineSheet]:
    try:
        check_size(path)
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        get = partial(book.get_sheet_by_name, load_merged_cells=True)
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
        raise EmptyFileError(f"{path} is empty.")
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


def _sample(sheet: CalamineSheet) -> list[Row]:
    rows = islice(sheet.iter_rows(), SAMPLE_ROWS) if sheet.start else ()
    return [[as_typed(cell).strip() for cell in row] for row in rows]
