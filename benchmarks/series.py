"""python -m benchmarks.series COUNT PATH writes so many series of daily counts as CSV."""

import sys

import numpy as np
import polars as pl

DAYS = 1000


def daily_counts(series: int) -> pl.DataFrame:
    """They are of unlike size, each with a weekly season and a level that wanders."""
    random = np.random.default_rng(2027)
    weekly = random.normal(0, 0.2, (7, series))[np.arange(DAYS) % 7]
    levels = random.normal(3, 1, series) + random.normal(0, 0.01, (DAYS, series)).cumsum(axis=0)
    return pl.DataFrame(
        {
            "series": np.tile([f"item {number}" for number in range(series)], DAYS),
            "time": np.repeat(np.arange(DAYS).astype("M8[D]"), series),
            "y": random.poisson(np.exp(levels + weekly)).ravel(),
        }
    )


if __name__ == "__main__":
    daily_counts(int(sys.argv[1])).write_csv(sys.argv[2])
