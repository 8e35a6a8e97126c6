"""How well probabilities rank some rows: the ROC curve, and the area under it."""

from dataclasses import dataclass

import numpy as np

from fitline.fitting.response import SUREST

STEPS = 1024  # of one unit of log odds, to which the fits of many rows are rounded


@dataclass(frozen=True)
class Ranking:
    """The weights of the rows whose target is 0 and 1, at each distinct fit, from the lowest."""

    fits: np.ndarray
    negatives: np.ndarray
    positives: np.ndarray

    @staticmethod
    def of(fits: np.ndarray, actual: np.ndarray, weights: np.ndarray, is_exact: bool) -> Ranking:
        """Unless it is to be exact, its size doesn't grow with the rows."""
        if is_exact:
            distinct, places = np.unique(fits, return_inverse=True)
        else:
            steps = np.rint(STEPS * fits.clip(-SUREST, SUREST)).astype(np.intp)
            distinct, places = np.arange(steps.min(), steps.max() + 1) / STEPS, steps - steps.min()
        sums = (np.bincount(places, weights * share) for share in (1 - actual, actual))
        return Ranking(distinct, *sums)

    def __add__(self, other: Ranking) -> Ranking:
        distinct, places = np.unique(np.append(self.fits, other.fits), return_inverse=True)
        negatives = np.bincount(places, np.append(self.negatives, other.negatives))
        positives = np.bincount(places, np.append(self.positives, other.positives))
        return Ranking(distinct, negatives, positives)

    def roc(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The false and the true positive rate at each threshold. None with a single class."""
        if not self.negatives.any() or not self.positives.any():
            return None
        false, true = (np.append(0, own[::-1].cumsum()) for own in (self.negatives, self.positives))
        return false / false[-1], true / true[-1]

    def auc(self) -> float | None:
        roc = self.roc()
        return float(np.trapezoid(roc[1], roc[0])) if roc else None
