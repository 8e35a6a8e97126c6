"""A forecast's held-out errors, and how they grow with the steps ahead."""

from dataclasses import dataclass, field
from typing import Self, override

import numpy as np

from fitline.past.past import NO_NOISE
from fitline.split.changes import ChangeRows
from fitline.split.keys import ranks, sampled
from fitline.train.accumulators import CALIBRATION_ROWS, Accumulator, Residuals

RANDOM_WALK_GROWTH = 0.5
GROWTHS = np.linspace(0, 1, 51)  # up to that of a wrong trend
LEAST_NOISES = np.array([0, 0.05, 0.1, 0.2, 0.4])  # times the median noise
LEAST_TRAINED = 0.35  # of the rows. A fold's model that saw fewer may have missed most of a season
CLIP_QUANTILE = 0.99  # at which errors are clipped, to find their growth and their bias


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
        fits = models.fits(residuals.block, rows)
        is_held_out = models.trained_shares[rows.folds] >= LEAST_TRAINED
        self.scored += int(is_held_out.sum())
        self.sse += float(is_held_out @ (actual - origins.value(fits)) ** 2)
        is_chosen = sampled(ranks(rows.positions), CALIBRATION_ROWS, self.rows)
        is_chosen &= source.is_moving[places] & (origins.noise > NO_NOISE)
        is_chosen &= is_held_out & models.is_typical[rows.folds]
        sample = np.stack([origins.gap, origins.noise, rows.actual - fits])
        self.samples.append(sample[:, is_chosen])

    def merge(self, other: Self) -> None:
        self.scored, self.sse = self.scored + other.scored, self.sse + other.sse
        self.samples += other.samples

    @property
    def rmse(self) -> float | None:
        return float(np.sqrt(self.sse / self.scored)) if self.scored else None

    def standardised(self) -> tuple[float, float, np.ndarray]:
        """The growth and the least noise that suit the errors, and a sample of them without those.

        An error grows with a power of the steps, and with its series' noise. But a model that is
        shared errs on the calmest series too.
        """
        steps, noises, errors = np.hstack([np.zeros((3, 0)), *self.samples])
        if not errors.any():
            return 0.0, 0.0, errors
        leasts = LEAST_NOISES * np.median(noises)
        least = min(leasts, key=lambda own: _misfit(errors, np.hypot(noises, own)))
        errors = errors / np.hypot(noises, least)
        growth = min(GROWTHS, key=lambda own: _misfit(errors, steps**own))
        return float(growth), float(least), _with_either_bias(errors / steps**growth)


def _misfit(errors: np.ndarray, scales: np.ndarray) -> float:
    """The negative log-likelihood of Laplace errors whose scales are in proportion to these."""
    sizes = np.abs(errors) / scales
    highest = np.quantile(sizes[sizes > 0], CLIP_QUANTILE)
    return float(np.log(sizes.clip(max=highest).mean()) + np.log(scales).mean())


def _with_either_bias(errors: np.ndarray) -> np.ndarray:
    """The folds' bias is as likely to recur with the other sign, so half of the errors get that."""
    bias = errors.clip(*np.quantile(errors, [1 - CLIP_QUANTILE, CLIP_QUANTILE])).mean()
    return np.sort(errors) - 2 * bias * (np.arange(len(errors)) % 2)
