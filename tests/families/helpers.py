"""Tables with a yes/no or a count target, and statsmodels' fit to them."""

import numpy as np
import polars as pl
import statsmodels.api as sm
from scipy.special import expit

FAMILIES = {"binomial": {}, "poisson": {"family": "poisson", "exposure": "years"}}  # their params


def family_table(family, rows=400, seed=0):
    """Two numbers and a category whose baseline is `a`. The counts are overdispersed."""
    random = np.random.default_rng(seed)
    x, z = random.normal(size=rows), random.normal(50, 10, rows)
    codes, years = random.choice(3, rows, p=[0.5, 0.3, 0.2]), random.uniform(0.5, 4, rows)
    fit = 0.8 * x - 0.04 * (z - 50) + 0.4 * codes - 0.7
    table = pl.DataFrame({"x": x, "z": z, "c": np.array(["a", "b", "c"])[codes]})
    if family == "binomial":
        return table.with_columns(y=1 * (random.random(rows) < expit(fit)))
    return table.with_columns(
        years=years, y=random.negative_binomial(3, 3 / (3 + years * np.exp(fit)))
    )


def terms_of(table):
    levels = [table["c"] == level for level in "bc"]
    return np.column_stack([np.ones(table.height), table["x"], table["z"], *levels])


def glm(family, table, weights=None):
    y, x = table["y"].to_numpy(), terms_of(table)
    if family == "binomial":
        return sm.GLM(y, x, sm.families.Binomial(), var_weights=weights)
    return sm.GLM(
        y, x, sm.families.Poisson(), exposure=table["years"].to_numpy(), var_weights=weights
    )
