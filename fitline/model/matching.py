"""Finding a model's columns in another table, and how that table spells them."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from msgspec import structs

from fitline import names
from fitline.effects.features import Calendar, Feature, Number
from fitline.errors import FitlineError
from fitline.model.file import ModelFile
from fitline.table.cells.numbers import is_symbol, without_unit
from fitline.table.cells.values import floats
from fitline.table.columns import decide
from fitline.table.examine import examine
from fitline.table.params import ReadParams
from fitline.table.part import Part
from fitline.table.summary import Column, Meaning, kin


def match_columns(needed: Sequence[str], present: Sequence[str], source: str) -> dict[str, str]:
    """The table's own name for each column that is needed."""
    # A name that is exactly one feature's can't also stand for another: X is not x.
    spare = sorted(set(present) - set(needed))
    inexact = set(needed) - set(present)
    if lacking := [name for name in needed if name in inexact and not names.matches(name, spare)]:
        raise FitlineError(
            f"{source} lacks {names.counted(len(lacking), 'column')} that the model needs: "
            f"{names.listed(lacking, 50)}. It has: {names.listed(present, 20)}."
        )
    return {name: names.find(name, spare, source) if name in inexact else name for name in needed}


def spelt_columns(
    model: ModelFile, present: Sequence[str], sample: Part, read: ReadParams, separator: str | None
) -> dict[str, Column]:
    """How a table spells each column that the model needs, and the target if it has that too."""
    target = model.encoding.target
    found = match_columns(model.columns, present, sample.origin.sources[0])
    spare = [name for name in sample.names if name not in found.values()]
    if spellings := names.matches(model.target, spare):
        found.setdefault(target.column, spellings[0])
    features = [*model.inputs, target] if target.column in found else model.inputs
    columns = _sampled_columns(features, found, sample, read, separator)
    _check_columns(model.inputs, columns, sample)
    return columns


def matched(
    model: ModelFile, columns: Mapping[str, Column], missing: Sequence[str] = ()
) -> ModelFile:
    """The model for a table with these in place of its columns, and more marks for missing."""

    def own[F: Feature](feature: F) -> F:
        return adapted(feature, columns[feature.column], missing)

    design, forecast = model.encoding, model.forecast
    design = structs.replace(
        design,
        target=own(design.target) if design.target.column in columns else design.target,
        features=[own(feature) for feature in design.features],
        complete=[],
        exposure=own(design.exposure) if design.exposure else None,
    )
    if forecast:
        time, series = own(forecast.horizon.time), [own(key) for key in forecast.horizon.series]
        forecast = structs.replace(
            forecast,
            horizon=structs.replace(forecast.horizon, time=time, series=series),
            planned=[columns[name].name for name in forecast.planned],
        )
    return structs.replace(model, encoding=design, forecast=forecast)


def adapted[F: Feature](feature: F, column: Column, missing: Sequence[str]) -> F:
    """It keeps its type, unit, zone and century. Only its spelling is the table's."""
    own, found = feature.meaning, column.meaning.spelling
    spelling = found if found in kin(own.spelling) else own.spelling
    meaning = structs.replace(own, spelling=spelling, missing=(*own.missing, *missing))
    if column.meaning.dash_is_zero and not getattr(feature, "filled", 0):  # or a dash was a gap
        meaning = structs.replace(meaning, dash_is_zero=True)
    return structs.replace(feature, column=column.name, meaning=meaning)


def _sampled_columns(
    features: Sequence[Feature],
    found: Mapping[str, str],
    sample: Part,
    read: ReadParams,
    separator: str | None,
) -> dict[str, Column]:
    """How a sample of new rows spells each feature's column. A typed one has no spelling."""
    meanings = {found[feature.column]: feature.meaning for feature in features}
    with_cells = (name for name in meanings if name not in sample.arrays)
    as_text = [name for name in with_cells if sample.columns[name].dtype == pl.String]
    spelt = {name: meanings[name] for name in as_text if meanings[name].spelling != "text"}
    bare = sample.with_columns({n: without_unit(sample.cells(n), m.unit) for n, m in spelt.items()})
    tallies = {n: examine(bare, n, [*m.missing, *read.missing])[0] for n, m in spelt.items()}
    known = {name: meaning.spelling for name, meaning in spelt.items()}
    decided = {column.name: column for column in decide(tallies, read, separator, known)}
    return {name: decided.get(own, Column(own, Meaning("text"))) for name, own in found.items()}


def _check_columns(
    features: Sequence[Feature], columns: Mapping[str, Column], sample: Part
) -> None:
    """Any cell may be a level, but a number or a date must be one, and in the model's unit."""
    for feature in features:
        if isinstance(feature, Number | Calendar):
            columns[feature.column].check()
        if isinstance(feature, Number):
            _check_unit(feature, columns[feature.column], sample)


def _check_unit(feature: Number, column: Column, sample: Part) -> None:
    trained_in, given_in = feature.meaning.unit, column.meaning.unit
    source = sample.origin.sources[0]
    if given_in and given_in != trained_in and (trained_in or not is_symbol(given_in)):
        raise FitlineError(
            f'{source}: column "{column.name}" is in {given_in}, '
            f"but the model was trained on {trained_in or 'bare numbers'}."
        )
    if {trained_in, given_in} != {"", "%"}:
        return
    # We read 12% as 12, but a workbook stores it as 0.12.
    sizes = np.abs(floats(sample.cells(column.name), adapted(feature, column, ()).meaning))
    if not (sizes > 0).any():
        return
    trained, given = abs(feature.back(np.array(feature.fill))), sizes[sizes > 0].mean()
    with_sign, without = (trained, given) if trained_in else (given, trained)
    if without < min(1, with_sign / 10):
        raise FitlineError(
            f'{source}: column "{column.name}" is about 100 times off the training values, '
            f"whose mean is {trained:.3g}. A cell such as 12% is read as 12, not as 0.12."
        )
