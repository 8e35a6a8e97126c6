"""Finding a model's columns in a new table, and how that table spells them."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from msgspec import structs

from fitline import names
from fitline.effects.design import Number
from fitline.errors import FitlineError
from fitline.load.source import Source
from fitline.model.file import ModelFile
from fitline.model.predictor import Predictor
from fitline.params import Read
from fitline.table.cells.values import floats
from fitline.table.columns import decide
from fitline.table.part import Batch
from fitline.table.summary import Column
from fitline.table.tally import examine


def match_columns(needed: Sequence[str], present: Sequence[str], source: str) -> dict[str, str]:
    """The table's own name for each column that is needed."""
    # A name that is exactly one feature's can't also stand for another: X is not x.
    spare = [name for name in present if name not in needed]
    inexact = [name for name in needed if name not in present]
    if lacking := [name for name in inexact if not names.matches(name, spare)]:
        raise FitlineError(
            f"{source} lacks {names.counted(len(lacking), 'column')} that the model needs: "
            f"{names.listed(lacking, 50)}. It has: {names.listed(present, 20)}."
        )
    return {name: names.find(name, spare, source) if name in inexact else name for name in needed}


def predictor_for(
    model: ModelFile, found: dict[str, str], sample: Batch, read: Read, source: Source | None = None
) -> Predictor:
    """Each column keeps the model's type. The sample shows only how numbers and dates are spelt."""
    encoding = structs.replace(model.encoding, missing=model.encoding.missing + read.missing)
    # A column that comes with a type has no spelling to work out.
    spelt = {name for name, kind in sample.frame.schema.items() if kind == pl.String}
    known = {
        found[f.name]: f.reading
        for f in encoding.features
        if found[f.name] in spelt and f.reading != "text"
    }
    tallies = {name: examine(sample, name, encoding.missing)[0] for name in known}
    decided = {column.name: column for column in decide(tallies, read, source, known)}
    columns = {name: decided.get(own, Column(own, "text")) for name, own in found.items()}
    for feature in encoding.features:
        if isinstance(feature, Number):
            columns[feature.name].check()
            _check_unit(feature, columns[feature.name], sample, encoding.missing)
    return Predictor(structs.replace(model, encoding=encoding.reading(columns)))


def _check_unit(feature: Number, column: Column, sample: Batch, missing: list[str]) -> None:
    if feature.unit and column.unit and feature.unit != column.unit:
        raise FitlineError(
            f'{sample.source}: column "{column.name}" is in {column.unit}, '
            f"but the model was trained on {feature.unit}."
        )
    if {feature.unit, column.unit} != {"", "%"}:
        return
    # We read 12% as 12, but a workbook stores it as 0.12.
    sizes = np.abs(floats(sample.cells(column.name), column.reading, missing))
    if not (sizes > 0).any():
        return
    trained = np.exp(feature.fill) if feature.log else abs(feature.fill)
    given = sizes[sizes > 0].mean()
    with_sign, without = (trained, given) if feature.unit else (given, trained)
    if without < min(1, with_sign / 10):
        raise FitlineError(
            f'{sample.source}: column "{column.name}" is about 100 times off the training values, '
            f"whose mean is {trained:.3g}. A cell such as 12% is read as 12, not as 0.12."
        )
