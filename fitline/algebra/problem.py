"""The least-squares problem that every solver is given."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fitline.algebra.descent import Bowl, bowl
from fitline.algebra.lasso import even_lasso
from fitline.algebra.rank import Dependence, dependence, is_rounding_error
from fitline.algebra.squares import Gram, Squares, means
from fitline.algebra.triangle import cholesky, inverse, lower_triangle, solve, widened


@dataclass(frozen=True)
class Problem:
    """Minimise RSS / 2n + l1 · Σ|w| + l2/2 · |w|², on scaled terms.

    Arrays follow the columns of `squares`: the ones (given an intercept), the terms, the target.
    Coefficients belong to the centred terms, and weights to the scaled ones.

    For the penalty, each baseline has a term and a weight too, or it would be the level that all
    others shrink towards. That term is a combination of the others, which take over its weight.
    """

    squares: Squares
    rows: int
    intercept: bool
    offsets: np.ndarray
    scales: np.ndarray
    noises: np.ndarray  # how far rounding may have moved each column
    target_variance: float
    baselines: np.ndarray  # B, coefficients × baselines: each column gives a baseline's scaled term
    l2: float = 0.0
    l1: float = 0.0
    roughness: np.ndarray | None = None  # P, which adds cᵀPc to the RSS of the coefficients c

    @staticmethod
    def of_roughness(squares: Squares, rows: int, roughness: np.ndarray) -> Problem:
        """A problem with an intercept and no other penalty, in which scaling plays no part."""
        zeros = np.zeros(len(roughness))
        return Problem(
            squares=squares,
            rows=rows,
            intercept=True,
            offsets=zeros,
            scales=zeros + 1,
            noises=zeros,
            target_variance=0.0,
            baselines=np.zeros((len(roughness) - 1, 0)),
            roughness=roughness,
        )

    @property
    def size(self) -> int:
        """How many coefficients there are."""
        return len(self.scales) - 1

    @property
    def terms(self) -> slice:
        """The coefficients but the intercept, which has no penalty."""
        return slice(1 if self.intercept else 0, self.size)

    @property
    def is_penalised(self) -> bool:
        return bool(self.l1 or self.l2) or self.roughness is not None

    def select(self, kept: list[int]) -> Problem:
        columns = [*kept, self.size]
        return replace(
            self,
            squares=self.squares.select(columns),
            offsets=self.offsets[columns],
            scales=self.scales[columns],
            noises=self.noises[columns],
            baselines=self.baselines[kept],
            roughness=None if self.roughness is None else self.roughness[np.ix_(columns, columns)],
        )

    def scaled_rows(self, rows: np.ndarray) -> np.ndarray:
        """Scaling is linear, so these may be rows of the table or of a triangle."""
        return (rows - np.outer(rows[:, 0], self.offsets)) / self.scales

    def scaled_triangle(self) -> np.ndarray:
        """[A b], for the loss ½|Aw − b|² of the weights."""
        return self.scaled_rows(self.penalised.triangle) / np.sqrt(self.rows)

    def bowl(self) -> Bowl:
        scaled = self.scaled_triangle()
        return bowl(scaled[:, :-1], scaled[:, -1])

    @cached_property
    def penalised(self) -> Squares:
        return self._smoothed.penalised(self._ridge_penalty()) if self.l2 else self._smoothed

    @property
    def _smoothed(self) -> Squares:
        """The squares with the roughness alone."""
        return self.squares if self.roughness is None else Gram(self.squares.gram + self.roughness)

    def _ridge_penalty(self) -> np.ndarray:
        """The matrix of the ridge penalty on the coefficients.

        If the terms have the weights u and the baselines v, the least |u|² + |v|² with u + Bv = w
        is wᵀ(I + BBᵀ)⁻¹w. Woodbury's identity gives that inverse.
        """
        terms, baselines = self.terms, self.baselines[self.terms]
        inner = np.eye(baselines.shape[1]) + baselines.T @ baselines
        on_weights = np.eye(len(baselines)) - baselines @ np.linalg.solve(inner, baselines.T)
        penalty = np.zeros((self.size + 1, self.size + 1))
        penalty[terms, terms] = on_weights * np.outer(self.scales[terms], self.scales[terms])
        return self.rows * self.l2 * penalty

    @cached_property
    def optimum(self) -> np.ndarray:
        if self.l1:
            return self.from_slopes(self._lasso_weights)
        triangle = self.penalised.triangle
        return solve(triangle[:-1, :-1], triangle[:-1, -1])

    @cached_property
    def root(self) -> np.ndarray:
        """The lower triangle L with LᵀL = (XᵀX + penalty)⁻¹, over the terms that have a weight."""
        return self._lasso_root() if self.l1 else inverse(self.penalised.triangle[:-1, :-1]).T

    def _lasso_root(self) -> np.ndarray:
        active, gram = np.flatnonzero(self._lasso_weights), self.correlations[0]
        weights_root = np.zeros((len(gram), len(active)))
        weights_root[active] = inverse(cholesky(gram[np.ix_(active, active)]))
        root = self._without_baselines(weights_root).T / self.scales[self.terms]
        if self.intercept:  # it is the target's mean, less what the slopes give at the terms' means
            root = np.column_stack([-root @ means(self.squares)[1:-1], root])
            root = np.vstack([np.eye(1, self.size), root])
        return lower_triangle(root) / np.sqrt(self.rows)

    @cached_property
    def _lasso_weights(self) -> np.ndarray:
        return even_lasso(*self.correlations, self.l1)

    def dependence(self, roundings: np.ndarray | float = 0) -> Dependence:
        return dependence(self.squares.triangle[:-1, :-1], self.noises + roundings)

    def any_optimum(self, with_root: bool) -> tuple[np.ndarray, np.ndarray | None, np.ndarray]:
        """An optimum, its root, and as columns the moves that lead to any other optima."""
        if self.is_penalised or not (found := self.dependence()).determined:
            return self.optimum, self.root if with_root else None, np.zeros((self.size, 0))
        full_rank = self.select(found.kept)
        root = widened(full_rank.root, found.kept, self.size) if with_root else None
        return widened(full_rank.optimum, found.kept, self.size), root, found.null_space()

    @property
    def unpenalised_root(self) -> np.ndarray:
        return inverse(self.squares.triangle[:-1, :-1]).T if self.is_penalised else self.root

    @cached_property
    def used_freedom(self) -> float:
        """The number of coefficients, in which a penalised one counts as a fraction."""
        if not self.is_penalised:
            return self.size
        return float(np.sum((self.root @ self.squares.gram[:-1, :-1]) * self.root))

    def with_baselines(self, of_terms: np.ndarray) -> np.ndarray:
        """Extends an array over the scaled terms to the baselines, along its first axis."""
        return np.concatenate([of_terms, self.baselines[self.terms].T @ of_terms])

    def _without_baselines(self, weights: np.ndarray) -> np.ndarray:
        """Weights of the terms alone, which give the same fit."""
        of_terms, of_baselines = np.split(weights, [self.size - self.terms.start])
        return of_terms + self.baselines[self.terms] @ of_baselines

    @cached_property
    def correlations(self) -> tuple[np.ndarray, np.ndarray]:
        """XᵀX/n with the penalty, and Xᵀy/n, of the centred and scaled terms and baselines."""
        gram, first = self._smoothed.gram, self.terms.start
        if self.intercept:
            gram = gram[1:, 1:] - np.outer(gram[0, 1:], gram[0, 1:] / gram[0, 0])
        gram = gram / (self.rows * np.outer(self.scales[first:], self.scales[first:]))
        of_terms = self.with_baselines(self.with_baselines(gram[:-1, :-1]).T)
        of_terms[np.diag_indices_from(of_terms)] += self.l2
        return of_terms, self.with_baselines(gram[:-1, -1])

    def from_slopes(self, weights: np.ndarray) -> np.ndarray:
        """The coefficients, with the best intercept, for weights of the terms and baselines."""
        slopes = self._without_baselines(weights) * self.scales[-1] / self.scales[self.terms]
        if not self.intercept:
            return slopes
        centres = means(self.squares)
        return np.append(centres[-1] - centres[1:-1] @ slopes, slopes)

    def unscaled(self, weights: np.ndarray) -> np.ndarray:
        coefficients = weights * self.scales[-1] / self.scales[:-1]
        coefficients[0] += self.offsets[-1] - coefficients @ self.offsets[:-1]
        return coefficients

    def rss(self, coefficients: np.ndarray) -> float:
        return self.squares.norm(np.append(coefficients, -1))

    @property
    def is_exact(self) -> bool:
        """Whether the optimum leaves nothing but rounding error."""
        if self.rows <= self.size and not self.is_penalised:
            return True
        residual = np.sqrt(self.rss(self.optimum))
        return is_rounding_error(residual, self.noises[-1], self.optimum, self.noises[:-1])

    def is_optimal(self, coefficients: np.ndarray) -> bool:
        """Whether the loss is within 1e-9 of the least, as a share of the target's variance."""
        excess = self.penalised.norm(np.append(coefficients - self.optimum, 0)) / (2 * self.rows)
        return bool(excess <= 1e-9 * (self.target_variance or self.scales[-1] ** 2))
