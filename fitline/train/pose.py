"""From the fold triangles to a problem: which terms stay, and with what penalty."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from fitline.algebra.problem import Problem
from fitline.algebra.rank import ROUNDING, dependence
from fitline.algebra.ridge import penalties_to_try
from fitline.algebra.triangle import triangle
from fitline.algebra.validation import Folds
from fitline.effects.design import INTERCEPT, Encoding, Prepared
from fitline.errors import FitlineError
from fitline.names import counted, listed


@dataclass(frozen=True)
class Posed:
    problem: Problem
    encoding: Encoding  # with the kept terms only
    left_out: dict[str, str]
    folds: Folds

    @cached_property
    def cv_rmse(self) -> float | None:
        return self.folds.rmse(self.problem.l2)


def pose(prepared: Prepared, folds: np.ndarray, l2: float | Literal["auto"]) -> tuple[Posed, Posed]:
    """The problem to solve, and the one with no penalty and no redundant term."""
    whole = triangle(*folds)
    varying = _without(prepared, folds, whole, _constant(prepared, whole))
    plain = _without(prepared, folds, whole, varying.left_out | _redundant(varying))
    rows, terms = varying.problem.rows, len(varying.problem.triangle) - 1
    if l2 == "auto":
        l2 = _best_penalty(varying, plain if rows >= terms else None)
    if l2:
        return replace(varying, problem=replace(varying.problem, l2=l2)), plain
    if rows < terms:
        raise FitlineError(
            f"{counted(rows, 'training row')} cannot determine {counted(terms, 'term')}. "
            "Set `l2: auto` for a ridge penalty, or `drop` some columns."
        )
    return plain, plain


def _best_penalty(varying: Posed, plain: Posed | None) -> float:
    if not varying.folds.are_filled:
        raise FitlineError(
            "`l2: auto` needs at least five training rows, or five groups. Set `l2` to a number."
        )
    errors = {0.0: plain.cv_rmse} if plain else {}
    errors |= {l2: varying.folds.rmse(l2) for l2 in penalties_to_try(varying.problem)}
    return min(errors, key=lambda l2: errors[l2] or 0)


def _constant(prepared: Prepared, whole: np.ndarray) -> dict[str, str]:
    """Through the origin a constant is a term like any other, unless it is 0."""
    encoding, sizes = prepared.encoding, np.array(prepared.sizes)
    spread = np.linalg.norm(whole[encoding.intercept :], axis=0)
    flat = spread <= ROUNDING * (sizes + np.abs(whole[0]))
    return {
        term.name: "constant"
        for term, is_flat in zip(encoding.terms, flat[1:], strict=False)
        if is_flat
    }


def _redundant(posed: Posed) -> dict[str, str]:
    problem = posed.problem
    names = posed.encoding.names
    found = dependence(problem.triangle[:-1, :-1], problem.sizes)
    norms = np.linalg.norm(problem.triangle, axis=0)
    reasons = {}
    for column, coefficients in found.determined.items():
        shares = np.abs(coefficients) * norms[found.kept[: len(coefficients)]]
        causes = [
            names[k]
            for k, share in zip(found.kept, shares, strict=False)
            if share > 1e-6 * norms[column]
        ]
        causes = [name for name in causes if name != INTERCEPT]
        reasons[names[column]] = f"determined by {listed(causes, 4)}" if causes else "constant"
    return reasons


def _without(
    prepared: Prepared, folds: np.ndarray, whole: np.ndarray, reasons: dict[str, str]
) -> Posed:
    encoding = prepared.encoding
    left_out, kept = dict(reasons), []
    gone: dict[tuple[str, ...], str] = {}
    for index, term in enumerate(encoding.terms):
        # A multiple of a term that others determine is determined too.
        divisors = (term.columns[:k] + term.columns[k + 1 :] for k in range(len(term.columns)))
        if divisor := next(filter(None, map(gone.get, divisors)), None):
            left_out.setdefault(term.name, f"a multiple of {divisor}")
        if term.name in left_out:
            gone[term.columns] = term.name
        else:
            kept.append(index)
    columns = [0] * encoding.intercept + [index + 1 for index in kept] + [-1]
    if len(columns) == 1:
        raise FitlineError("Every term is 0, and with `intercept: false` there is nothing to fit.")
    rows = sum(prepared.fold_rows)
    offsets, scales, sizes = (
        np.array(v)[columns] for v in (prepared.offsets, prepared.scales, prepared.sizes)
    )
    spread = np.linalg.norm(whole[1:, -1])
    variance = float(spread**2 / rows) if spread > ROUNDING * sizes[-1] else 0.0
    chosen = whole if len(columns) == len(whole) else triangle(whole[:, columns])
    problem = Problem(chosen, rows, encoding.intercept, offsets, scales, sizes, variance, 0.0)
    return Posed(
        problem,
        encoding.keeping(kept),
        left_out,
        Folds(problem, folds, columns, prepared.fold_rows),
    )
