"""The rows that a split covers: those with a target, and with a weight above 0."""

import numpy as np

from fitline.errors import FitlineError
from fitline.split.record import Split
from fitline.table.cells.values import floats
from fitline.table.part import Part


def covered(part: Part, split: Split) -> Part:
    target, weight = split.target, split.weight
    if target.gaps:
        part = part.filter(~np.isnan(floats(part.cells(target.name), target.meaning)))
    if weight is None:
        return part
    weights = floats(part.cells(weight.name), weight.meaning)
    if not (usable := weights >= 0).all():
        row = int(usable.argmin())
        value = "no value" if np.isnan(weights[row]) else f"{weights[row]:g}"
        raise FitlineError(
            f'{part.where(row)}: column "{weight.name}" has {value}, '
            "and a weight must be 0 or more."
        )
    return part.filter(weights > 0)
