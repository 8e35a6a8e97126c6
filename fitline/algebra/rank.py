"""Which columns of a triangle the earlier ones determine, judged against rounding error."""

from dataclasses import dataclass

import numpy as np

from fitline.algebra.triangle import solve

ROUNDING = 100 * float(np.finfo(float).eps)
NEGLIGIBLE = 1e-6  # a column's share in one that it helps to determine


@dataclass(frozen=True)
class Dependence:
    kept: list[int]
    determined: dict[int, np.ndarray]  # a column's coefficients on the kept ones before it

    def null_space(self) -> np.ndarray:
        """Each column is a change of the coefficients that changes no row's prediction."""
        basis = np.zeros((len(self.kept) + len(self.determined), len(self.determined)))
        for index, (column, coefficients) in enumerate(self.determined.items()):
            basis[column, index] = 1
            basis[self.kept[: len(coefficients)], index] = -coefficients
        return basis


def is_rounding_error(
    residual: float, noise: float, coefficients: np.ndarray, noises: np.ndarray
) -> bool:
    """Units and offsets don't matter: each column is allowed its own rounding error."""
    return bool(residual <= noise + np.abs(coefficients) @ noises)


def dependence(triangle: np.ndarray, noises: np.ndarray) -> Dependence:
    """Goes from left to right, like R's `lm`, keeping the kept columns triangular."""
    norms = np.linalg.norm(triangle, axis=0)
    suspect_below = np.maximum(0.01 * norms, 1000 * noises[: len(triangle)])
    if (np.abs(triangle.diagonal()) > suspect_below).all():
        return Dependence(list(range(len(triangle))), {})
    work, factor = triangle.copy(), np.zeros_like(triangle, order="F")
    found = Dependence([], {})
    for column in range(len(work)):
        rank = len(found.kept)
        rest = work[rank : column + 1, column:]  # what the kept columns don't explain
        residual = float(np.linalg.norm(rest[:, 0]))
        if residual <= suspect_below[column]:
            coefficients = solve(factor[:rank, :rank], work[:rank, column])
            if is_rounding_error(residual, noises[column], coefficients, noises[found.kept]):
                takes_part = np.abs(coefficients) * norms[found.kept] > NEGLIGIBLE * norms[column]
                found.determined[column] = coefficients * takes_part
                continue
        if len(rest) > 1:  # a Householder reflection gathers the residual into one line
            mirror = rest[:, 0] / residual
            mirror[0] += np.copysign(1, mirror[0])
            rest -= np.outer(mirror, mirror @ rest / abs(mirror[0]))
        factor[: rank + 1, rank] = work[: rank + 1, column]
        found.kept.append(column)
    return found
