"""What the commands that read a table and write a file share."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from fitline.errors import FitlineError
from fitline.files import staged
from fitline.load.folder import table_files
from fitline.params import convert
from fitline.project.yaml_files import parse_settings
from fitline.table.params import ReadParams

OTHER_FORMATS = (".xlsx", ".xls", ".parquet", ".json", ".gz", ".zip")


def read_params(settings: list[str], usual: Mapping[str, Any] = {}) -> ReadParams:
    """Those given with -S, and for the rest the `usual` ones."""
    given = parse_settings(settings, [f"read.{key}" for key in ReadParams.__struct_fields__])
    values = {key.removeprefix("read."): value for key, value in given.items()}
    return convert({**usual, **values}, ReadParams, "read.")


def check_apart(out: Path, data: Path, model: Path) -> None:
    inputs = [*table_files(data)[0], model] if data.exists() else [model]
    if data.resolve() in out.resolve().parents or (out.exists() and any(map(out.samefile, inputs))):
        raise FitlineError(
            f"--out {out} would write over the input or into it. Choose another path."
        )


def check_csv(out: Path) -> None:
    if out.suffix.lower() in OTHER_FORMATS:
        raise FitlineError(
            f"The output is CSV, so --out can't end in {out.suffix}. End it in .csv."
        )


@contextmanager
def opened(path: Path | None) -> Iterator[BinaryIO]:
    if path is None:
        yield sys.stdout.buffer
    elif path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        with path.open("wb") as file:
            yield file
    else:
        with staged(path.resolve()) as partial_path, partial_path.open("wb") as file:
            yield file
