"""From the condensed folds to a least-squares problem on the terms that the rows can estimate."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fitline.algebra.problem import Problem
from fitline.algebra.squares import Squares, total
from fitline.effects.kinds import Term, roughness_of
from fitline.errors import FitlineError
from fitline.fitting.validation import CrossValidation, FoldFit
from fitline.normalise.record import Terms
from fitline.split.kinds import Kind
from fitline.train.rank import (
    Determined,
    Reasons,
    among_numbers,
    constant_terms,
    count_empty_cells,
    determined,
    searched_free_moves,
)

MOST_FOR_LEVERAGE = 500  # terms; beyond, an interval's triangle would outweigh all else


@dataclass(frozen=True)
class Regression:
    """The least-squares problem on those terms of the design that a fit keeps."""

    problem: Problem
    validation: CrossValidation
    left_out: Reasons
    free_moves: dict[int, np.ndarray]  # as in Determined
    empty_cells: int = 0  # among its terms and baselines
    is_linearised: bool = False  # its squares are the working squares of Newton's method

    @property
    def kept(self) -> list[int]:
        return self.validation.kept

    def widened(self, array: np.ndarray) -> np.ndarray:
        return self.validation.widened(array)

    def problem_on(self, folds: list[Squares]) -> Problem:
        """The same terms and penalties on these working squares, whose target is not scaled."""
        problem, whole = self.problem, total(folds)
        noises = problem.noises * np.sqrt(whole.weight / problem.rows)
        noises[-1] = whole.resolution * np.sqrt(whole.gram[-1, -1] + whole.weight)
        return replace(
            problem,
            squares=whole.select([*self.kept, len(whole.matrix) - 1]),
            offsets=np.append(problem.offsets[:-1], 0),
            scales=np.append(problem.scales[:-1], 1),
            noises=noises,
        )

    def linearised(self, folds: list[Squares]) -> Regression:
        """A fold's fit on working squares is one step of Newton's method from the whole fit."""
        validation = replace(self.validation, folds=folds)
        problem = self.problem_on(folds)
        return replace(self, problem=problem, validation=validation, is_linearised=True)

    @property
    def mean_weight(self) -> float:
        """That of the rows in its squares, which is 1 unless they have working weights."""
        return sum(fold.weight for fold in self.validation.folds) / self.problem.rows

    @property
    def unknowns(self) -> int:
        """How many coefficients the rows have to determine, whatever the baselines are."""
        return self.problem.size - self.empty_cells

    @property
    def has_enough_rows(self) -> bool:
        return self.problem.rows >= self.unknowns

    @property
    def intervals_use_leverage(self) -> bool:
        problem = self.problem
        is_plain = not self.is_linearised and not problem.l1 and problem.roughness is None
        return is_plain and problem.size <= MOST_FOR_LEVERAGE

    @cached_property
    def fold_fits(self) -> list[FoldFit]:
        return self.validation.fits(self.problem, with_root=self.intervals_use_leverage)

    @property
    def held_out_rss(self) -> float:
        """That of the working target."""
        return sum(fit.rss for fit in self.fold_fits)

    def cv_rmse(self, terms: Terms, sse: float) -> float | None:
        """From the folds' squared errors. None with no folds, or if a prediction overflows."""
        weight = sum(terms.folds[fit.trial.fold].weight for fit in self.fold_fits)
        return float(np.sqrt(sse / weight)) if weight and np.isfinite(sse) else None


def varying_regression(terms: Terms, kind: Kind) -> Regression:
    """The regression on every term that can vary. It may need a penalty to tell them apart."""
    regression = _without(terms, kind, Determined(constant_terms(terms), {}))
    problem, kept = regression.problem, regression.kept
    if searched := terms.prepared.searched:
        columns = np.ix_([*kept, -1], [*kept, -1])
        roughness = roughness_of(terms.design.effects, searched.penalties)[columns]
        return replace(regression, problem=replace(problem, roughness=roughness))
    return replace(
        regression,
        problem=replace(problem, baselines=_scaled_baselines(terms)[kept]),
        empty_cells=count_empty_cells(terms, kept),
    )


def full_rank_regression(terms: Terms, varying: Regression) -> Regression:
    """The regression with no penalty, and so without the terms that others determine."""
    kind = varying.validation.kind
    if terms.prepared.searched:  # searched terms overlap by design, so only the lines are taken
        others = [c for c, term in enumerate(terms.factors) if term and not _is_linear(term)]
        left_out = varying.left_out | dict.fromkeys(others, "no line")
        found = Determined(among_numbers(terms, left_out), searched_free_moves(terms))
        return _without(terms, kind, found)
    roundings = np.take(terms.prepared.roundings, [*varying.kept, -1])
    if varying.left_out or varying.empty_cells or varying.problem.dependence(roundings).determined:
        return _without(terms, kind, determined(terms, varying.left_out))
    return varying


def _is_linear(term: Term) -> bool:
    return len(term) == 1 and term[0].centre is not None


def _without(terms: Terms, kind: Kind, found: Determined) -> Regression:
    prepared, design, left_out = terms.prepared, terms.design, found.reasons
    kept = [c for c in range(0 if design.intercept else 1, design.width) if c not in left_out]
    if not kept:
        raise FitlineError("Every term is 0, and with `intercept: false` there is nothing to fit.")
    columns, rows = [*kept, design.width], sum(prepared.fold_rows)
    spread = terms.squares.spreads()[-1]
    problem = Problem(
        squares=terms.squares.select(columns),
        rows=rows,
        intercept=design.intercept,
        offsets=np.take(prepared.offsets, columns),
        scales=np.take(prepared.scales, columns),
        noises=np.take(prepared.noises, columns),
        target_variance=float(spread**2 / rows) if spread > prepared.noises[-1] else 0.0,
        baselines=np.zeros((len(kept), 0)),
    )
    moves = list(found.free_moves.values())
    validation = CrossValidation(design, terms.folds, prepared.fold_rows, kind, kept, moves)
    return Regression(problem, validation, left_out, found.free_moves)


def _scaled_baselines(terms: Terms) -> np.ndarray:
    """Each baseline's scaled term, as a combination of the scaled columns of [1 X y]."""
    prepared = terms.prepared
    scales = np.array(prepared.scales)
    scaled = terms.baselines * scales[:, None] / prepared.baseline_scales
    # With two levels, it may be the mirror image of the other, which would halve the ridge penalty.
    sizes = np.abs(scaled[1:])
    is_mirror = (np.count_nonzero(sizes, axis=0) == 1) & np.isclose(sizes.sum(axis=0), 1)
    return scaled[:, ~is_mirror]
