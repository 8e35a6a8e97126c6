"""Which terms the rows can't estimate, because others determine them."""

from collections.abc import Container
from dataclasses import dataclass
from itertools import chain

import numpy as np

from fitline.algebra.rank import dependence
from fitline.effects.calendar import FINE_PERIODS
from fitline.effects.features import Calendar
from fitline.effects.kinds import AnyEffect, Levels, Pair, Term, columns_by_effect
from fitline.effects.units import key, less_one
from fitline.names import listed
from fitline.normalise.record import Terms

Reasons = dict[int, str]  # why each of some columns of [1 X] is left out


@dataclass(frozen=True)
class Determined:
    reasons: Reasons
    free_moves: dict[int, np.ndarray]  # by such a column: coefficients that add 0 to every row


def constant_terms(terms: Terms) -> Reasons:
    """The constant terms that every fit leaves out.

    An empty cell of a pair stays, as a new row may have it, and a penalty must treat it as it would
    a baseline's cell. A searched pair has no baselines.
    """
    squares, design = terms.squares, terms.design
    # Through the origin a constant is a term like any other, unless it is 0.
    spreads = squares.spreads() if design.intercept else np.sqrt(squares.gram.diagonal())
    constants = [c for c in range(1, design.width) if spreads[c] <= terms.prepared.noises[c]]
    categories = design.categories
    fixed = {terms.factors[c][0].feature for c in constants if len(terms.factors[c]) == 1}

    def may_vary_in_new_rows(column: int) -> bool:
        features = {factor.feature for factor in terms.factors[column]}
        has_a_category = not features.isdisjoint(categories)
        return has_a_category and fixed.isdisjoint(features.difference(categories))

    left_out = [c for c in constants if terms.prepared.searched or not may_vary_in_new_rows(c)]
    return with_multiples(terms, dict.fromkeys(left_out, "constant"))


def count_empty_cells(terms: Terms, kept: list[int]) -> int:
    """How many of the kept terms and their baselines are 0 in every row, as an empty cell is."""
    squares, noises = terms.squares, np.array(terms.prepared.noises)
    baselines = terms.baselines[:, terms.baselines[kept].any(axis=0)]
    of_terms = np.sqrt(squares.gram.diagonal()[kept]) <= noises[kept]
    of_baselines = squares.spreads_of(baselines) <= noises @ np.abs(baselines)
    return int(of_terms.sum() + of_baselines.sum())


def determined(terms: Terms, constants: Reasons) -> Determined:
    """Apart from `among_numbers`, terms go by width and by name, whatever the columns' order."""
    reasons = among_numbers(terms, constants)
    if len(reasons) > len(constants):
        # Numbers that a category determines all stay in the design: they predict its new levels.
        reasons = among_numbers(
            terms, constants, except_for=_determined_by_levels(terms, constants)
        )
    found = _dependent(terms, [column for column in _widest_first(terms) if column not in reasons])
    return Determined(dict(sorted((reasons | found.reasons).items())), found.free_moves)


def among_numbers(terms: Terms, left_out: Reasons, except_for: Container[int] = ()) -> Reasons:
    """Adds the later of any numbers that determine each other, such as Kelvin after Celsius."""
    columns = [c for c in _of_numbers(terms) if c not in left_out and c not in except_for]
    return with_multiples(terms, left_out | _dependent(terms, columns).reasons)


def _of_numbers(terms: Terms) -> list[int]:
    """The columns whose terms involve no category."""
    numbers = {number.name for number in terms.design.numbers}
    return [
        column
        for column, term in enumerate(terms.factors)
        if term and all(factor.feature in numbers for factor in term)
    ]


def _determined_by_levels(terms: Terms, constants: Reasons) -> set[int]:
    """The columns of numbers that the categories alone determine."""
    numbers = [column for column in _of_numbers(terms) if column not in constants]
    effects = columns_by_effect(terms.design.effects)
    levels = [c for effect, own in effects.items() if isinstance(effect, Levels) for c in own]
    moves = _dependent(terms, levels + numbers).free_moves
    return {c for c in numbers if c in moves and np.count_nonzero(moves[c][numbers]) == 1}


