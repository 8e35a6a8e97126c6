"""Fit the model from the triangles, without reading a row.

The descent itself, and why it is right, is in fitline/algebra/descent.py.
"""

import numpy as np

from fitline.effects.design import Prepared
from fitline.params import TrainParams, read_params
from fitline.project import paths, stage
from fitline.project.files import read_json, to_json, to_json_rows, write_all
from fitline.train.describe import describe
from fitline.train.entry import fit


def main() -> list[str]:
    params = read_params(TrainParams)
    prepared = read_json(paths.PREPARED, Prepared)
    result = fit(prepared, np.load(paths.TRIANGLES), params)
    write_all(
        {
            paths.MODEL: result.model.to_bytes(),
            paths.TRAIN_METRICS: to_json(result.metrics),
            paths.RSS_BY_STEP: to_json_rows(result.rss_by_step),
            paths.RSS_BY_LR: to_json_rows(result.rss_by_lr),
            paths.COEFFICIENTS: to_json_rows(result.coefficients),
        }
    )
    return describe(result, prepared)


if __name__ == "__main__":
    stage.run(main)
