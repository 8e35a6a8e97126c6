"""From the coefficients as they are reported, to what it takes to predict any new row.

The two differ where terms determine each other. A main effect may be determined whole, as a region
is by its towns, and then counts only for a new level. Any other free move concerns known levels
that were never seen together, for which the canonical weights give one answer for any baseline.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fitline.algebra.triangle import lower_triangle
from fitline.effects.canonical import canonical, contrasts_of, marginals, term_units
from fitline.effects.design import Design
from fitline.effects.kinds import AnyEffect, Levels, Pair, columns_by_effect
from fitline.model.file import Combinations, NewLevels
from fitline.normalise.record import Terms
from fitline.train.rank import ties_of_searched_levels
from fitline.train.regression import Regression

PROBES = 3  # one alone would miss about one row in a thousand


@dataclass(frozen=True)
class ForNewRows:
    """The parts of a model that predict. `weights` covers all of [1 X], and the rest `in_use`."""

    terms: Terms
    regression: Regression
    coefficients: np.ndarray
    free_moves: dict[int, np.ndarray]  # those of the fit with no penalty, by their column

    @cached_property
    def ties(self) -> dict[int, np.ndarray]:
        """Free moves that a search's penalties settle. They add a warning and a wider interval."""
        return ties_of_searched_levels(self.terms) if self.terms.prepared.searched else {}

    @property
    def gram(self) -> np.ndarray:
        return self.terms.squares.gram[:-1, :-1]

    @cached_property
    def weights(self) -> np.ndarray:
        """A determined effect keeps the weights that a penalty gave it, or else has none."""
        vectors = self.coefficients[:, None]
        if not self.regression.problem.is_penalised:
            vectors = self._without_determined(vectors)
        return self._canonical(vectors)[:, 0]

    @cached_property
    def absent(self) -> list[str]:
        """The names of the effects that are left out whole."""
        kept, groups = set(self.regression.kept), self.terms.design.group_columns()
        return [name for name, columns in groups.items() if kept.isdisjoint(columns)]

    @property
    def confounded(self) -> list[str]:
        """The numbers whose coefficients take in those of the effects that they help determine."""
        names, categories = self._features(self._determined), self.terms.design.categories
        return [name for name in names if name not in categories and name not in self.absent]

    @cached_property
    def in_use(self) -> tuple[Design, list[int]]:
        """The design and its columns, less what adds nothing, so that no column is read in vain."""
        counts = {*self.regression.kept, *self.free_moves}
        used = {e: own for e, own in self._columns.items() if not counts.isdisjoint(own)}
        if self.regression.problem.l1:
            needed = {x for e, own in used.items() if self.weights[own].any() for x in e.features}
            moved = self._features(list(self.free_moves))
            if needed.intersection(moved):  # a new level may need all that determine each other
                needed.update(moved)
            used = {effect: own for effect, own in used.items() if needed >= set(effect.features)}
        columns = [0, *(column for own in used.values() for column in own)]
        return self.terms.design.with_effects(used), columns

    def root(self, root: np.ndarray) -> np.ndarray:
        """From a root over the kept columns, the lower triangle that suits `weights`.

        It leaves out the doubt about determined effects, which `new_levels` measures.
        """
        columns = self.in_use[1]
        vectors = np.column_stack([self.coefficients, self.regression.widened(root).T])
        root = self._canonical(self._without_determined(vectors)).T[1:, columns]
        is_triangle = not self._among_known and not self._determined
        return root[columns] if is_triangle else lower_triangle(root)

    def combinations(self) -> Combinations | None:
        names = self._features([*self._among_known, *self.ties])
        if not names or not {f.name for f in self.in_use[0].features}.issuperset(names):
            return None
        units = term_units(self.terms.design)
        moves = np.hstack([self._moves_among_known, self._moves(list(self.ties))])
        moves = np.linalg.qr(moves * units[:, None])[0]
        # A row that any free move changes is changed by one of some random mixes of them.
        mixes = np.random.default_rng(0).uniform(1, 2, (moves.shape[1], PROBES))
        probes = (moves @ mixes).T / units
        # Such a row's fit may be off by as much as the effects that are tied to it vary.
        involved, tied = np.zeros(len(units)), self._tied_features()
        for effect, own in self._columns.items():
            involved[own] = self.weights[own] * tied.issuperset(effect.features)
        moments = self.gram / self.gram[0, 0]
        variance = float(involved @ moments @ involved - (moments[0] @ involved) ** 2)
        return Combinations(names, probes[:, self.in_use[1]].tolist(), max(variance, 0))

    def new_levels(self) -> NewLevels | None:
        """The canonical weights regress the levels' effects on the columns that they determine."""
        names, design = self._features(self._determined), self.terms.design
        moved = (e for e in self.in_use[0].effects if isinstance(e, Levels) and e.feature in names)
        wide = [effect for effect in moved if not self._is_determined(effect)]
        if not wide:
            return None
        moves = self._moves(list(self.free_moves))
        for_new = canonical(design, moves, self.weights[:, None], self._left_out)
        before, after = (
            float(np.sum(np.vstack(contrasts_of(design, wide, weights)) ** 2))
            for weights in (self._without_determined(for_new), for_new)
        )
        # The residuals of that regression understate its errors, and it may leave no freedom.
        levels, used = max(len(effect.labels) for effect in wide), len(self._determined) + 1
        variance = after * (levels + used) / (levels - used) if levels > used else before
        categories = [effect.feature for effect in sorted(wide, key=lambda e: -len(e.labels))]
        return NewLevels(categories, for_new[self.in_use[1], 0].tolist(), max(variance - after, 0))

    @cached_property
    def _columns(self) -> dict[AnyEffect, list[int]]:
        return columns_by_effect(self.terms.design.effects)

    @cached_property
    def _among_known(self) -> list[int]:
        """The left-out columns of pairs, and of effects that keep other terms."""
        found = []
        for effect, own in self._columns.items():
            if isinstance(effect, Pair) or not self._is_determined(effect):
                found += [column for column in own if column in self.free_moves]
        return found

    @cached_property
    def _determined(self) -> list[int]:
        """The other left-out columns, which are those of whole main effects."""
        return sorted(self.free_moves.keys() - self._among_known)

    @cached_property
    def _left_out(self) -> set[int]:
        """The columns that others determine, and those that are left out anyway."""
        return {*self.free_moves, *self.regression.left_out}

    def _is_determined(self, effect: AnyEffect) -> bool:
        return self._left_out.issuperset(self._columns[effect])

    def _moves(self, columns: list[int]) -> np.ndarray:
        known = self.free_moves | self.ties
        moves = [known[column] for column in columns]
        return np.reshape(moves, (len(columns), len(self.coefficients))).T

    @cached_property
    def _moves_among_known(self) -> np.ndarray:
        """The free moves among known levels, which leave the determined effects as they are."""
        return self._without_determined(self._moves(self._among_known))

    def _canonical(self, vectors: np.ndarray) -> np.ndarray:
        if not self._among_known:
            return vectors
        return canonical(self.terms.design, self._moves_among_known, vectors, self._left_out)

    def _without_determined(self, vectors: np.ndarray) -> np.ndarray:
        """Makes the free moves that take the determined effects to 0, with their pairs' average."""
        totals = vectors.copy()
        for effect, marginal in marginals(self.terms.design, vectors):
            if effect in self._columns:
                totals[self._columns[effect]] += marginal
        return vectors - self._moves(self._determined) @ totals[self._determined]

    def _tied_features(self) -> set[str]:
        """Those of the free moves, and those that pairs link to them, directly or not."""
        tied = set(self._features([*self.free_moves, *self.ties]))
        pairs = [set(effect.features) for effect in self._columns if isinstance(effect, Pair)]
        while linked := [pair for pair in pairs if len(pair & tied) == 1]:
            tied.update(*linked)
        return tied

    def _features(self, columns: list[int]) -> list[str]:
        """Those whose terms take part in these columns' free moves."""
        reach = np.abs(self._moves(columns)).sum(axis=1)
        moved = (effect for effect, own in self._columns.items() if reach[own].any())
        return list(dict.fromkeys(name for effect in moved for name in effect.features))
