"""A forecast's held-out errors, and how they grow with the steps ahead."""

from dataclasses import dataclass, field
from typing import Self, override

import numpy as np

from fitline.past.past import NO_NOISE
from fitline.split.changes import ChangeRows
from fitline.split.keys import ranks, sampled
from fitline.train.accumulators import CALIBRATION_ROWS, Accumulator, Residuals

GROWTHS = np.linspace(0, 1, 51)  # a random walk's is 0.5, and a wrong trend's 1
WILD = 0.99  # the quantile at which errors are clipped, to find their growth and their bias


@dataclass
class ForecastErrors(Accumulator):
    """The errors of the models that saw only earlier folds."""

    rows: int
    scored: int = field(init=False, default=0)
    sse: float = field(init=False, default=0.0)  # in the target's own units, with no weights
    samples: list[np.ndarray] = field(init=False, default_factory=list)

    @override
    def add_block(self, residuals: Residuals) -> None:
        source, rows, models = residuals.source, residuals.rows, residuals.fold_models
        assert isinstance(source, ChangeRows)
        places = source.places(rows.positions)
        origins, actual = source.origins.take(places), source.given.target[places]
        fits, is_held_out = models.fits(residuals.block, rows), models.exists[rows.folds]
        self.scored += int(is_held_out.sum())
        self.sse += float(is_held_out @ (actual - origins.value(fits)) ** 2)
        is_chosen = sampled(ranks(rows.positions), CALIBRATION_ROWS, self.rows)
        is_chosen &= (
            models.is_typical[rows.folds] & source.is_moving[places] & (origins.noise > NO_NOISE)
        )
        errors = (rows.actual - fits)[is_chosen] / origins.noise[is_chosen]
        self.samples.append(np.stack([origins.gap[is_chosen], errors]))

    def merge(self, other: Self) -> None:
        self.scored, self.sse = self.scored + other.scored, self.sse + other.sse
        self.samples += other.samples

    @property
    def rmse(self) -> float | None:
        return float(np.sqrt(self.sse / self.scored)) if self.scored else None

    def standardised(self) -> tuple[float, np.ndarray]:
        """The power of the steps with which errors grow, and a sample of them without that.

        Each error is a multiple of its series' noise. The power is the likeliest, if they follow
        Laplace's distribution.
        """
        steps, errors = np.hstack([np.zeros((2, 0)), *self.samples])
        if not errors.any():
            return 0.0, errors
        sizes = np.minimum(np.abs(errors), np.quantile(np.abs(errors), WILD))
        stretches = (steps / np.exp(np.log(steps).mean())) ** GROWTHS[:, None]
        growth = float(GROWTHS[np.mean(sizes / stretches, axis=1).argmin()])
        return growth, _with_either_bias(errors / steps**growth)


def _with_either_bias(errors: np.ndarray) -> np.ndarray:
    """The folds' bias is as likely to recur with the other sign, so half of the errors get that."""
    bias = errors.clip(*np.quantile(errors, [1 - WILD, WILD])).mean()
    return np.sort(errors) - 2 * bias * (np.arange(len(errors)) % 2)
