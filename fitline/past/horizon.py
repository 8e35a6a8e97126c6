"""What a forecast is of: which series, on which clock, and how far ahead."""

lazy import hashlib

import numpy as np
from msgspec import Struct

from fitline.algebra.hashing import scrambled
from fitline.effects.features import Feature, Number
from fitline.errors import FitlineError
from fitline.names import counted, listed
from fitline.past.clock import Clock, Season, read_times
from fitline.table.cells.levels import distinct_keys, levels
from fitline.table.part import Part

FEW_STEPS = 4  # stand in for a season where there is none


class Horizon(Struct, frozen=True):
    steps: int
    time: Number
    series: list[Feature]
    clock: Clock
    last_trained: int = 0  # the step of the last training row
    seasons: list[Season] = []  # those that the training rows are long enough for, shortest first
    burn_in: int = 0  # a row is fitted only if its origin lies so many steps into its series

    @property
    def keys(self) -> list[Feature]:
        """The columns that say which row is which."""
        return [*self.series, self.time]

    @property
    def window(self) -> int:
        """How many steps a series' level is the mean of."""
        return self.seasons[0].steps if self.seasons else FEW_STEPS

    @property
    def recent_steps(self) -> int:
        """A series with no target in so many of a table's last steps has ended."""
        return max(self.steps, FEW_STEPS)

    def in_words(self) -> str:
        each = f", for each {listed(key.name for key in self.series)}" if self.series else ""
        return f"up to {counted(self.steps, self.clock.noun)} ahead{each}"

    def steps_of(self, part: Part) -> np.ndarray:
        """The number of each row's step, or NaN if it has no time."""
        readings = read_times(part, self.time, self.clock.scale)
        steps = self.clock.steps(readings)
        if (is_between := np.isnan(steps) & ~np.isnan(readings)).any():
            row, column = int(is_between.argmax()), self.time.column
            raise FitlineError(
                f'{part.where(row)}: column "{column}" has {shown(part, row, self.time)}, which '
                f"lies between two {self.clock.noun}s. A forecast needs times with a regular step."
            )
        return steps

    def series_of(self, part: Part) -> np.ndarray:
        """A number for each row's series, which is the same in any table and any release."""
        ids = np.zeros(part.rows, np.uint64)
        for feature in self.series:
            keys, places = distinct_keys(part.cells(feature.column), feature.meaning)
            digests = (hashlib.blake2b(key.encode(), digest_size=8).digest() for key in keys)
            ids = scrambled(ids ^ np.frombuffer(b"".join(digests), "<u8")[places])
        return ids

    def series_name(self, part: Part, row: int) -> str:
        return ", ".join(shown(part, row, feature) for feature in self.series)


def shown(part: Part, row: int, feature: Feature) -> str:
    """One cell, as its level is shown."""
    return levels(part.cells(feature.column)[row : row + 1], feature.meaning)[0]
