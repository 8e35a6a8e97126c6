import joblib
from scaled import PARAMS, load

if PARAMS["boosting"]:
    from sklearn.ensemble import HistGradientBoostingRegressor

    model = HistGradientBoostingRegressor(random_state=0)
elif PARAMS["logistic"]:
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(solver="newton-cholesky")
else:
    from sklearn.linear_model import Ridge

    model = Ridge(float(PARAMS["alpha"]), solver="auto" if PARAMS["sparse"] else "cholesky")
joblib.dump(model.fit(*load("train")), "data/model.joblib")
