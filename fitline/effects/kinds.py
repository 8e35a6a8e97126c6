"""The kinds of effect. For a new one, add a class and name it in AnyEffect.

An effect is a table of values at some nodes, such as a category's levels or a curve's knots. A row
touches a few nodes, each by some amount. Most nodes have a term, whose weight is their value.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import product
from typing import ClassVar, NamedTuple, Self

import numpy as np
from msgspec import Struct, structs

from fitline.effects.features import MISSING, Inputs
from fitline.params import LARGEST

NO_TERM = -1
ENDLESS = -LARGEST, LARGEST
_FIRST_NODE, _WHOLLY = np.zeros((1, 1), np.intp), np.ones((1, 1))


class Factor(NamedTuple):
    """A term is a product of these."""

    feature: str
    label: str
    centre: float | None = None  # of a number as it is. Any other label quotes a cell


Term = tuple[Factor, ...]
Ends = Mapping[str, tuple[float, float]]  # by number


class Touched(NamedTuple):
    """Each has a line for each node that a row touches, and a column for each row or for all."""

    nodes: np.ndarray
    amounts: np.ndarray


class Effect(Struct, frozen=True, tag=str.lower, tag_field="kind", omit_defaults=True):
    """Those of the same features add up to what users see as one effect."""

    family: ClassVar[str]  # those of a kind, as `normalise` lists them
    touches: ClassVar[int] = 1
    is_dense: ClassVar[bool] = False  # has one term, which every row fills
    is_plain: ClassVar[bool] = False  # its coefficients can be read one by one
    is_main: ClassVar[bool] = False  # is the effect that a feature has in its pairs

    @property
    def features(self) -> tuple[str, ...]:
        raise NotImplementedError

    def terms(self) -> list[Term]:
        raise NotImplementedError

    def touched(self, inputs: Inputs) -> Touched:
        raise NotImplementedError

    def write(self, inputs: Inputs, column: np.ndarray) -> None:
        """Puts a dense effect's one term into its column of the design matrix."""
        column[:] = self.touched(inputs).amounts

    def term_of_node(self) -> np.ndarray:
        return np.zeros(1, np.intp)

    @property
    def width(self) -> int:
        return int(np.count_nonzero(self.term_of_node() != NO_TERM))

    @property
    def entries(self) -> int:
        """How many terms a row may fill."""
        return self.touches

    def shares_of_terms(self) -> tuple[float, ...]:
        """Each term's mean, or nothing if that is unknown or the terms don't add up to 1."""
        return ()

    def table(self, weights: np.ndarray) -> np.ndarray:
        """Each node's value, along the first axis."""
        return np.concatenate([weights, np.zeros((1, *weights.shape[1:]))])[self.term_of_node()]

    def contribution(self, inputs: Inputs, table: np.ndarray) -> np.ndarray:
        nodes, amounts = self.touched(inputs)
        values = table[nodes] * amounts
        return values[0] if len(values) == 1 else values.sum(axis=0)

    def contrasts(self, weights: np.ndarray) -> np.ndarray:
        """Along the first axis, figures that measure its size whatever the baseline."""
        return weights

    def average(self, weights: np.ndarray) -> np.ndarray:
        """Its value where `contrasts` are measured from."""
        return np.zeros(weights.shape[1:])

    def roughness(self) -> np.ndarray:
        """P, for a penalty wᵀPw on its weights."""
        return np.eye(self.width)

    def points(self, feature: str) -> list[float]:
        """The values of a number at which its shape must be drawn."""
        return []

    def within(self, ends: Ends) -> Self:
        """This effect for a penalised fit: flat beyond the ends, with no level as baseline."""
        return self

    def unclipped(self) -> Self:
        """This effect with lines that never turn flat."""
        return self


class _OfOne(Effect, frozen=True):
    is_main: ClassVar[bool] = True
    feature: str

    @property
    def features(self) -> tuple[str, ...]:
        return (self.feature,)


class Line(_OfOne, frozen=True):
    family: ClassVar[str] = "Lines"
    is_dense: ClassVar[bool] = True
    is_plain: ClassVar[bool] = True

    label: str
    centre: float
    ends: tuple[float, float] | None = None  # beyond them it is flat

    def terms(self) -> list[Term]:
        return [(Factor(self.feature, self.label, self.centre),)]

    def touched(self, inputs: Inputs) -> Touched:
        amounts = np.empty((1, inputs.rows))
        self.write(inputs, amounts[0])
        return Touched(_FIRST_NODE, amounts)

    def contribution(self, inputs: Inputs, table: np.ndarray) -> np.ndarray:
        (amounts,) = self.touched(inputs).amounts
        amounts *= table[0]
        return amounts

    def write(self, inputs: Inputs, column: np.ndarray) -> None:
        values = inputs[self.feature]
        np.subtract(values.clip(*self.ends) if self.ends else values, self.centre, out=column)

    def within(self, ends: Ends) -> Self:
        return structs.replace(self, ends=ends[self.feature])

    def unclipped(self) -> Self:
        return structs.replace(self, ends=None)


