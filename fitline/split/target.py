"""Which column is to be predicted, and which holds the weights."""

from fitline.errors import FitlineError
from fitline.names import listed
from fitline.table.summary import Column, Summary

_HOLDS = {"flag": "yes/no", "text": "text", "time": "times of day"}


def choose_target(table: Summary, name: str | None) -> Column:
    """The last column must hold numbers. One that the user names may also hold yes/no or dates."""
    column = table.columns[-1] if name is None else table.column(name, "target")
    column.check()
    spelling = column.meaning.spelling
    if not column.is_quantity and (name is None or spelling in ("text", "time")):
        holds = "no values" if column.empty else _HOLDS.get(spelling, "dates")
        numeric = [other.name for other in table.columns if other.is_quantity]
        advice = f"Set `target` to a column of numbers: {listed(numeric)}."
        if not numeric:
            advice = "No column holds numbers. Check the file, or set `read.separator`."
        which = "The target" if name else "The last column"
        raise FitlineError(f'{which}, "{column.name}", holds {holds}. {advice}')
    if name is None and (column.is_row_number or (column.unnamed and column.gaps)):
        what = "numbers the rows" if column.is_row_number else "has no name"
        raise FitlineError(
            f'The last column, "{column.name}", {what}. Set `target` to the column to predict.'
        )
    return column


def choose_weight(table: Summary, name: str | None, target: Column) -> Column | None:
    if name is None:
        return None
    column = table.column(name, "weight")
    column.check()
    if column == target or not column.is_quantity:
        what = "is the target" if column == target else "holds no numbers"
        raise FitlineError(f'weight: "{column.name}" {what}.')
    return column
