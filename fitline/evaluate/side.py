"""Sums over some training rows, or some test rows."""

from dataclasses import dataclass, field

import numpy as np

from fitline.evaluate.naive import Breakdown
from fitline.evaluate.ranking import Ranking
from fitline.model.notes import OddRow

WORST_ROWS = 10
MOST_POINTS = 2_000  # in a plot
POINT = np.dtype(  # only a test row has `lower` and `upper`
    [
        ("rank", "u8"),  # a hash of the position, by which rows are sampled
        ("row", "u8"),
        ("moment", "f8"),
        *((name, "f8") for name in ("actual", "predicted", "lower", "upper", "weight")),
        ("part", "i8"),
        ("line", "i8"),
    ]
)


@dataclass(frozen=True)
class Side:
    """The sums are weighted."""

    rows: int = 0
    weight: float = 0.0
    rss: float = 0.0
    absolute: float = 0.0
    covered: int = 0  # rows, whatever their weights
    mean: float = 0.0
    spread: float = 0.0  # the target's sum of squares about `mean`
    fingerprint: int = 0
    samples: list[np.ndarray] = field(default_factory=list)
    worst: list[OddRow] = field(default_factory=list)
    deviance: float = 0.0
    ranking: Ranking | None = None  # of probabilities
    breakdown: Breakdown | None = None  # of a forecast

    def __add__(self, other: Side) -> Side:
        if not self.rows or not other.rows:
            return self if self.rows else other
        weight, shift = self.weight + other.weight, other.mean - self.mean
        return Side(
            self.rows + other.rows,
            weight,
            self.rss + other.rss,
            self.absolute + other.absolute,
            self.covered + other.covered,
            self.mean + shift * other.weight / weight,
            self.spread + other.spread + shift**2 * self.weight * other.weight / weight,
            (self.fingerprint + other.fingerprint) % 2**64,
            self.samples + other.samples,
            sorted(self.worst + other.worst, key=lambda row: -row.error)[:WORST_ROWS],
            self.deviance + other.deviance,
            self.ranking + other.ranking if self.ranking and other.ranking else None,
            self.breakdown + other.breakdown if self.breakdown and other.breakdown else None,
        )

    def sample(self, most: int | None = None) -> np.ndarray:
        """The sampled rows, in the table's order."""
        points = np.concatenate([np.zeros(0, POINT), *self.samples])
        if most is None or len(points) <= most:
            return points
        return points[np.sort(np.argpartition(points["rank"], most)[:most])]
