"""fitline predict"""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import polars as pl

from fitline import names
from fitline.api import Model
from fitline.errors import FitlineError
from fitline.load.formats import open_source, table_files
from fitline.load.source import Piece, Source, Wanted
from fitline.model.matching import match_columns, predictor_for
from fitline.model.output import OUTPUT, Substitutions, predict_batch
from fitline.model.predictor import Predictor
from fitline.params import Read, convert
from fitline.project.commands.settings import parse_settings
from fitline.project.files import staged
from fitline.table.cells.values import as_text
from fitline.table.passes import map_parts

_FORMULA = r"^(?:\s*[=+\-@＝＋－＠]|[\t\r])"
_NUMBER = r"^\s*[-+][0-9.,]+(?:[eE][-+]?[0-9]+)?\s*$"


def run(data: Path, model: Path, out: Path | None, keep: list[str], settings: list[str]) -> None:
    given = parse_settings(settings, [f"read.{key}" for key in Read.__struct_fields__])
    read = convert(
        {key.removeprefix("read."): value for key, value in given.items()}, Read, "read."
    )
    loaded = Model.load(model)
    files = table_files(data)
    if out and (
        data.resolve() in out.resolve().parents
        or (out.exists() and any(map(out.samefile, [*files, model])))
    ):
        raise FitlineError(
            f"--out {out} would write over the input or into it. Choose another path."
        )
    wanted = Wanted(loaded.columns, loaded.target, loaded.file.encoding.positions)
    substitutions = Substitutions()
    with _output(out) as output:
        for index, path in enumerate(files):
            source = open_source(path, read, wanted)
            kept = [names.find(name, source.names, "--keep") for name in keep]
            results = _predict_file(loaded, source, read, kept)
            if index == 0:
                header = names.unique_names([*OUTPUT, *kept])
                output.write(
                    _csv([_defused(pl.Series([name])) for name in header[3:] + header[:3]])
                )
            for text, found in results:
                output.write(text)
                substitutions += found
            for note in source.notes:
                print(note, file=sys.stderr)
    substitutions.log()


def _predict_file(
    model: Model, source: Source, read: Read, kept: list[str]
) -> Iterator[tuple[bytes, Substitutions]]:
    found = match_columns(model.columns, source.names, source.path)
    pieces = iter(source.pieces(source.names))
    first = next(pieces, None)
    if first is None:
        return iter(())
    sample = first.read()
    work = partial(_predict_piece, predictor_for(model.file, found, sample, read, source), kept)
    return map_parts(work, chain([Piece(lambda: sample)], pieces), "predicting")


def _predict_piece(
    predictor: Predictor, kept: list[str], piece: Piece
) -> tuple[bytes, Substitutions]:
    batch = piece.read()
    frame, substitutions = predict_batch(predictor, batch)
    return _csv([*(_defused(as_text(batch.cells(name))) for name in kept), *frame]), substitutions


def _defused(cells: pl.Series) -> pl.Series:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    is_formula = cells.str.contains(_FORMULA) & ~cells.str.contains(_NUMBER)
    return ("'" + cells).zip_with(is_formula.fill_null(False), cells)


def _csv(columns: list[pl.Series]) -> bytes:
    buffer = io.BytesIO()
    pl.DataFrame({str(index): cells for index, cells in enumerate(columns)}).write_csv(
        buffer, include_header=False
    )
    return buffer.getvalue()


@contextmanager
def _output(path: Path | None) -> Iterator[BinaryIO]:
    if path is None:
        yield sys.stdout.buffer
    elif path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        with path.open("wb") as file:
            yield file
    else:
        with staged(path.resolve()) as partial_path, partial_path.open("wb") as file:
            yield file