class Product(Effect, frozen=True):
    family: ClassVar[str] = "Products"
    is_dense: ClassVar[bool] = True

    lines: tuple[Line, ...]

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(line.feature for line in self.lines))

    def terms(self) -> list[Term]:
        return [tuple(line.terms()[0][0] for line in self.lines)]

    def touched(self, inputs: Inputs) -> Touched:
        amounts, *others = (line.touched(inputs).amounts for line in self.lines)
        for factor in others:
            amounts *= factor
        return Touched(_FIRST_NODE, amounts)

    def within(self, ends: Ends) -> Self:
        return structs.replace(self, lines=tuple(line.within(ends) for line in self.lines))

    def unclipped(self) -> Self:
        return structs.replace(self, lines=tuple(line.unclipped() for line in self.lines))


class Levels(_OfOne, frozen=True):
    """After the levels comes a node for any that training never saw, with their average value."""

    family: ClassVar[str] = "Levels"
    is_plain: ClassVar[bool] = True

    labels: tuple[str, ...]
    shares: tuple[float, ...]  # of the training rows
    baseline: int | None = None  # the level with no term

    def terms(self) -> list[Term]:
        return [
            (Factor(self.feature, f"{self.feature}={label}"),)
            for code, label in enumerate(self.labels)
            if code != self.baseline
        ]

    def touched(self, inputs: Inputs) -> Touched:
        return Touched(inputs[self.feature][None], _WHOLLY)

    def term_of_node(self) -> np.ndarray:
        return np.append(_all_but(self.baseline, len(self.labels)), NO_TERM)

    def shares_of_terms(self) -> tuple[float, ...]:
        return self.shares if self.baseline is None else ()

    def table(self, weights: np.ndarray) -> np.ndarray:
        table = Effect.table(self, weights)
        table[-1] = np.tensordot(self.shares, table[:-1], 1)
        return table

    def contrasts(self, weights: np.ndarray) -> np.ndarray:
        table = self.table(weights)
        return ((table[:-1] - table[-1]).T * np.sqrt(self.shares)).T

    def average(self, weights: np.ndarray) -> np.ndarray:
        return self.table(weights)[-1]

    def within(self, ends: Ends) -> Self:
        return structs.replace(self, baseline=None)


class Curve(_OfOne, frozen=True):
    """Straight between its knots. A weight is the height at a knot, above that at the baseline."""

    family: ClassVar[str] = "Curves"
    touches: ClassVar[int] = 2

    knots: tuple[float, ...]
    labels: tuple[str, ...]
    baseline: int | None = None
    ends: tuple[float, float] | None = None  # as far as it goes straight on past its outer knots
    memory: float | None = None  # the share of its knots over which a penalty draws it back to 0
    run_ups: tuple[int, int] | None = None  # past each end, it has the slope from this inner knot
    shares: tuple[float, ...] = ()  # of the rows at each knot, if it is in a searched pair

    def terms(self) -> list[Term]:
        return [
            (Factor(self.feature, f"{self.feature}@{label}"),)
            for knot, label in enumerate(self.labels)
            if knot != self.baseline
        ]

    def touched(self, inputs: Inputs) -> Touched:
        knots = np.array(self.knots)
        values = inputs[self.feature].clip(*self.ends or knots[[0, -1]])
        left = np.searchsorted(knots[1:-1], values)
        right = left + 1
        if self.run_ups:
            right[values < knots[0]], left[values > knots[-1]] = self.run_ups
        starts = knots[left]
        along = (values - starts) / (knots[right] - starts)
        return Touched(np.stack([left, right]), np.stack([1 - along, along]))

    def term_of_node(self) -> np.ndarray:
        return _all_but(self.baseline, len(self.knots))

    def shares_of_terms(self) -> tuple[float, ...]:
        return self.shares

    def roughness(self) -> np.ndarray:
        """On the steps between knots, and a little on their changes, or else on the heights."""
        count = len(self.knots)
        steps = np.diff(np.eye(count), axis=0)[:, self.term_of_node() != NO_TERM]
        if self.memory:
            return steps.T @ steps + np.eye(self.width) / (self.memory * count) ** 2
        bends = np.diff(steps, axis=0)
        return steps.T @ steps + count**2 / 200 * bends.T @ bends

    def points(self, feature: str) -> list[float]:
        return list(self.knots) if feature == self.feature else []

    def within(self, ends: Ends) -> Self:
        return structs.replace(self, ends=ends[self.feature]) if self.ends else self


