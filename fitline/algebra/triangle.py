"""A table's triangle: the R of its QR factorisation.

If A = QR then |Av| = |Rv| for every v, so the few rows of R stand in for all the rows of A in
any least-squares question. Unlike AᵀA, they do so without losing half the digits.
"""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np


def triangle(*blocks: np.ndarray) -> np.ndarray:
    """The square triangle of these rows, stacked. The blocks may be triangles themselves."""
    rows = np.vstack([_shortened(block) for block in blocks])
    # The triangle of a few rows ends in lines of zeros, which would cost as much as any other.
    factor = np.linalg.qr(rows[rows.any(axis=1)], mode="r")
    return np.pad(factor, ((0, rows.shape[1] - len(factor)), (0, 0)))


def lower_triangle(rows: np.ndarray) -> np.ndarray:
    """The square lower triangle L with LᵀL = rowsᵀ·rows."""
    return triangle(rows[:, ::-1])[::-1, ::-1]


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


def cholesky(gram: np.ndarray) -> np.ndarray:
    """The triangle R with RᵀR = gram. After rounding, a singular one needs a nudge."""
    norms = np.sqrt(gram.diagonal())
    units = np.where(norms > 0, norms, 1)
    balanced = gram / units / units[:, None]
    for nudge in (0, 1e-13, 1e-11):
        np.fill_diagonal(balanced, 1 + nudge)
        with suppress(np.linalg.LinAlgError):
            return np.linalg.cholesky(balanced, upper=True) * norms
    raise np.linalg.LinAlgError("not a Gram matrix")


def solve(factor: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Back substitution, by halves. NumPy has none, and importing SciPy's would take longer."""
    if len(factor) <= 64:
        return np.linalg.solve(factor, right)
    half = len(factor) // 2
    lower = solve(factor[half:, half:], right[half:])
    upper = solve(factor[:half, :half], right[:half] - factor[:half, half:] @ lower)
    return np.concatenate([upper, lower])


def solve_transposed(factor: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Turned upside down, the transpose is an upper triangle again."""
    return solve(np.ascontiguousarray(factor.T[::-1, ::-1]), right[::-1])[::-1]


def inverse(factor: np.ndarray) -> np.ndarray:
    if len(factor) <= 64:
        return np.linalg.inv(factor)
    half = len(factor) // 2
    whole = np.zeros_like(factor)
    whole[:half, :half], whole[half:, half:] = (
        inverse(factor[:half, :half]),
        inverse(factor[half:, half:]),
    )
    whole[:half, half:] = -(whole[:half, :half] @ factor[:half, half:]) @ whole[half:, half:]
    return whole


def to_rows(lower: np.ndarray) -> list[list[float]]:
    """A lower triangle without its zeros."""
    return [line[: index + 1].tolist() for index, line in enumerate(lower)]


def from_rows(rows: list[list[float]]) -> np.ndarray:
    lower = np.zeros((len(rows), len(rows)))
    for index, row in enumerate(rows):
        lower[index, : index + 1] = row
    return lower


def widened(array: np.ndarray, places: Sequence[int], size: int) -> np.ndarray:
    """A vector or a square matrix, spread over these places of a larger one of zeros."""
    wide = np.zeros((size,) * array.ndim)
    wide[np.ix_(*[places] * array.ndim)] = array
    return wide
