"""From coefficients of centred terms to those of the columns as the user has them."""

import math
from collections import Counter
from collections.abc import Mapping
from itertools import product

import numpy as np

from fitline.effects.design import INTERCEPT
from fitline.effects.kinds import Factor, Term
from fitline.names import unique_names


class Expansion:
    """Multiplies the terms out: (x − c)² is c² − 2c·x + x².

    A term stays centred, and is named so, if one that it would add to is absent: a*b without a.
    """

    def __init__(self, terms: list[Term]) -> None:
        places = {key(term): index for index, term in enumerate(terms)}
        self._shares: list[tuple[int, int, float, int]] = []  # to, from, factor, centres in it
        names = []
        for index, term in enumerate(terms):
            divisors = _divisors(term)
            is_complete = all(key(divisor) in places for divisor, _ in divisors)
            names.append(_name(term, centred=not is_complete))
            if not is_complete:
                continue
            for divisor, share in divisors:
                self._shares.append((places[key(divisor)], index, share, len(term) - len(divisor)))
        self.names = unique_names(names)  # the table may have a column called x^2 already

    def of_coefficients(self, lines: np.ndarray) -> np.ndarray:
        """Converts an array with a line for each coefficient."""
        expanded = lines.copy()
        for to, source, share, centres in self._shares:
            expanded[to] += (-1) ** centres * share * lines[source]
        return expanded

    def of_terms(self, lines: np.ndarray) -> np.ndarray:
        """Converts an array with a line for each term: x² from the terms of (x − c)."""
        expanded = lines.copy()
        for source, to, share, _ in self._shares:
            expanded[to] += share * lines[source]
        return expanded


class KeptExpansion:
    """The expansion of the terms that a fit keeps, whose arrays have a line for each of those.

    A number that others determine may be a factor of a kept product, as schooling is beside person
    effects. What multiplying out would give it goes to the terms that determine it.
    """

    def __init__(
        self, terms: list[Term], kept: list[int], free_moves: Mapping[int, np.ndarray]
    ) -> None:
        products = [terms[column] for column in kept if len(terms[column]) > 1]
        factors = {factor for term in products for factor in term if factor.centre}
        absent = [column for column in free_moves if factors.issuperset(terms[column])]
        self._whole, self._count = Expansion([terms[c] for c in kept + absent]), len(kept)
        moves = [free_moves[column][kept + absent] for column in absent]
        self._moves = np.reshape(moves, (len(absent), len(kept + absent))).T
        self.names = self._whole.names[: self._count]

    def of_coefficients(self, lines: np.ndarray) -> np.ndarray:
        """Expands with the absent terms too, and then makes the free moves that take them to 0."""
        if not self._moves.size:
            return self._whole.of_coefficients(lines)
        zeros = np.zeros((self._moves.shape[1], *lines.shape[1:]))
        expanded = self._whole.of_coefficients(np.concatenate([lines, zeros]))
        moves, count = self._whole.of_coefficients(self._moves), self._count
        return expanded[:count] - moves[:count] @ np.linalg.solve(moves[count:], expanded[count:])

    def of_terms(self, lines: np.ndarray) -> np.ndarray:
        """An absent term's line is the combination of kept ones that determines it."""
        absent = -self._moves[: self._count].T @ lines
        return self._whole.of_terms(np.concatenate([lines, absent]))[: self._count]


def key(term: Term) -> Term:
    return tuple(sorted(term, key=lambda factor: factor[:2]))


def less_one(term: Term) -> list[tuple[Term, Factor]]:
    """The term without each of its factors in turn."""
    return [(key(term[:place] + term[place + 1 :]), factor) for place, factor in enumerate(term)]


def _divisors(term: Term) -> list[tuple[Term, float]]:
    """The lower terms in the term's binomial expansion, each with its share."""
    centred = Counter(factor for factor in term if factor.centre)
    fixed = tuple(factor for factor in term if not factor.centre)
    divisors = []
    for powers in product(*(range(power + 1) for power in centred.values())):
        kept = dict(zip(centred, powers, strict=True))
        ways = math.prod(map(math.comb, centred.values(), powers, strict=True))
        share = ways * math.prod((f.centre or 0) ** (centred[f] - kept[f]) for f in centred)
        divisors.append((fixed + tuple(Counter(kept).elements()), share))
    return divisors[:-1]  # the last is the term itself


def _name(term: Term, centred: bool) -> str:
    words = []
    for factor, power in Counter(term).items():
        is_shifted = centred and factor.centre
        label = f"({factor.label}{-(factor.centre or 0):+.6g})" if is_shifted else factor.label
        words.append(f"{label}^{power}" if power > 1 else label)
    return "*".join(words) or INTERCEPT