def free_moves_of_pairs(terms: Terms) -> dict[int, np.ndarray]:
    """The free moves among paired categories, such as an empty cell's."""
    design, categories = terms.design, set(terms.design.categories)
    pairs = (e.features for e in design.effects if isinstance(e, Pair))
    paired = {name for names in pairs if categories.issuperset(names) for name in names}
    # Through the origin, the category with no baseline stands in for the intercept.
    paired |= {e.feature for e in design.effects if isinstance(e, Levels) and e.baseline is None}
    columns = [c for c in _widest_first(terms) if {x.feature for x in terms.factors[c]} <= paired]
    return _dependent(terms, columns).free_moves


def searched_free_moves(terms: Terms) -> dict[int, np.ndarray]:
    """The free moves of a searched design's empty cells, each of which has a term of its own."""
    categories, is_filled = terms.design.categories, terms.squares.gram.diagonal() > 0
    return {
        column: np.eye(1, terms.design.width, column)[0]
        for column, term in enumerate(terms.factors)
        if sum(factor.feature in categories for factor in term) == 2 and not is_filled[column]
    }


def ties_of_searched_levels(terms: Terms) -> dict[int, np.ndarray]:
    """The free moves among a searched design's categories, such as two that never cross."""
    # A date's week or day is often tied to its month, and the penalties share that out well.
    parts = [feature for feature in terms.design.features if isinstance(feature, Calendar)]
    fine = {(part.name,) for part in parts if part.period in FINE_PERIODS}
    effects = {
        e: own
        for e, own in columns_by_effect(terms.design.effects).items()
        if e.features not in fine
    }
    # Each category's first level is skipped, or its levels would add up to the intercept.
    levels = [own[1:] for effect, own in effects.items() if isinstance(effect, Levels)]
    return _dependent(terms, list(chain(*levels))).free_moves if len(levels) > 1 else {}


def _widest_first(terms: Terms) -> list[int]:
    """The columns of the categories, then those of the numbers, and then those of the pairs."""
    design, levels = terms.design, terms.design.categories

    def priority(effect: AnyEffect) -> tuple[int, int, list[str]]:
        names = sorted(effect.features)
        return len(names), -levels.get(names[0], 0), names

    columns = columns_by_effect(design.effects)
    return [column for effect in sorted(columns, key=priority) for column in columns[effect]]


def _dependent(terms: Terms, columns: list[int]) -> Determined:
    """Those of these columns that the intercept and earlier ones determine."""
    result, prepared = Determined({}, {}), terms.prepared
    if not columns:
        return result
    columns = [0, *columns] if terms.design.intercept else columns
    errors = np.add(prepared.noises, prepared.roundings)[columns]
    found = dependence(terms.squares.select(columns).triangle, errors)
    for place, move in zip(found.determined, found.null_space().T, strict=True):
        column = columns[place]
        causes = [_cause(terms, columns[at]) for at in np.flatnonzero(move[:place]) if columns[at]]
        reason = f"determined by {listed(dict.fromkeys(causes), 4)}" if causes else "constant"
        result.reasons[column] = reason
        result.free_moves[column] = np.zeros(terms.design.width)
        result.free_moves[column][columns] = move
    return result


def _cause(terms: Terms, column: int) -> str:
    """A term's name, or its effect's if it is one of many."""
    term = terms.factors[column]
    is_one_of_many = any(factor.centre is None for factor in term)
    return "*".join(factor.feature for factor in term) if is_one_of_many else terms.names[column]


def with_multiples(terms: Terms, reasons: Reasons) -> Reasons:
    """Adds each product of numbers that has a factor which is left out, as it is determined too."""
    if not reasons:
        return {}
    left_out, gone = dict(reasons), dict[Term, str]()
    for column, term in enumerate(terms.factors):
        if all(factor.centre is not None for factor in term):
            if divisor := next((gone[rest] for rest, _ in less_one(term) if rest in gone), None):
                left_out.setdefault(column, f"a multiple of {divisor}")
            if column in left_out:
                gone[key(term)] = terms.names[column]
    return dict(sorted(left_out.items()))
