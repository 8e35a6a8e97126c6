"""python glum_fit.py TABLE.parquet FAMILY: for each line of input, the seconds of one fit."""

import sys
import time

import pandas as pd
from glum import GeneralizedLinearRegressor

table = pd.read_parquet(sys.argv[1])
x, y = table.drop(columns="y"), table["y"]
for _ in sys.stdin:
    start = time.perf_counter()
    model = GeneralizedLinearRegressor(family=sys.argv[2], alpha=0, robust=True)
    model.fit(x, y, store_covariance_matrix=True).std_errors()
    print(time.perf_counter() - start, flush=True)
