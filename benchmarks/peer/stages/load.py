from pathlib import Path

import pandas as pd
import yaml

data = yaml.safe_load(Path("params.yaml").read_text())["data"]
# PyArrow's parser is pandas' fastest, but it can't split on runs of spaces.
options = {"sep": r"\s+"} if data.endswith(".txt") else {"engine": "pyarrow"}
pd.read_csv(data, **options).to_parquet("data/table.parquet")
