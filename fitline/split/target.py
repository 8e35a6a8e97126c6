"""Which column is to be predicted."""

from fitline.errors import FitlineError
from fitline.names import listed
from fitline.table.summary import NUMBER_READINGS, Column, Table

_HOLDS = {"flag": "yes/no", "text": "text", "time": "times of day"}


def choose_target(table: Table, name: str | None) -> Column:
    """The last column must hold numbers. One that the user names may also hold yes/no or dates."""
    column = table.columns[-1] if name is None else table.column(name, "target")
    usable = column.reading in NUMBER_READINGS or (name and column.reading not in ("text", "time"))
    if not usable:
        holds = "no values" if column.empty else _HOLDS.get(column.reading, "dates")
        numeric = [other.name for other in table.columns if other.reading in NUMBER_READINGS]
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
    column.check()
    return column
