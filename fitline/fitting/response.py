"""The ways to model a target. For a new one, add a class and name it in `response_of`.

Least squares is applied to a working target. A response says what that is, and how a fit, the
linear predictor, becomes a prediction in the target's own units.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fitline.effects.features import Number

Limits = tuple[float, float]
HUGE = 1e150  # a prediction must be smaller, so that its square is a float too


@dataclass(frozen=True)
class Response:
    """The target as it is, so that a fit is a prediction."""

    target: Number
    limits: Limits | None = None  # the least and the greatest prediction
    correction: float = 1.0  # the factor that makes a prediction the mean outcome

    @property
    def fit_is_prediction(self) -> bool:
        return self.limits is None and self.fit_unit is None

    @property
    def offset(self) -> float:
        """What the mean correction adds to a fit."""
        return float(np.log(self.correction))

    @property
    def fit_unit(self) -> str | None:
        """The name of what fits and effects measure, unless that is the target itself."""
        return None

    def link(self, values: np.ndarray) -> np.ndarray:
        return values

    def inverse_link(self, fit: np.ndarray) -> np.ndarray:
        return fit

    def working(
        self, actual: np.ndarray, weights: np.ndarray, fit: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The centred target and the weights for least squares, given any fit so far."""
        return self.link(actual) - self.target.centre, weights

    def predict(self, fit: np.ndarray, trend: np.ndarray | None = None) -> np.ndarray:
        """`trend` is the part of each fit that no limit caps: the limits move with it."""
        means = self.inverse_link(fit + self.offset)
        if not self.limits or trend is None:
            return means.clip(*self.limits) if self.limits else means
        low, high = self.limits
        moved_low, moved_high = self.inverse_link(self.link(np.array([[low], [high]])) + trend)
        floor = 0 if low >= 0 else -np.inf
        return means.clip(moved_low.clip(floor, low), np.maximum(moved_high, high))

    def bounds(
        self, lower_fit: np.ndarray, upper_fit: np.ndarray, fall: np.ndarray | float = 0
    ) -> list[np.ndarray]:
        """An interval in the target's own units. A floor of 0 sinks by `fall`.

        That is what effects take from each fit by going on past their training range. The rows
        can't tell that a line stops at 0, unless a target has been 0: then the floor stays.
        """
        floor: np.ndarray | float = -np.inf
        if self.limits and self.limits[0] == 0:
            has_been_zero = self.target.range is not None and self.target.range[0] == 0
            floor = 0 if has_been_zero else 0 - fall  # as -fall would give -0.0
        return [self.inverse_link(fit).clip(floor, HUGE) for fit in (lower_fit, upper_fit)]

    def totals(self, actual: np.ndarray, fit: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The weighted sums of some rows' targets, and of their uncorrected predictions."""
        with np.errstate(over="ignore"):
            return (np.stack([actual, self.inverse_link(fit)]) + self.target.shift) @ weights

    def corrected(self, totals: Iterable[np.ndarray]) -> Self:
        """This response with the mean correction that the training rows' totals call for."""
        return self

    def limited(self, low: float, high: float) -> Self:
        """This response with limits one range past the targets seen, but none below the floor."""
        return replace(self, limits=(max(low - (high - low), self.floor(low)), high + (high - low)))

    def floor(self, low: float) -> float:
        """No prediction is negative if no target is."""
        return 0.0 if low >= 0 else -np.inf

    def percent_change(self, effects: np.ndarray) -> np.ndarray | None:
        """What adding each effect to a fit does to its prediction, if that is a percentage."""
        return None


@dataclass(frozen=True)
class Logged(Response):
    """The logarithm of the target, so that effects multiply."""

    @property
    def fit_unit(self) -> str:
        return self.target.label

    def link(self, values: np.ndarray) -> np.ndarray:
        return self.target.forward(values)

    def inverse_link(self, fit: np.ndarray) -> np.ndarray:
        return self.target.back(fit)

    def corrected(self, totals: Iterable[np.ndarray]) -> Self:
        """exp(fit) is a median. The correction makes the predictions add up to the targets."""
        actual, median = np.sum(list(totals), axis=0)
        return replace(self, correction=float(actual / median) if 0 < median < np.inf else 1.0)

    def floor(self, low: float) -> float:
        return low / 1000  # `explain` needs its logarithm

    @np.errstate(over="ignore")
    def percent_change(self, effects: np.ndarray) -> np.ndarray | None:
        """Under log(1+y) it would be a percentage of 1 + y, and not of the prediction."""
        return None if self.target.shift else 100 * np.expm1(effects)


def response_of(target: Number, limits: Limits | None = None, correction: float = 1.0) -> Response:
    return (Logged if target.log else Response)(target, limits, correction)
