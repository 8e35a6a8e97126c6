"""`Model.predict` on 1M × 20, in turn with statsmodels. Prints the two median times.

It uses the public API alone, so that it runs on a released fitline too.
"""

import logging
import statistics

import numpy as np
import polars as pl
import statsmodels.api as sm

import fitline
from benchmarks.report import REPEATS, seconds
from benchmarks.tables import frames


def main() -> None:
    table = pl.concat(frames("numeric", 10**6, 20)).to_pandas()
    x = table.drop(columns="y")
    design = sm.add_constant(x)
    model, peer = fitline.fit(table, train_fraction=1), sm.OLS(table["y"], design).fit()

    def ours() -> np.ndarray:
        return model.predict(x)["prediction"]

    def theirs() -> np.ndarray:
        return peer.get_prediction(design).summary_frame(alpha=0.1)["mean"]

    np.testing.assert_allclose(ours(), theirs(), atol=1e-6)
    laps = [[seconds(call) for call in (ours, theirs)] for _ in range(2 * REPEATS + 1)]
    print(*map(statistics.median, zip(*laps, strict=True)))


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    main()
