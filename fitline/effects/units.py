"""From coefficients of centred terms to those of the columns as the user has them."""

import math
from collections import Counter
from itertools import product

import numpy as np

from fitline.effects.design import Encoding


def expansion(encoding: Encoding, sign: int = -1) -> np.ndarray:
    """Column j holds term j multiplied out: (x − c)² is c² − 2c·x + x².

    With `sign` = 1 it is the inverse, which writes x² as terms of (x − c).
    """
    first = int(encoding.intercept)
    matrix = np.eye(first + len(encoding.terms))
    if not encoding.intercept:  # nothing was centred
        return matrix
    centres = encoding.centres
    place = {
        term.columns: index for index, term in enumerate(encoding.terms, 1) if term.code is None
    }
    for columns, index in list(place.items()):
        powers = Counter(columns)
        for lower in product(*(range(power + 1) for power in powers.values())):
            pairs = list(zip(powers.items(), lower, strict=True))
            divisor = tuple(name for (name, _), kept in pairs for _ in range(kept))
            matrix[place[divisor] if divisor else 0, index] = math.prod(
                math.comb(power, kept) * (sign * centres[name]) ** (power - kept)
                for (name, power), kept in pairs
            )
    return matrix
