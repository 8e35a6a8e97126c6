"""What the search fits: one form of the target, on the sample and its folds."""

from dataclasses import dataclass

import numpy as np

from fitline.effects.features import Number
from fitline.effects.kinds import AnyEffect
from fitline.effects.matrix import Matrix
from fitline.normalise.condense import fold_slices, gram, products_of, summed
from fitline.normalise.sample import Sample
from fitline.once import once
from fitline.split.keys import FOLDS
from fitline.split.kinds import Kind, Trial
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
    def trials(self) -> list[Trial]:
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

    @np.errstate(over="ignore")
    def error(self, trial: Trial, fit: np.ndarray, is_clipped: bool) -> float:
        """The held-out fold's sum of squared errors, in the target's own units."""
        others, fold = trial
        actual, weights = (
            self.sample.target[self.folds[fold]],
            self.sample.weights[self.folds[fold]],
        )
        seen = np.concatenate([self.sample.target[self.folds[other]] for other in others])
        limits = self.limits(seen.min(), seen.max(), is_clipped)
        predicted = self.target.back(fit + self.target.centre).clip(*limits)
        return float(weights @ (actual - predicted) ** 2)
