"""One table, written in the ways that people and programs save it."""

import csv
import gzip
import io
from datetime import date, timedelta

import numpy as np
import polars as pl
import xlwt

from tests.helpers import mixed_table


def sample(seed=0, rows=120):
    random = np.random.default_rng(seed)
    days = [date(2023, 1, 1) + timedelta(int(day)) for day in random.integers(700, size=rows)]
    table = mixed_table(seed, rows).rename({"size": "Fläche"})
    return table.with_columns(sold=pl.Series(days), garden=random.random(rows) < 0.4).select(
        pl.exclude("price"), "price"
    )


def cells(table, number=str, day=str, flag=str, level=str, missing=""):
    spell = {float: number, date: day, bool: flag, str: level, type(None): lambda _: missing}
    return [table.columns, *([spell[type(value)](value) for value in row] for row in table.rows())]


def text(rows, separator=",", end="\n", **options):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator, lineterminator=end, **options).writerows(rows)
    return buffer.getvalue()


def european(number):
    return f"{number:,.2f}".translate(str.maketrans(",.", ".,"))


def parquet(table):
    table.write_parquet(buffer := io.BytesIO(), row_group_size=17)
    return buffer.getvalue()


def xlsx(table):
    table.write_excel(buffer := io.BytesIO(), position="C3")
    return buffer.getvalue()


def xls(table):
    book, buffer = xlwt.Workbook(), io.BytesIO()
    book.add_sheet("notes").write(0, 0, "Exported for the model")
    sheet = book.add_sheet("data")
    for i, row in enumerate([["Sales"], [], table.columns, *table.rows()]):
        for j, value in enumerate(row):
            sheet.write(
                i,
                j,
                "NA" if value is None else value,
                xlwt.easyxf(num_format_str="D-MMM-YY" if isinstance(value, date) else "General"),
            )
    book.save(buffer)
    return buffer.getvalue()


def any_case(level):
    any_case.calls = getattr(any_case, "calls", 0) + 1
    return [level, level, level.upper(), f" {level} ", level][any_case.calls % 5]


FORMS = {
    "semicolons": lambda t: text(cells(t), ";"),
    "tabs": lambda t: text(cells(t), "\t"),
    "bars": lambda t: text(cells(t), "|"),
    "aligned": lambda t: "".join(
        "".join(f"{c:>13}" for c in row) + " \n" for row in cells(t, missing="?")
    ),
    "spaces and decimal commas": lambda t: text(cells(t, european, missing="-"), " "),
    "all quoted": lambda t: text(cells(t), quoting=csv.QUOTE_ALL),
    "padded": lambda t: "".join(" , ".join(row) + "\n" for row in cells(t)),
    "padded and quoted": lambda t: "".join(
        ", ".join(f'"{c}"' for c in row) + "\n" for row in cells(t)
    ),
    "crlf": lambda t: text(cells(t), end="\r\n"),
    "cr": lambda t: text(cells(t), end="\r"),
    "blank lines": lambda t: text(cells(t), end="\r\r\n"),
    "no last newline": lambda t: text(cells(t)).rstrip(),
    "bom": lambda t: text(cells(t)).encode("utf-8-sig"),
    "utf-16": lambda t: text(cells(t), "\t", "\r\n").encode("utf-16"),
    "utf-16 without bom": lambda t: text(cells(t)).encode("utf-16-be"),
    "windows-1252": lambda t: text(cells(t, lambda n: f"{european(n)} €"), ";").encode("cp1252"),
    "gzip": lambda t: gzip.compress(text(cells(t)).encode()),
    "dollars": lambda t: text(cells(t, lambda n: f"${n:,.2f}", missing="#N/A")),
    "percent": lambda t: text(cells(t, lambda n: f"{n}%", missing="n/a")),
    "day first": lambda t: text(cells(t, european, lambda d: f"{d:%d.%m.%Y}"), ";"),
    "month first": lambda t: text(cells(t, day=lambda d: f"{d.month}/{d.day}/{d:%y}")),
    "month names": lambda t: text(cells(t, day=lambda d: f"{d:%b %d, %Y}")),
    "yes and no": lambda t: text(cells(t, flag=lambda f: "Yes" if f else "NO", level=any_case)),
    "title": lambda t: "Sales, by region\nsep=,\n\n" + text(cells(t)),
    "padded title": lambda t: text([["Sales 2024", *[""] * 5], [""] * 6, *cells(t), [""] * 6], ";"),
    "empty columns": lambda t: text(["", *row[:2], "", *row[2:], "", ""] for row in cells(t)),
    "empty rows": lambda t: text(line for row in cells(t) for line in (row, [""] * 6)),
    "index": lambda t: t.to_pandas().to_csv(),
    "r": lambda t: text(
        [t.columns, *([i, *row] for i, row in enumerate(cells(t)[1:], 1))],
        " ",
        quoting=csv.QUOTE_ALL,
    ),
    "notes with line breaks": lambda t: text(
        [f'say "{i}",\nplease' if i else "note", *row] for i, row in enumerate(cells(t))
    ),
    "stray quotes": lambda t: "".join(
        ",".join([f'{i}" pipe' if i else "note", *row]) + "\n" for i, row in enumerate(cells(t))
    ),
    "parquet": parquet,
    "parquet of text": lambda t: parquet(t.cast(pl.String)),
    "xlsx": xlsx,
    "xls": xls,
}
