"""Which columns of a triangle the earlier ones determine, judged against rounding error."""

from dataclasses import dataclass

import numpy as np

ROUNDING = 100 * np.finfo(float).eps


@dataclass(frozen=True)
class Dependence:
    kept: list[int]
    determined: dict[int, np.ndarray]  # a column's coefficients on the kept ones before it


def is_rounding_error(
    residual: float, size: float, coefficients: np.ndarray, sizes: np.ndarray
) -> bool:
    """Units and offsets don't matter: each column is allowed the error of its own size."""
    return bool(residual <= ROUNDING * (size + np.abs(coefficients) @ sizes))


def dependence(triangle: np.ndarray, sizes: np.ndarray) -> Dependence:
    """Goes from left to right, like R's `lm`, keeping the kept columns triangular."""
    work = triangle.copy()
    inverse = np.zeros_like(work)  # of the kept columns' triangle
    found = Dependence([], {})
    for column in range(len(work)):
        rank = len(found.kept)
        coefficients = inverse[:rank, :rank] @ work[:rank, column]
        rest = work[rank : column + 1, column:]  # what the kept columns don't explain
        residual = float(np.linalg.norm(rest[:, 0]))
        if is_rounding_error(residual, sizes[column], coefficients, sizes[found.kept]):
            found.determined[column] = coefficients
            continue
        if len(rest) > 1:  # a Householder reflection gathers the residual into one line
            mirror = rest[:, 0] / residual
            mirror[0] += np.copysign(1, mirror[0])
            rest -= np.outer(mirror, mirror @ rest / abs(mirror[0]))
        inverse[: rank + 1, rank] = np.append(-coefficients, 1) / rest[0, 0]
        found.kept.append(column)
    return found
