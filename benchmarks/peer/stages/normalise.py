import joblib
import pandas as pd
from scaled import PARAMS, save
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

drop, sparse = PARAMS["drop"], PARAMS["sparse"]
train = pd.read_parquet("data/train.parquet")
target = train.columns[-1]
features = train.drop(columns=[target, *drop])
numbers = list(features.select_dtypes("number"))
categories = [name for name in features if name not in numbers]
imputer = [SimpleImputer()] if features[numbers].isna().any(axis=None) else []
encoder = make_column_transformer(
    (make_pipeline(*imputer, StandardScaler()), numbers),
    (OneHotEncoder(drop="first", sparse_output=sparse), categories),
).set_output(transform="default" if sparse else "pandas")
save("train", encoder.fit_transform(features), train[target])
test = pd.read_parquet("data/test.parquet")
save("test", encoder.transform(test), test[target])
joblib.dump(encoder, "data/encoder.joblib")
