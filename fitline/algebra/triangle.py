"""A table's triangle: the R of its QR factorisation.

If A = QR then |Av| = |Rv| for every v, so the few rows of R stand in for all the rows of A in
any least-squares question. Unlike AᵀA, they do so without losing half the digits.
"""

import numpy as np


def triangle(*blocks: np.ndarray) -> np.ndarray:
    """The square triangle of these rows, stacked. The blocks may be triangles themselves."""
    rows = np.vstack([_shortened(block) for block in blocks])
    # The triangle of a few rows ends in lines of zeros, which would cost as much as any other.
    factor = np.linalg.qr(rows[rows.any(axis=1)], mode="r")
    return np.pad(factor, ((0, rows.shape[1] - len(factor)), (0, 0)))


def _shortened(block: np.ndarray) -> np.ndarray:
    """A tall block as the stacked triangles of its slices.

    Slices fit in the cache, and NumPy lets other threads run only during a call that factors
    more than 500 columns in all.
    """
    rows, width = block.shape
    slices = 500 // width + 1
    height = rows // slices
    if slices == 1 or height < 2 * width:
        return block
    stack = block[: slices * height].reshape(slices, height, width)
    return np.vstack([*np.linalg.qr(stack, mode="r"), block[slices * height :]])
