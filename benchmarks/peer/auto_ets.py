"""python auto_ets.py TABLE.csv SEASON HORIZON: prints the processor time of all the forecasts."""

import sys
import time

import pandas as pd
from statsforecast.models import AutoETS

table = pd.read_csv(sys.argv[1])
start = time.process_time()
for _, rows in table.groupby("series"):
    model = AutoETS(season_length=int(sys.argv[2]))
    model.forecast(rows["y"].to_numpy()[-1500:], int(sys.argv[3]), level=[90])
print(time.process_time() - start)
