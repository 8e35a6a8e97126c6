"""Tables of sales by store and week."""

from datetime import date

import numpy as np
import polars as pl

import fitline

WEEKLY = {
    "target": "units",
    "split": "ordered",
    "split_by": "week",
    "series": ["store"],
    "horizon": 4,
}
KEYS = ["store", "week"]


def sales(stores=4, weeks=160, seed=0):
    """Stores of unlike size, each with a level that wanders, a yearly season and noise."""
    random = np.random.default_rng(seed)
    times = pl.date_range(date(2020, 1, 6), date(2040, 1, 1), "1w", eager=True)[:weeks]
    season = 0.3 * np.sin(2 * np.pi * np.arange(weeks) / 52)
    logs = np.linspace(4, 8, stores)[:, None] + season + random.normal(0, 0.03, (stores, weeks))
    logs += random.normal(0, 0.02, (stores, weeks)).cumsum(axis=1)
    return pl.DataFrame(
        {
            "store": np.repeat([f"s{store}" for store in range(stores)], weeks),
            "week": pl.concat([times] * stores),
            "units": np.exp(logs).ravel().round(2),
        }
    )


def by_quarter(values):
    """A row of `values` for each store. Its times are in `week` all the same."""
    stores, quarters = values.shape
    times = pl.date_range(date(2000, 1, 1), date(2040, 1, 1), "1q", eager=True)[:quarters]
    return pl.DataFrame(
        {
            "store": np.repeat(np.arange(stores), quarters),
            "week": pl.concat([times] * stores),
            "units": values.ravel(),
        }
    )


def fitted(table, **params):
    return fitline.fit(table, **WEEKLY | params)


def with_predictions(model, table):
    return table.hstack(model.predict(table))


def one_series(times, values, **params):
    """A table of these times and targets, and its model."""
    table = pl.DataFrame({"at": times, "y": values})
    return table, fitline.fit(
        table, **{"split": "ordered", "split_by": "at", "horizon": 3} | params
    )


def rmse(errors):
    return float(np.sqrt(np.mean(np.square(np.asarray(errors)))))
