"""How much each effect moves the predictions of the training rows."""

import numpy as np

from fitline.effects.design import Design
from fitline.model.file import Strength


def strengths(design: Design, weights: np.ndarray, gram: np.ndarray) -> list[Strength]:
    """`gram` is that of [1 X]."""
    found = []
    for name, columns in design.group_columns().items():
        own = weights[columns]
        mean = gram[0, columns] @ own / gram[0, 0]
        variance = own @ gram[np.ix_(columns, columns)] @ own / gram[0, 0] - mean**2
        found.append(
            Strength(
                name, float(np.sqrt(max(variance, 0))), float(mean), int(np.count_nonzero(own))
            )
        )
    return found
