"""From the condensed folds to a problem: which terms stay."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fitline.algebra.problem import Problem
from fitline.algebra.rank import dependence
from fitline.algebra.squares import Squares, total
from fitline.algebra.triangle import widened
from fitline.algebra.validation import Fit, Trial
from fitline.effects.design import INTERCEPT
from fitline.effects.kinds import Term, roughness_of
from fitline.effects.units import Expansion, key, less_one
from fitline.errors import FitlineError
from fitline.names import listed
from fitline.normalise.record import Prepared, Terms
from fitline.once import once
from fitline.split.kinds import Kind
from fitline.table.passes import map_parts

MOST_FOR_LEVERAGE = 500  # terms; beyond, an interval's triangle would outweigh all else


@dataclass(frozen=True)
class Whole:
    """Every term of the design, before any is left out."""

    prepared: Prepared
    folds: list[Squares]
    kind: Kind
    squares: Squares
    terms: list[Term]
    names: list[str]


@dataclass(frozen=True)
class Posed:
    whole: Whole
    problem: Problem
    kept: list[int]  # the columns of [1 X] that the problem has
    left_out: dict[int, str]  # the reason for each other term

    def widened(self, array: np.ndarray) -> np.ndarray:
        """Coefficients, or a square matrix over them, with zeros for the terms left out."""
        size = len(self.whole.terms)
        return array if len(self.kept) == size else widened(array, self.kept, size)

    @property
    def has_leverage(self) -> bool:
        """Whether calibrated intervals take it into account."""
        problem = self.problem
        return problem.size <= MOST_FOR_LEVERAGE and not problem.l1 and problem.roughness is None

    @once
    def trials(self) -> list[Trial]:
        whole, rows = self.whole, self.whole.prepared.fold_rows
        folds = [fold.select([*self.kept, len(whole.terms)]) for fold in whole.folds]
        return [
            Trial(
                [folds[other] for other in others],
                sum(rows[other] for other in others),
                folds[fold],
                fold,
            )
            for others, fold in whole.kind.trials(rows)
        ]

    @once
    def fits(self) -> list[Fit]:
        fit = partial(Trial.fit, whole=self.problem, with_root=self.has_leverage)
        return list(map_parts(fit, self.trials, "validating"))

    @property
    def held_out_rows(self) -> float:
        """Each counted by its weight."""
        return sum(self.whole.folds[trial.fold].weight for trial in self.trials)

    @property
    def cv_rmse(self) -> float | None:
        rss = sum(fit.rss for fit in self.fits)
        return float(np.sqrt(rss / self.held_out_rows)) if self.fits else None


def pose(terms: Terms, kind: Kind) -> tuple[Posed, Posed]:
    """With every term that varies; and with no penalty and no redundant term."""
    prepared, squares = terms.prepared, total(terms.folds)
    all_terms = prepared.design.terms()
    whole = Whole(prepared, terms.folds, kind, squares, all_terms, Expansion(all_terms).names)
    varying = _without(whole, _constant(whole))
    if not prepared.searched:
        redundant = _redundant(varying)
        return varying, _without(whole, varying.left_out | redundant) if redundant else varying
    # Searched terms are redundant by design, so the plain problem has the lines alone.
    lines = _without(
        whole,
        varying.left_out
        | {i: "" for i, term in enumerate(whole.terms) if term and not _is_line(term)},
    )
    roughness = roughness_of(prepared.design.effects, prepared.searched.penalties)
    columns = [*varying.kept, -1]
    problem = replace(varying.problem, roughness=roughness[np.ix_(columns, columns)])
    return replace(varying, problem=problem), _without(whole, lines.left_out | _redundant(lines))


def _is_line(term: Term) -> bool:
    return len(term) == 1 and term[0].centre is not None


def _constant(whole: Whole) -> dict[int, str]:
    """Through the origin a constant is a term like any other, unless it is 0."""
    squares, prepared = whole.squares, whole.prepared
    spreads = squares.spreads() if prepared.design.intercept else np.sqrt(squares.gram.diagonal())
    is_flat = (spreads <= prepared.noises)[:-1]
    return {int(column): "constant" for column in np.flatnonzero(is_flat) if column}


def _redundant(posed: Posed) -> dict[int, str]:
    problem, triangle = posed.problem, posed.problem.squares.triangle
    found = dependence(triangle[:-1, :-1], problem.noises)
    norms, names = np.linalg.norm(triangle, axis=0), np.array(posed.whole.names)[posed.kept]
    reasons = {}
    for column, coefficients in found.determined.items():
        earlier = np.array(found.kept[: len(coefficients)], int)
        matters = np.abs(coefficients) * norms[earlier] > 1e-6 * norms[column]
        causes = [name for name in names[earlier[matters]].tolist() if name != INTERCEPT]
        reasons[posed.kept[column]] = f"determined by {listed(causes, 4)}" if causes else "constant"
    return reasons


def _without(whole: Whole, reasons: dict[int, str]) -> Posed:
    prepared, intercept = whole.prepared, whole.prepared.design.intercept
    left_out = _with_multiples(whole, reasons)
    kept = [c for c in range(0 if intercept else 1, len(whole.terms)) if c not in left_out]
    if not kept:
        raise FitlineError("Every term is 0, and with `intercept: false` there is nothing to fit.")
    columns, rows = [*kept, len(whole.terms)], sum(prepared.fold_rows)
    offsets, scales, noises = (
        np.array(v)[columns] for v in (prepared.offsets, prepared.scales, prepared.noises)
    )
    spread = whole.squares.spreads()[-1]
    variance = float(spread**2 / rows) if spread > noises[-1] else 0.0
    problem = Problem(
        whole.squares.select(columns), rows, intercept, offsets, scales, noises, variance
    )
    return Posed(whole, problem, kept, left_out)


def _with_multiples(whole: Whole, reasons: dict[int, str]) -> dict[int, str]:
    """A product of numbers goes with a factor that others determine: it is determined too."""
    left_out, gone = dict(reasons), dict[Term, str]()
    for column, term in enumerate(whole.terms) if reasons else ():
        if all(factor.centre is not None for factor in term):
            if divisor := next((gone[rest] for rest, _ in less_one(term) if rest in gone), None):
                left_out.setdefault(column, f"a multiple of {divisor}")
            if column in left_out:
                gone[key(term)] = whole.names[column]
    return dict(sorted(left_out.items()))
