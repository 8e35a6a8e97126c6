"""How finely a column's values were stored, as float32 or with so many digits."""

from collections.abc import Mapping

import numpy as np

from fitline.effects.design import Design

SAMPLE = 64
MOST_SHARE = 1e-4  # of a column's spread. Values that are coarser may well be exact
FEWEST_DECIMALS = 3  # with fewer, as in an amount of money, they are taken as exact
USUAL_ERROR = 0.35  # of a step: a little above the root mean square of an even error
_POWERS = 10.0 ** np.arange(16)[:, None]


@np.errstate(all="ignore")
def rounding_error(values: np.ndarray) -> float:
    """The usual error of these values, judged by the coarsest format that would give them all."""
    sample = values[:: len(values) // SAMPLE + 1]
    sizes = np.abs(sample[sample != 0])
    if not len(sizes):
        return 0.0
    steps = np.zeros(len(sizes))
    singles = sizes.astype(np.float32)
    is_single = (singles == sizes).all() or all(map(_reads_back, singles, sizes, strict=True))
    if is_single and ((sizes % 1).any() or sizes.max() > 2**24):  # small whole numbers are exact
        steps = np.spacing(singles).astype(float)
    if 0 < (last_decimal := _last_place(sizes)) <= 10.0**-FEWEST_DECIMALS:
        decades = 10 ** np.floor(np.log10(sizes))
        last_digits = _last_place(sizes / decades) * decades
        steps = np.maximum(steps, last_digits).clip(last_decimal)
    return float(min(USUAL_ERROR * np.sqrt(np.mean(steps**2)), MOST_SHARE * sample.std()))


def term_roundings(design: Design, errors: Mapping[str, float], rows: int) -> list[float]:
    """The norm of that error in each column of [1 X y] that is a number as the table has it.

    A power has none: it is computed from the rounded value, so rounding hides no dependence of it.
    """
    plain = {number.name: errors.get(number.name, 0) for number in design.numbers if not number.log}
    norms = [0.0] * (design.width + 1)
    for column, term in enumerate(design.terms()):
        if len(term) == 1 and term[0].centre is not None:
            norms[column] = plain.get(term[0].feature, 0) * rows**0.5
    return norms


def _reads_back(single: np.float32, value: float) -> bool:
    """Whether the value is this float32 after it has been written as text."""
    return float(np.format_float_scientific(single)) == value


def _last_place(sizes: np.ndarray) -> float:
    """The largest of 1, 0.1, 0.01 and so on that all are multiples of, or else 0."""
    errors = np.abs(np.rint(sizes * _POWERS) / _POWERS - sizes)
    is_multiple = (errors <= 1e-15 * sizes).all(axis=1)
    return float(1 / _POWERS[is_multiple.argmax(), 0]) if is_multiple.any() else 0.0
