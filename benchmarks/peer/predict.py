import sys

import joblib
import pandas as pd

table = pd.read_csv(sys.argv[1], engine="pyarrow")
encoder, model = joblib.load("data/encoder.joblib"), joblib.load("data/model.joblib")
pd.DataFrame({"prediction": model.predict(encoder.transform(table))}).to_csv(
    sys.argv[2], index=False
)
