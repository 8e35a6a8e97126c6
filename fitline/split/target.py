"""Choosing the target's column, and its two labels if it is a yes/no target."""

from collections.abc import Iterator

import numpy as np
from msgspec import structs
lazy import polars as pl

from fitline import names
from fitline.effects.labels import Labels
from fitline.errors import FitlineError
from fitline.fitting.response import families_with
from fitline.split.params import SplitParams
from fitline.table.cells.levels import level_keys, levels
from fitline.table.cells.marks import MISSING
from fitline.table.cells.values import values_of
from fitline.table.part import Part
from fitline.table.store import Table
from fitline.table.summary import NUMBERS, Column, Summary

_YES = ("yes", "y", "true", "t")


def choose_target(table: Table, params: SplitParams) -> tuple[Column, Labels | None]:
    """The last column must hold numbers or two labels. One that is named may also hold dates."""
    summary, is_named = table.summary, params.target is not None
    column = summary.column(params.target, "target") if params.target else summary.columns[-1]
    if column.problem:  # labels such as "0 days" and "never" look like numbers with a mistake
        as_text = structs.replace(column, meaning=column.as_levels, problem=None)
        column = as_text if len(_words(table, as_text)[0]) == 2 else column
    column.check()
    if not is_named and (column.is_row_number or (column.unnamed and column.gaps)):
        what = "numbers the rows" if column.is_row_number else "has no name"
        raise FitlineError(
            f'The last column, "{column.name}", {what}. Set `target` to the column to predict.'
        )
    spelling, needs_labels = column.meaning.spelling, params.family in families_with("positive")
    if spelling in ("text", "flag") and not column.empty:
        found, column = _words(table, column)
        return column, _two_labels(found, column, summary, params)
    if spelling in NUMBERS and needs_labels:
        return column, _two_labels(_numbers(table, column), column, summary, params)
    if needs_labels or not (column.is_quantity or (column.is_date and is_named)):
        holds = "no values" if column.empty else "dates" if column.is_date else "times"
        raise _unusable(summary, column, is_named, holds)
    return column, _labels_among_numbers(table, column) if params.family == "auto" else None


def _two_labels(found: list[str], column: Column, table: Summary, params: SplitParams) -> Labels:
    if len(found) == 2:
        return _in_order(found, column, params.positive)
    shown = names.listed(f'"{label}"' for label in found[:3])
    holds = f"more than two values, such as {shown}" if found[2:] else f"only {shown or 'gaps'}"
    if column.is_quantity or len(found) < 2:
        text = f'A yes/no target needs two values, and "{column.name}" holds {holds}.'
        raise FitlineError(f"{text} If a blank means no, fill it in." if column.gaps else text)
    holds = f"text with {holds} (a stray one may go in `read.missing`)"
    raise _unusable(table, column, params.target is not None, holds)


def _unusable(table: Summary, column: Column, is_named: bool, holds: str) -> FitlineError:
    numeric = [other.name for other in table.columns if other.is_quantity]
    advice = f"Set `target` to a column of two labels, or of numbers: {names.listed(numeric)}."
    if not numeric:
        advice = "No column holds numbers. Check the file, or set `read.separator`."
    which = "The target" if is_named else "The last column"
    return FitlineError(f'{which}, "{column.name}", holds {holds}. {advice}')


def _labels_among_numbers(table: Table, column: Column) -> Labels | None:
    """Two numbers are labels only if they are 0 and 1, or if their type is a category."""
    if not column.whole:
        return None
    found = _numbers(table, column)
    are_labels = found == ["0", "1"] or (column.is_category and len(found) == 2)
    return Labels(*found) if are_labels else None


def _parts(table: Table, column: Column) -> Iterator[Part]:
    return (table.store.read(stored, [column.name]) for stored in table.summary.parts)


def _numbers(table: Table, column: Column) -> list[str]:
    """The distinct values in order. It stops at the third."""
    found: list[float] = []
    for part in _parts(table, column):
        values = values_of(part, column.name, column.meaning)
        while len(found) < 3 and len(new := values[~np.isin(values, found) & ~np.isnan(values)]):
            found.append(float(new[0]) + 0.0)
        if len(found) == 3:
            break
    return [repr(value).removesuffix(".0") for value in sorted(found)]


def _words(table: Table, column: Column) -> tuple[list[str], Column]:
    """The distinct labels in order of name, and the column with any gaps that they reveal.

    Beside two other labels, a word such as NA or None is a gap. It stops after the third.
    """
    by_key: dict[str, str] = {}
    for part in _parts(table, column):
        shown = levels(part.cells(column.name).unique(maintain_order=True), column.meaning)
        for key, label in zip(level_keys(shown, column.meaning), shown, strict=True):
            by_key.setdefault(key, label)
        if sum(label not in MISSING for label in by_key.values()) > 2:
            break
    filled = sorted(filter(None, by_key.values()), key=names.key)
    if len(filled) > 2 or column.meaning.spelling == "flag":
        filled = [label for label in filled if label not in MISSING]
    return filled, structs.replace(column, gaps=column.gaps or len(filled) < len(by_key))


def _in_order(found: list[str], column: Column, positive: str | None) -> Labels:
    earlier, later = found
    is_reversed = names.key(earlier) in _YES and names.key(later) not in _YES
    if positive is not None:
        is_reversed = _is_label(positive, earlier, column)
        if not is_reversed and not _is_label(positive, later, column):
            raise FitlineError(
                f'positive: "{column.name}" holds "{earlier}" and "{later}", and no "{positive}".'
            )
    return Labels(later, earlier) if is_reversed else Labels(earlier, later)


def _is_label(typed: str, label: str, column: Column) -> bool:
    """As in the column, letter case doesn't count, yes is true, and 1.0 is 1."""
    shown = levels(pl.Series([typed, label]), column.meaning)
    return level_keys(shown, column.meaning).n_unique() == 1
