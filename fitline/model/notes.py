"""What the notes about a fit share: odd rows, and advice on `drop`."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from msgspec import Struct

from fitline.effects.design import Design
from fitline.effects.features import Inputs
from fitline.names import listed, setting
from fitline.notes import Note, public_place
from fitline.table.cells.typed import as_typed
from fitline.table.part import Part

DROPPED = "named in drop"  # a reason for leaving a column out
FEW = 5  # rows


def drop_setting(left_out: Mapping[str, str], more: Iterable[str]) -> str:
    """The user's `drop` with more columns in it, for a note to suggest."""
    return setting("drop", [*(name for name, why in left_out.items() if why == DROPPED), *more])


class OddRow(Struct, frozen=True):
    """A row far from the fit or from the mean, and its most unusual cell."""

    error: float  # squared, and weighted
    actual: float
    predicted: float
    where: str
    column: str
    cell: str


def odd_cells(
    design: Design, rows: Part, inputs: Inputs, actual: np.ndarray
) -> list[tuple[str, str, str]]:
    """Where each row is, and the column and text of its cell that lies furthest out."""
    with np.errstate(divide="ignore", invalid="ignore"):  # a test row may have no logarithm
        target = np.nan_to_num(design.target.forward(actual), nan=-np.inf)
    numbers = [(number, inputs[number.name]) for number in design.numbers]
    if not numbers or not design.target.labels:  # a rare label is no odd cell
        numbers.insert(0, (design.target, target))
    # In standard deviations. A constant column is never far out.
    distances = [np.abs(values - number.fill) / (number.sd or np.inf) for number, values in numbers]
    columns = [numbers[furthest][0].column for furthest in np.argmax(distances, axis=0)]
    return [
        (rows.where(row), column, as_typed(rows.cell(row, column)).removesuffix(" 00:00:00"))
        for row, column in enumerate(columns)
    ]


def the_few_behind(rss: float, rows: int, worst: Sequence[OddRow]) -> list[OddRow]:
    """Those of the worst rows that make most of the RSS, if each is out of all proportion."""
    worst = sorted(worst, key=lambda row: -row.error)
    for count in range(min(len(worst), FEW, rows // 10), 0, -1):
        rest = rss - sum(row.error for row in worst[:count])
        if rest < rss / 2 and worst[count - 1].error > 50 * rest / (rows - count):
            return worst[:count]
    return []


def naming(sentence: str, rows: Sequence[OddRow]) -> Note:
    """`sentence` has {} where the rows go."""
    shown = listed((f'{row.where} ({row.column} is "{row.cell}")' for row in rows), FEW, "; ")
    public = listed((f"{public_place(row.where)} (see {row.column})" for row in rows), FEW, "; ")
    return Note(sentence.format(shown), sentence.format(public))
