from pathlib import Path

import numpy as np
import pandas as pd
import yaml

params = yaml.safe_load(Path("params.yaml").read_text())
table = pd.read_parquet("data/table.parquet")
# The same rows as fitline takes, so that the fits can be compared.
keys = np.random.PCG64(params["seed"]).random_raw(len(table))
count = int(len(table) * params["train_fraction"])
training = keys < np.partition(keys, count)[count]
table[training].to_parquet("data/train.parquet", index=False)
table[~training].to_parquet("data/test.parquet", index=False)
