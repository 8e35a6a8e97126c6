"""From the condensed folds to a least-squares problem: which terms the rows can estimate."""

from dataclasses import dataclass, replace

import numpy as np

from fitline.algebra.problem import Problem
from fitline.effects.design import INTERCEPT
from fitline.effects.kinds import Term, roughness_of
from fitline.effects.units import key, less_one
from fitline.errors import FitlineError
from fitline.fitting.response import Response
from fitline.fitting.rows import TrainingSet
from fitline.fitting.validation import CrossValidation, FoldFit
from fitline.names import listed
from fitline.normalise.record import Terms
from fitline.once import once
from fitline.split.kinds import Kind

MOST_FOR_LEVERAGE = 500  # terms; beyond, an interval's triangle would outweigh all else
NEGLIGIBLE = 1e-6  # a term's share in one that it helps to determine, below which it isn't named

Reasons = dict[int, str]  # why each of some columns of [1 X] is left out


@dataclass(frozen=True)
class Regression:
    """The least-squares problem on those terms of the design that a fit keeps."""

    problem: Problem
    validation: CrossValidation
    left_out: Reasons

    @property
    def kept(self) -> list[int]:
        return self.validation.kept

    def widened(self, array: np.ndarray) -> np.ndarray:
        return self.validation.widened(array)

    @property
    def intervals_use_leverage(self) -> bool:
        problem = self.problem
        return problem.size <= MOST_FOR_LEVERAGE and not problem.l1 and problem.roughness is None

    @once
    def fold_fits(self) -> list[FoldFit]:
        return self.validation.fits(self.problem, with_root=self.intervals_use_leverage)

    def cv_rmse(self, training: TrainingSet, response: Response) -> float | None:
        """None if there are too few rows for the folds, or if a prediction overflows."""
        if not self.fold_fits:
            return None
        sse = self.validation.held_out_sse(self.fold_fits, training, training.design, response)
        return self.validation.rmse(sse) if np.isfinite(sse).all() else None


def varying_regression(terms: Terms, kind: Kind) -> Regression:
    """The regression on every term that varies. It may need a penalty to tell them apart."""
    squares, design = terms.squares, terms.design
    # Through the origin a constant is a term like any other, unless it is 0.
    spreads = squares.spreads() if design.intercept else np.sqrt(squares.gram.diagonal())
    is_constant = spreads <= terms.prepared.noises
    constants = [column for column in range(1, design.width) if is_constant[column]]
    regression = _without(terms, kind, dict.fromkeys(constants, "constant"))
    if not (searched := terms.prepared.searched):
        return regression
    columns = [*regression.kept, -1]
    roughness = roughness_of(design.effects, searched.penalties)[np.ix_(columns, columns)]
    return replace(regression, problem=replace(regression.problem, roughness=roughness))


def full_rank_regression(terms: Terms, varying: Regression) -> Regression:
    """The regression with no penalty, and so without the terms that others determine."""
    regression, kind = varying, varying.validation.kind
    if terms.prepared.searched:  # searched terms overlap by design, so only the lines are taken
        others = [c for c, term in enumerate(terms.factors) if term and not _is_linear(term)]
        regression = _without(terms, kind, varying.left_out | dict.fromkeys(others, "no line"))
    aliased = _aliased(regression, terms.names)
    return _without(terms, kind, regression.left_out | aliased) if aliased else regression


def _is_linear(term: Term) -> bool:
    return len(term) == 1 and term[0].centre is not None


def _aliased(regression: Regression, names: list[str]) -> Reasons:
    """The terms that earlier ones determine."""
    kept, found = regression.kept, regression.problem.dependence()
    norms = np.linalg.norm(regression.problem.squares.triangle, axis=0)
    reasons = {}
    for place, coefficients in found.determined.items():
        earlier = np.array(found.kept[: len(coefficients)], int)
        takes_part = np.abs(coefficients) * norms[earlier] > NEGLIGIBLE * norms[place]
        causes = [names[kept[at]] for at in earlier[takes_part] if names[kept[at]] != INTERCEPT]
        reasons[kept[place]] = f"determined by {listed(causes, 4)}" if causes else "constant"
    return reasons


def _without(terms: Terms, kind: Kind, reasons: Reasons) -> Regression:
    prepared, design = terms.prepared, terms.design
    left_out = _with_multiples(terms, reasons) if reasons else {}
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
    )
    validation = CrossValidation(terms.folds, prepared.fold_rows, kind, kept)
    return Regression(problem, validation, left_out)


def _with_multiples(terms: Terms, reasons: Reasons) -> Reasons:
    """Adds each product of numbers that has a factor which is left out, as it is determined too."""
    left_out, gone = dict(reasons), dict[Term, str]()
    for column, term in enumerate(terms.factors):
        if all(factor.centre is not None for factor in term):
            if divisor := next((gone[rest] for rest, _ in less_one(term) if rest in gone), None):
                left_out.setdefault(column, f"a multiple of {divisor}")
            if column in left_out:
                gone[key(term)] = terms.names[column]
    return dict(sorted(left_out.items()))
