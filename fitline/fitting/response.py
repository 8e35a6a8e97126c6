"""The ways to model a target. For a new family, add a class and name it in `FAMILIES`.

Least squares is applied to a working target. A response says what that is, and how a fit, the
linear predictor, becomes a prediction in the target's own units. It also names the intervals,
metrics and plots that suit it, from those that the stages have.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, NamedTuple, Self

import numpy as np

from fitline.effects.features import Target

Limits = tuple[float, float]
Loss = Callable[[np.ndarray, np.ndarray], np.ndarray]  # of each row, from its target and prediction
IntervalMethod = Literal["residuals", "variance", "confidence", "by_step"]  # see train/intervals.py
Metric = Literal["coverage", "auc", "rate_by_fifth"]
Losses = dict[Literal["deviance", "log_loss"], float]  # as in model/metrics.py
HUGE = 1e150  # a prediction must be smaller, so that its square is a float too
LEAST_VARIANCE = 1e-14  # as a share of that at the centre, so that no working weight is 0
SUREST = 36  # the log odds beyond which a probability would round to 1
SAFE_STEP = 0.25  # a rise of a log mean that one step of Newton's method gets about right
LOG_OF_ZERO = -1e9  # far enough down that all that is interpolated from it gives exactly 0 again


class Plots(NamedTuple):
    """Panels, by their names in evaluate/panels.py."""

    fit: tuple[str, ...]  # side by side in a PNG
    residuals: str
    page: tuple[str, ...]
    points: Literal["rows", "groups"] = "rows"  # what DVC's plots show


def squared_errors(actual: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    return (actual - predictions) ** 2


@dataclass(frozen=True)
class Response:
    """The target as it is, so that a fit is a prediction."""

    # How it is fitted.
    params: ClassVar[tuple[str, ...]] = ()  # of `split`; with `positive`, the target has two labels
    needs_newton: ClassVar[bool] = False  # its working target and weights depend on the fit
    dispersion: ClassVar[float | None] = None  # the variance of the noise, if that is known
    least_target: ClassVar[float] = -np.inf
    may_be_logged: ClassVar[bool] = True
    rivals: ClassVar[tuple[str, ...]] = ("poisson",)  # families that a search tries in its place
    # How it is checked.
    interval: ClassVar[IntervalMethod] = "residuals"
    bottom_margin: ClassVar[float] = -np.inf  # one below this gives the least bound that there is
    almost_exact: ClassVar[float] = 1e-4  # a fit that leaves this share of the deviance is suspect
    has_ties: ClassVar[bool] = False  # many targets may be equal by chance, as zeros are
    metrics: ClassVar[tuple[Metric, ...]] = ("coverage",)  # beside squared error and its `losses`
    # How it is shown.
    ratio: ClassVar[str | None] = None  # what the exponential of a coefficient is called
    has_average_effects: ClassVar[bool] = False
    mean_name: ClassVar[str] = "mean"  # what the mean of some rows' targets is called
    plots: ClassVar[Plots] = Plots(
        fit=("by_row",),
        residuals="residuals_by_row",
        page=("against_actual", "residuals", "quantiles"),
    )

    target: Target
    limits: Limits | None = None  # the least and the greatest prediction
    correction: float = 1.0  # the factor that makes a prediction the mean outcome

    @property
    def fit_is_prediction(self) -> bool:
        return self.limits is None and self.fit_unit is None

    @property
    def log_correction(self) -> float:
        """What the mean correction adds to a fit."""
        return float(np.log(self.correction))

    @property
    def fit_unit(self) -> str | None:
        """The name of what fits and effects measure, unless that is the target itself."""
        return None

    @property
    def prediction_unit(self) -> str | None:
        """The name of what a prediction is, unless that is a value of the target."""
        return None

    def in_words(self, exposure: str | None) -> list[str]:
        """What a reader must know to make sense of the coefficients."""
        return []

    def centre(self, mean_rate: float) -> float:
        """The fit of a model with no terms, given the target's mean for each unit of exposure."""
        return self.target.centre

    def link(self, values: np.ndarray) -> np.ndarray:
        return values

    def inverse_link(self, fit: np.ndarray) -> np.ndarray:
        return fit

    def working(
        self, actual: np.ndarray, weights: np.ndarray, fit: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The centred target and the weights for least squares, given any fit so far."""
        return self.link(actual) - self.target.centre, weights

    def pearson(self, actual: np.ndarray, fit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pearson's residuals, and the relative variances that they are standardised by."""
        target, variances = self.working(actual, np.ones_like(fit), fit)
        return (target + self.target.centre - fit) * np.sqrt(variances), variances

    def slope(self, predictions: np.ndarray) -> np.ndarray:
        """How fast the target rises with the fit, in the units that `target.sd` has."""
        return np.ones_like(predictions)

    deviances = staticmethod(squared_errors)  # each row's loss, which is 0 for a perfect prediction

    def losses(self, mean_deviance: float) -> Losses:
        """The metrics that it adds to those of squared error."""
        return {}

    def fold_fit(self, whole: np.ndarray, solved: np.ndarray) -> np.ndarray:
        """The fits of a fold's model: `solved` on the working squares of the `whole` fit."""
        return solved

    def noise_freedom(self, rows: int, freedom: float) -> float:
        """The degrees of freedom on which the dispersion rests, out of those of the residuals."""
        return freedom

    def predict(self, fit: np.ndarray, trend: np.ndarray | None = None) -> np.ndarray:
        """`trend` is the part of each fit that no limit caps: the limits move with it."""
        means = self.inverse_link(fit + self.log_correction)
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

    may_be_logged: ClassVar[bool] = False
    rivals: ClassVar[tuple[str, ...]] = ()

    @property
    def fit_unit(self) -> str:
        return self.target.label

    def in_words(self, exposure: str | None) -> list[str]:
        return [f"The terms add up to {self.fit_unit}."]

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


@dataclass(frozen=True)
class Relative(Response):
    """A forecast's target: its change from its series' recent level, as a share of that level.

    The level differs from row to row, so fitline/past converts to and from the target's units.
    """

    may_be_logged: ClassVar[bool] = False
    rivals: ClassVar[tuple[str, ...]] = ()
    interval: ClassVar[IntervalMethod] = "by_step"

    @property
    def fit_is_prediction(self) -> bool:
        return True

    @property
    def fit_unit(self) -> str:
        return "shares of the recent level"

    def in_words(self, exposure: str | None) -> list[str]:
        change = f"how far {self.target.name} lies above its recent level, as a share of that level"
        return [f"The terms add up to {change}."]

    def limited(self, low: float, high: float) -> Self:
        return self


@dataclass(frozen=True)
class Generalised(Response):
    """A generalised linear model with its canonical link, whose slope is also its variance."""

    needs_newton: ClassVar[bool] = True
    may_be_logged: ClassVar[bool] = False
    rivals: ClassVar[tuple[str, ...]] = ()
    interval: ClassVar[IntervalMethod] = "variance"
    has_ties: ClassVar[bool] = True
    plots: ClassVar[Plots] = Plots(
        fit=("calibration", "rows"), residuals="binned", page=("calibration", "rows", "binned")
    )

    def in_words(self, exposure: str | None) -> list[str]:
        text = f"Family: {self.target.family}. The terms add up to the {self.fit_unit}"
        return [f"{text}, for each unit of {exposure}." if exposure else f"{text}."]

    def centre(self, mean_rate: float) -> float:
        return float(self.link(np.array(mean_rate)))

    def losses(self, mean_deviance: float) -> Losses:
        return {"deviance": mean_deviance}

    def working(
        self, actual: np.ndarray, weights: np.ndarray, fit: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Least squares on these is a step of Newton's method. Before any fit, it is plain."""
        if fit is None:
            return actual, weights
        return self.linearised(actual, weights, fit, self.inverse_link(fit))

    def linearised(
        self, actual: np.ndarray, weights: np.ndarray, fit: np.ndarray, means: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """`working`, for a caller that has the means already."""
        least = LEAST_VARIANCE * self.slope(self.inverse_link(np.array(self.target.centre)))
        variances = np.maximum(self.slope(means), least)
        return fit - self.target.centre + (actual - means) / variances, weights * variances

    def deviances_at(self, actual: np.ndarray, fit: np.ndarray, means: np.ndarray) -> np.ndarray:
        """As `deviances`, but they go on rising for a fit so wrong that its mean is rounded."""
        raise NotImplementedError


@dataclass(frozen=True)
class Binomial(Generalised):
    """Logistic regression: a fit is the log odds that the target is 1."""

    params: ClassVar[tuple[str, ...]] = ("positive",)
    dispersion: ClassVar[float | None] = 1.0
    interval: ClassVar[IntervalMethod] = "confidence"  # no bounds on a probability hold a 0 or a 1
    almost_exact: ClassVar[float] = 0.05
    metrics: ClassVar[tuple[Metric, ...]] = ("auc", "rate_by_fifth")
    ratio: ClassVar[str | None] = "odds_ratio"
    has_average_effects: ClassVar[bool] = True
    mean_name: ClassVar[str] = "rate"
    plots: ClassVar[Plots] = Plots(
        fit=("calibration", "roc"),
        residuals="binned",
        page=("calibration", "roc", "binned"),
        points="groups",
    )

    @property
    def fit_unit(self) -> str:
        return f"log odds of {self.target.outcome}"

    @property
    def prediction_unit(self) -> str:
        return f"probability of {self.target.outcome}"

    @np.errstate(divide="ignore")
    def link(self, values: np.ndarray) -> np.ndarray:
        return np.log(values) - np.log1p(-values)

    def inverse_link(self, fit: np.ndarray) -> np.ndarray:
        return 1 / (1 + np.exp(-fit.clip(-SUREST, SUREST)))

    def slope(self, predictions: np.ndarray) -> np.ndarray:
        return predictions * (1 - predictions)

    @staticmethod
    def deviances(actual: np.ndarray, predictions: np.ndarray) -> np.ndarray:
        return -2 * np.log(np.abs(1 - actual - predictions))  # of the chance given to the outcome

    def deviances_at(self, actual: np.ndarray, fit: np.ndarray, means: np.ndarray) -> np.ndarray:
        return 2 * (np.maximum(fit, 0) - actual * fit - np.log(np.maximum(means, 1 - means)))

    def losses(self, mean_deviance: float) -> Losses:
        return {"log_loss": mean_deviance / 2}

    def limited(self, low: float, high: float) -> Self:
        return self


@dataclass(frozen=True)
class Poisson(Generalised):
    """A fit is the logarithm of the mean, so that effects multiply. The target may be 0."""

    params: ClassVar[tuple[str, ...]] = ("exposure",)
    least_target: ClassVar[float] = 0.0
    bottom_margin: ClassVar[float] = -746  # its exponential is 0
    ratio: ClassVar[str | None] = "rate_ratio"

    @property
    def fit_unit(self) -> str:
        return f"log of the mean of {self.target.outcome}"

    @np.errstate(divide="ignore")
    def link(self, values: np.ndarray) -> np.ndarray:
        return np.maximum(np.log(values), LOG_OF_ZERO)

    def inverse_link(self, fit: np.ndarray) -> np.ndarray:
        return np.exp(fit)

    def slope(self, predictions: np.ndarray) -> np.ndarray:
        return predictions

    @staticmethod
    def deviances(actual: np.ndarray, predictions: np.ndarray) -> np.ndarray:
        means = np.maximum(predictions, 1 / HUGE)  # so that a deviance is finite
        return Poisson.deviances_at(actual, np.log(means), means)

    @staticmethod
    def deviances_at(actual: np.ndarray, fit: np.ndarray, means: np.ndarray) -> np.ndarray:
        logs = np.log(np.maximum(actual, 1 / HUGE))  # so that 0 · log(0) is 0
        return 2 * (actual * (logs - fit) - actual + means)

    def fold_fit(self, whole: np.ndarray, solved: np.ndarray) -> np.ndarray:
        """One step of Newton's method overshoots upwards: it adds 19 to make a mean 20-fold."""
        excess = np.maximum(solved - whole - SAFE_STEP, 0)
        return solved - excess + np.log1p(excess)

    def noise_freedom(self, rows: int, freedom: float) -> float:
        """The dispersion rests on the rows above 0, which count as (Σy)² / Σy² equal ones."""
        mean, sd = self.target.fill, self.target.sd
        return float(np.clip(rows * mean**2 / (mean**2 + sd**2) - 1, 1, freedom))


FAMILIES = {"normal": Response, "binomial": Binomial, "poisson": Poisson}


def family_of(param: str) -> str:
    """The family to start from. `split` leaves it at `auto` only if a search may change it."""
    return "normal" if param == "auto" else param


def families_with(param: str) -> list[str]:
    """Those that take this param. Under `auto` it picks the first."""
    return [name for name, family in FAMILIES.items() if param in family.params]


def response_of(target: Target, limits: Limits | None = None, correction: float = 1.0) -> Response:
    if target.is_relative:
        return Relative(target)
    return (Logged if target.log else FAMILIES[target.family])(target, limits, correction)