class Values(_OfOne, frozen=True):
    """A term for each value of a number that may be a code, such as a shop's."""

    family: ClassVar[str] = "A term for each value"

    values: tuple[float, ...]
    labels: tuple[str, ...]

    def terms(self) -> list[Term]:
        return [(Factor(self.feature, f"{self.feature}={label}"),) for label in self.labels]

    def touched(self, inputs: Inputs) -> Touched:
        known, values = np.array([*self.values, np.nan]), inputs[self.feature]
        places = np.searchsorted(known, values)
        return Touched(np.where(known[places] == values, places, len(self.values))[None], _WHOLLY)

    def term_of_node(self) -> np.ndarray:
        return np.append(np.arange(len(self.values)), NO_TERM)

    def points(self, feature: str) -> list[float]:
        return list(self.values) if feature == self.feature else []


class Gap(_OfOne, frozen=True):
    """1 where a number is missing."""

    family: ClassVar[str] = "Flags for gaps"
    is_dense: ClassVar[bool] = True

    def terms(self) -> list[Term]:
        return [(Factor(self.feature, f"{self.feature}={MISSING}"),)]

    def touched(self, inputs: Inputs) -> Touched:
        return Touched(_FIRST_NODE, inputs.gaps_of(self.feature)[None].astype(float))


Axis = Line | Levels | Curve | Values
_Along = Callable[[np.ndarray], np.ndarray]  # works along the first axis


class Pair(Effect, frozen=True):
    """A grid: each node of one effect with each of another."""

    family: ClassVar[str] = "Pairs"

    first: Axis
    second: Axis

    @property
    def features(self) -> tuple[str, ...]:
        return self.first.feature, self.second.feature

    @property
    def entries(self) -> int:
        return self.first.entries * self.second.entries

    @property
    def width(self) -> int:
        return self.first.width * self.second.width

    def terms(self) -> list[Term]:
        return [one + other for one, other in product(self.first.terms(), self.second.terms())]

    def touched(self, inputs: Inputs) -> Touched:
        one, other = self.first.touched(inputs), self.second.touched(inputs)
        nodes = one.nodes[:, None] * len(self.second.term_of_node()) + other.nodes
        amounts = one.amounts[:, None] * other.amounts
        return Touched(nodes.reshape(self.entries, -1), amounts.reshape(self.entries, -1))

    def term_of_node(self) -> np.ndarray:
        one, other = self.first.term_of_node()[:, None], self.second.term_of_node()
        has_term = (one != NO_TERM) & (other != NO_TERM)
        return np.where(has_term, one * self.second.width + other, NO_TERM).ravel()

    def table(self, weights: np.ndarray) -> np.ndarray:
        return self._along_both(self.first.table, self.second.table, weights)

    def contrasts(self, weights: np.ndarray) -> np.ndarray:
        return self._along_both(self.first.contrasts, self.second.contrasts, weights)

    def marginals(self, weights: np.ndarray) -> dict[Axis, np.ndarray]:
        """The weights that it adds to each of its two effects, on average over the other."""
        grid = self._grid(weights)
        return {
            self.first: self.second.average(grid.swapaxes(0, 1)),
            self.second: self.first.average(grid),
        }

    def _grid(self, weights: np.ndarray) -> np.ndarray:
        return weights.reshape(self.first.width, self.second.width, *weights.shape[1:])

    def _along_both(self, first: _Along, second: _Along, weights: np.ndarray) -> np.ndarray:
        grid = second(first(self._grid(weights)).swapaxes(0, 1)).swapaxes(0, 1)
        return grid.reshape(-1, *weights.shape[1:])

    def roughness(self) -> np.ndarray:
        return np.kron(self.first.roughness(), self.second.roughness())

    def points(self, feature: str) -> list[float]:
        return self.first.points(feature) + self.second.points(feature)

    def within(self, ends: Ends) -> Self:
        return structs.replace(self, first=self.first.within(ends), second=self.second.within(ends))

    def unclipped(self) -> Self:
        return structs.replace(self, first=self.first.unclipped(), second=self.second.unclipped())


AnyEffect = Line | Product | Levels | Curve | Values | Gap | Pair


def spans(effects: list[AnyEffect]) -> Iterator[slice]:
    """Where each effect's terms lie among the columns of [1 X y]."""
    start = 1
    for effect in effects:
        yield slice(start, start := start + effect.width)


def columns_by_effect(effects: list[AnyEffect]) -> dict[AnyEffect, list[int]]:
    placed = zip(effects, spans(effects), strict=True)
    return {effect: list(range(span.start, span.stop)) for effect, span in placed}


def roughness_of(effects: list[AnyEffect], penalties: Iterable[float]) -> np.ndarray:
    """The penalty on all the weights, as a matrix over the columns of [1 X y]."""
    size = 2 + sum(effect.width for effect in effects)
    matrix = np.zeros((size, size))
    for effect, span, penalty in zip(effects, spans(effects), penalties, strict=True):
        matrix[span, span] = penalty * effect.roughness()
    return matrix


def _all_but(baseline: int | None, count: int) -> np.ndarray:
    terms = np.arange(count)
    return terms if baseline is None else np.insert(terms[:-1], baseline, NO_TERM)
