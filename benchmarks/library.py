"""Prints the seconds to predict a pandas frame of 1, 1,000 and all rows, on either side."""

import sys
import timeit
from pathlib import Path

import joblib
import pandas as pd

import fitline

if Path("model/model.json").exists():
    predict = fitline.Model.load().predict
else:
    from sklearn.pipeline import make_pipeline

    predict = make_pipeline(
        joblib.load("data/encoder.joblib"), joblib.load("data/model.joblib")
    ).predict

table = pd.read_csv(sys.argv[1], engine="pyarrow")
for rows in (table[:1], table[:1000], table):
    print(min(timeit.repeat(lambda: predict(rows), number=1, repeat=5)))  # noqa: B023
