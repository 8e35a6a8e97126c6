from pathlib import Path

import joblib
import pandas as pd
import yaml
from sklearn.linear_model import Ridge

alpha = float(yaml.safe_load(Path("params.yaml").read_text())["alpha"])
train = pd.read_parquet("data/train_scaled.parquet")
target = train.pop("target")
joblib.dump(Ridge(alpha, solver="cholesky").fit(train, target), "data/model.joblib")
