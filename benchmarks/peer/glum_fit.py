"""python glum_fit.py TABLE.parquet FAMILY: for each line of input, one fit and one line."""

import sys

import pandas as pd
from glum import GeneralizedLinearRegressor

table = pd.read_parquet(sys.argv[1])
x, y = table.drop(columns="y"), table["y"]
for _ in sys.stdin:
    model = GeneralizedLinearRegressor(family=sys.argv[2], alpha=0, robust=True)
    model.fit(x, y, store_covariance_matrix=True).std_errors()
    print("done", flush=True)
