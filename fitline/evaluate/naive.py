"""A forecast's errors beside those of two naive ones, by series and by steps ahead."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from fitline.past.origins import Origins

Naive = Literal["latest value", "latest season"]
SUMMED = ("rows", "size", "model", *get_args(Naive))
SUMS = np.dtype([(name, "f8") for name in SUMMED])


@dataclass(frozen=True)
class Breakdown:
    """Each has SUMS: the rows, their targets' sizes, and each forecast's squared errors."""

    by_series: np.ndarray  # in the history's order
    by_step: np.ndarray  # from one step ahead

    @staticmethod
    def of(
        actual: np.ndarray,
        predicted: np.ndarray,
        origins: Origins,
        series: np.ndarray,
        shape: tuple[int, int],
    ) -> Breakdown:
        """`series` has each row's place among them, and `shape` counts the series and the steps."""
        forecasts = predicted, origins.latest_value, origins.latest_season
        terms = [np.ones(len(actual)), np.abs(actual), *((actual - own) ** 2 for own in forecasts)]
        by_series, by_step = (np.zeros(count, SUMS) for count in shape)
        for name, term in zip(SUMMED, terms, strict=True):
            by_series[name] = np.bincount(series, term, len(by_series))
            by_step[name] = np.bincount(origins.ahead - 1, term, len(by_step))
        return Breakdown(by_series, by_step)

    def __add__(self, other: Breakdown) -> Breakdown:
        return Breakdown(
            _added(self.by_series, other.by_series), _added(self.by_step, other.by_step)
        )

    def rmse(self, forecast: str) -> float:
        return float(np.sqrt(self.by_step[forecast].sum() / self.by_step["rows"].sum()))

    @property
    def better_naive(self) -> Naive:
        return min(get_args(Naive), key=self.rmse)


def _added(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    total = one.copy()
    for name in SUMMED:
        total[name] += other[name]
    return total
