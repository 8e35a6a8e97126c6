"""The ways to model a target. For a new one, add a class and name it in `response_of`.

Least squares is applied to a working target. A response says what that is, and how a fit, the
linear predictor, becomes a prediction in the target's own units.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from fitline.effects.features import Number

Limits = tuple[float, float]


class Fitted(NamedTuple):
    """Some rows' targets in their own units, with their fits and weights."""

    actual: np.ndarray
    fit: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True)
class Response:
    """The target as it is, so that a fit is a prediction."""

    target: Number
    limits: Limits | None = None  # the least and the greatest prediction
    correction: float = 1.0  # the factor that makes a prediction the mean outcome

    @property
    def fit_is_prediction(self) -> bool:
        return self.limits is None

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

    def predict(self, fit: np.ndarray) -> np.ndarray:
        means = self.inverse_link(fit + np.log(self.correction))
        return means.clip(*self.limits) if self.limits else means

    def corrected(self, training: Iterable[Fitted]) -> Self:
        """This response with the mean correction that the training rows call for."""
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
    def fit_is_prediction(self) -> bool:
        return False

    @property
    def fit_unit(self) -> str:
        return self.target.label

    def link(self, values: np.ndarray) -> np.ndarray:
        return self.target.forward(values)

    def inverse_link(self, fit: np.ndarray) -> np.ndarray:
        return self.target.back(fit)

    @np.errstate(over="ignore")
    def corrected(self, training: Iterable[Fitted]) -> Self:
        """exp(fit) is a median. The correction makes the predictions add up to the targets."""
        actual = median = 0.0
        for rows in training:
            actual += rows.weights @ (rows.actual + self.target.shift)
            median += rows.weights @ np.exp(rows.fit)
        return replace(self, correction=float(actual / median) if 0 < median < np.inf else 1.0)

    def floor(self, low: float) -> float:
        return low / 1000  # `explain` needs its logarithm

    @np.errstate(over="ignore")
    def percent_change(self, effects: np.ndarray) -> np.ndarray:
        return 100 * np.expm1(effects)


def response_of(target: Number, limits: Limits | None = None, correction: float = 1.0) -> Response:
    return (Logged if target.log else Response)(target, limits, correction)
