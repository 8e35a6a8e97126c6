"""The scaled rows between the stages: Parquet, or for a sparse matrix, joblib."""

from pathlib import Path

import joblib
import pandas as pd
import yaml

PARAMS = yaml.safe_load(Path("params.yaml").read_text())


def save(side, features, target):
    if PARAMS["sparse"]:
        joblib.dump((features, target.to_numpy()), f"data/{side}_scaled")
    else:
        features.assign(target=target).to_parquet(f"data/{side}_scaled")


def load(side):
    if PARAMS["sparse"]:
        return joblib.load(f"data/{side}_scaled")
    table = pd.read_parquet(f"data/{side}_scaled")
    return table, table.pop("target").to_numpy()
