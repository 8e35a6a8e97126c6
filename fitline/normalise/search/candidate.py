"""A set of effects, fitted to the sample, and judged on the split's own folds."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from fitline.algebra.evidence import Evidence, Prior, by_evidence, penalty_matrix
from fitline.algebra.triangle import cholesky, solve
from fitline.effects.features import Number
from fitline.effects.kinds import AnyEffect, spans
from fitline.effects.matrix import Matrix, Weighted
from fitline.normalise.condense import fold_slices, gram, products_of, summed
from fitline.normalise.sample import Sample
from fitline.once import once
from fitline.split.keys import FOLDS
from fitline.split.kinds import Kind
from fitline.table.passes import map_parts


@dataclass(frozen=True)
class Task:
    sample: Sample
    kind: Kind
    target: Number
    straight: set[str]  # dates in a forecast: a bend would be held for ever, and hide the seasons

    @once
    def y(self) -> np.ndarray:
        return self.target.forward(self.sample.target) - self.target.centre

    @once
    def folds(self) -> list[slice]:
        return list(fold_slices(np.bincount(self.sample.folds, minlength=FOLDS)))

    @once
    def trials(self) -> list[tuple[list[int], int]]:
        return self.kind.trials([fold.stop - fold.start for fold in self.folds])

    def limits(self, low: float, high: float, is_clipped: bool) -> tuple[float, float]:
        """Of a prediction: one range past the targets seen, but not below 0 if none of them is.

        A logged target's errors grow exponentially, so it stays below the highest, unless its
        lines are meant to go on.
        """
        lowest, highest = low - (high - low), high + (high - low)
        if self.target.log and is_clipped and not self.kind.forecasts:
            highest = high
        if self.target.log and not self.target.shift:  # 0 has no logarithm to explain it by
            return max(lowest, low / 1000), highest
        return max(lowest, 0.0) if low >= 0 else lowest, highest

    def grams(self, effects: list[AnyEffect]) -> np.ndarray:
        matrix, roots = Matrix(effects), np.sqrt(self.sample.weights)

        def of_fold(rows: slice) -> np.ndarray:
            products = summed(
                products_of, matrix, self.sample.inputs.take(rows), self.y[rows], roots[rows]
            )
            return gram(products, matrix.width + 1).matrix

        return np.stack(list(map_parts(of_fold, self.folds, "searching")))


@dataclass(frozen=True)
class Candidate:
    task: Task
    effects: list[AnyEffect]
    is_clipped: bool  # its lines are, at their tails
    grams: np.ndarray  # of each fold
    owners: list[Hashable]  # each effect's prior
    units: np.ndarray  # an effect's penalty is its prior's times this
    priors: dict[Hashable, Prior]
    evidence: Evidence
    caution: Mapping[str, float]  # further factors on the penalties, by the noun of the effect

    @staticmethod
    def fit(
        task: Task,
        effects: list[AnyEffect],
        is_clipped: bool,
        like: "Candidate | None" = None,
        grams: np.ndarray | None = None,
    ) -> "Candidate":
        grams = task.grams(effects) if grams is None else grams
        whole = grams.sum(axis=0)
        owners: list[Hashable] = [
            e.noun if e.is_dense else e for e in effects
        ]  # these share theirs
        variances = (whole.diagonal() - whole[0] ** 2 / whole[0, 0]) / whole[0, 0]
        units = np.array(
            [
                max(variances[s.start], 0) or 1 if e.is_dense else 1
                for e, s in zip(effects, spans(effects), strict=True)
            ]
        )
        priors = _priors(effects, owners, units)
        known = dict(zip(like.priors, like.evidence.penalties, strict=True)) if like else {}
        start = np.array([known.get(owner, np.nan) for owner in priors])
        evidence = by_evidence(whole, task.sample.inputs.rows, list(priors.values()), start)
        return Candidate(task, effects, is_clipped, grams, owners, units, priors, evidence, {})

    def keeping(self, kept: list[bool]) -> "Candidate":
        if all(kept):
            return self
        widths = [effect.width for effect in self.effects]
        columns = np.flatnonzero([True, *np.repeat(kept, widths), True])
        effects = [effect for effect, stays in zip(self.effects, kept, strict=True) if stays]
        return Candidate.fit(
            self.task, effects, self.is_clipped, self, self.grams[:, columns[:, None], columns]
        )

    def cautious(self, caution: Mapping[str, float]) -> "Candidate":
        return replace(self, caution=caution)

    @property
    def width(self) -> int:
        return self.grams.shape[1] - 2

    @once
    def penalties(self) -> np.ndarray:
        """Of each effect."""
        shared = dict(zip(self.priors, self.evidence.penalties, strict=True))
        factors = [
            shared[owner] * self.caution.get(effect.noun, 1)
            for owner, effect in zip(self.owners, self.effects, strict=True)
        ]
        return self.units * factors

    @once
    def freedoms(self) -> list[float]:
        """Of each effect's prior."""
        shared = dict(zip(self.priors, self.evidence.freedoms, strict=True))
        return [shared[owner] for owner in self.owners]

    @once
    def weighted(self) -> Weighted:
        return Weighted(self.effects, self.evidence.weights)

    @once
    def fit_values(self) -> np.ndarray:
        return self.weighted.total(self.task.sample.inputs)

    @once
    def errors(self) -> np.ndarray:
        """Each trial's sum of squared errors, in the target's own units."""
        priors = [
            Prior(np.arange(s.start, s.stop), e.roughness())
            for e, s in zip(self.effects, spans(self.effects), strict=True)
        ]
        penalty = penalty_matrix(priors, self.penalties, self.width + 2)

        def fit(trial: tuple[list[int], int]) -> np.ndarray:
            factor = cholesky(sum((self.grams[fold] for fold in trial[0]), penalty))
            weights = solve(factor[:-1, :-1], factor[:-1, -1])
            return Weighted(self.effects, weights).total(
                self.task.sample.inputs.take(self.task.folds[trial[1]])
            )

        return _errors(
            self.task,
            list(map_parts(fit, self.task.trials, "searching")),
            self._lift(),
            self.is_clipped,
        )

    def _lift(self) -> float:
        """What turns the median of a logged target into its mean."""
        task = self.task
        if not task.target.log:
            return 0.0
        actual, fitted = np.exp([task.y, self.fit_values]) @ task.sample.weights
        return float(np.log(actual / fitted))


def _priors(
    effects: list[AnyEffect], owners: list[Hashable], units: np.ndarray
) -> dict[Hashable, Prior]:
    members = defaultdict(list)
    for index, owner in enumerate(owners):
        members[owner].append(index)
    columns = [np.arange(span.start, span.stop) for span in spans(effects)]
    return {
        owner: Prior(
            np.concatenate([columns[index] for index in own]),
            np.diag(units[own]) if effects[own[0]].is_dense else effects[own[0]].roughness(),
        )
        for owner, own in members.items()
    }


@np.errstate(over="ignore")
def _errors(task: Task, fits: list[np.ndarray], lift: float, is_clipped: bool) -> np.ndarray:
    sample, target, errors = task.sample, task.target, []
    for (others, fold), fit in zip(task.trials, fits, strict=True):
        seen, rows = (
            np.concatenate([sample.target[task.folds[other]] for other in others]),
            task.folds[fold],
        )
        predicted = target.back(fit + target.centre + lift).clip(
            *task.limits(seen.min(), seen.max(), is_clipped)
        )
        errors.append(sample.weights[rows] @ (sample.target[rows] - predicted) ** 2)
    return np.array(errors)
