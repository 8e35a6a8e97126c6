from pathlib import Path

import joblib
import pandas as pd
import yaml
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

drop = yaml.safe_load(Path("params.yaml").read_text())["drop"]
train = pd.read_parquet("data/train.parquet")
target = train.columns[-1]
features = train.drop(columns=[target, *drop])
numbers = list(features.select_dtypes("number"))
categories = [name for name in features if name not in numbers]
imputer = [SimpleImputer()] if features[numbers].isna().any(axis=None) else []
encoder = make_column_transformer(
    (make_pipeline(*imputer, StandardScaler()), numbers),
    (OneHotEncoder(drop="first", sparse_output=False), categories),
).set_output(transform="pandas")
encoder.fit_transform(features).assign(target=train[target]).to_parquet("data/train_scaled.parquet")
test = pd.read_parquet("data/test.parquet")
encoder.transform(test).assign(target=test[target]).to_parquet("data/test_scaled.parquet")
joblib.dump(encoder, "data/encoder.joblib")
