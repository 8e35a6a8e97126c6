"""Whether one model beats another: Student's t on paired differences of squared errors."""

from dataclasses import dataclass
from operator import add

import numpy as np
from scipy.special import stdtrit

MIN_UNITS = 5
SAME = 1e-4  # relative change of RMSE
RUINOUS = 0.25  # a rise of RMSE that must not pass for "no clear difference"
MUCH_WORSE = "much worse, on a few rows"


@dataclass(frozen=True)
class Differences:
    """Sums over units, each with a weight of rows n and a total d of new − base squared errors."""

    units: int
    n: float
    d: float
    nn: float
    nd: float
    dd: float

    @staticmethod
    def of(n: np.ndarray, d: np.ndarray) -> Differences:
        return Differences(len(n), *(float(np.sum(term)) for term in (n, d, n * n, n * d, d * d)))

    def __add__(self, other: Differences) -> Differences:
        return Differences(*map(add, vars(self).values(), vars(other).values(), strict=True))


@dataclass(frozen=True)
class Verdict:
    """`change` is relative to the base's RMSE, and `low` and `high` bound its 95% interval."""

    word: str
    change: float
    low: float
    high: float
    units: int

    def of_the_mean(self) -> Verdict:
        """The same, as changes of the mean loss and not of its root."""
        change, low, high = ((1 + own) ** 2 - 1 for own in (self.change, self.low, self.high))
        return Verdict(self.word, change, low, high, self.units)


def decide(sums: Differences, base_mse: float, negligible_mse: float = 0) -> Verdict:
    """Rows of one unit may be correlated, so the standard error is the cluster-robust one."""
    mean = sums.d / sums.n
    scatter = max(0, sums.dd - 2 * mean * sums.nd + mean**2 * sums.nn)  # Σ(d − n·mean)²
    standard_error = np.sqrt(scatter * sums.units / (sums.units - 1)) / sums.n
    margin = stdtrit(sums.units - 1, 0.975) * standard_error
    if max(base_mse, base_mse + mean) <= negligible_mse:  # two exact fits differ by rounding alone
        return Verdict("same", 0, 0, 0, sums.units)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = 1 + np.array([mean, mean - margin, mean + margin]) / base_mse
    change, low, high = (float(value) for value in np.sqrt(np.fmax(ratios, 0)) - 1)
    return Verdict(_word(change, low, high), change, low, high, sums.units)


def _word(change: float, low: float, high: float) -> str:
    if abs(change) <= SAME:
        return "same"
    if low > 0 or high < 0:
        return "worse" if low > 0 else "better"
    # A few huge errors widen the interval as fast as they raise the RMSE.
    return MUCH_WORSE if change > RUINOUS else "no clear difference"
