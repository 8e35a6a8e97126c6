"""A set of effects, fitted to the sample, and judged on the split's own folds."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from fitline.algebra.evidence import Evidence, Prior, by_evidence
from fitline.algebra.triangle import cholesky, solve
from fitline.effects.kinds import AnyEffect, roughness_of, spans
from fitline.effects.matrix import Weighted
from fitline.normalise.search.task import Task
from fitline.once import once
from fitline.split.kinds import Trial
from fitline.table.passes import map_parts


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
    caution: Mapping[str, float]  # further factors on the penalties, by family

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
        # Effects of one term share a prior with their family, on standardised values.
        owners: list[Hashable] = [e.family if e.is_dense else e for e in effects]
        variances = (whole.diagonal() - whole[0] ** 2 / whole[0, 0]) / whole[0, 0]
        first = variances[[span.start for span in spans(effects)]]
        units = np.where(np.array([e.is_dense for e in effects], bool) & (first > 0), first, 1)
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
            shared[owner] * self.caution.get(effect.family, 1)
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
        penalty = roughness_of(self.effects, self.penalties)
        task, lift = self.task, self._lift()

        def error(trial: Trial) -> float:
            others, fold = trial
            factor = cholesky(sum((self.grams[other] for other in others), penalty))
            weighted = Weighted(self.effects, solve(factor[:-1, :-1], factor[:-1, -1]))
            fit = weighted.total(task.sample.inputs.take(task.folds[fold]))
            return task.error(trial, fit + lift, self.is_clipped)

        return np.array(list(map_parts(error, task.trials, "searching")))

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
