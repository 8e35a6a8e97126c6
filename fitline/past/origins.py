"""What a forecast knows of each row, beside its lags."""

from typing import NamedTuple

import numpy as np


class Origins(NamedTuple):
    """What each row's series showed at its origin. A row with no past has a level of NaN."""

    ahead: np.ndarray  # the row sees only the targets of so many steps before it, or more
    gap: np.ndarray  # the steps back to the latest of those, its origin
    level: np.ndarray
    scale: np.ndarray  # about the level's size; 0 for a series that has stopped moving
    floor: np.ndarray  # of a forecast: 0, unless the series has been negative
    noise: np.ndarray  # the baseline's recent error, as a share of the scale
    largest_lag: np.ndarray  # its size, likewise
    zero_share: np.ndarray  # of the recent targets
    is_complete: np.ndarray  # the origin lies past the burn-in, so that the row may be fitted
    latest_value: np.ndarray
    latest_season: np.ndarray  # the value at the row's place in it, or else the latest value

    @property
    def has_past(self) -> np.ndarray:
        return ~np.isnan(self.level)

    @property
    def is_new(self) -> np.ndarray:
        """The series is too young to have shown its season or its noise."""
        return self.has_past & (np.isnan(self.noise) | ~self.is_complete)

    def change(self, values: np.ndarray) -> np.ndarray:
        """How far values lie above the level, as a share of the scale. The model predicts this."""
        zeros = np.zeros(len(values))
        return np.divide(values - self.level, self.scale, out=zeros, where=self.scale > 0)

    def value(self, changes: np.ndarray) -> np.ndarray:
        return np.maximum(self.level + self.scale * changes, self.floor)

    def take(self, rows: np.ndarray | slice) -> Origins:
        return Origins(*(array[rows] for array in self))
