"""From coefficients of centred terms to those of the columns as the user has them."""

import math
from collections import Counter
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
        ways = math.prod(map(math.comb, centred.values(), powers))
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
