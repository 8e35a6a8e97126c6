import json
from pathlib import Path

import joblib
import numpy as np
from matplotlib.figure import Figure
from scaled import PARAMS, load
from sklearn.metrics import log_loss, mean_absolute_error, r2_score, roc_auc_score


def plot(name, rows, series):
    figure = Figure((9, 4.8), dpi=100)
    axes = figure.subplots()
    for label, values in series.items():
        axes.plot(rows, values[rows], "o", markersize=3, label=label)
    axes.set(title=name, xlabel="row", ylabel="target")
    axes.legend(loc="upper right")
    figure.savefig(f"plots/{name}.png")


for folder in ("metrics", "plots"):
    Path(folder).mkdir(exist_ok=True)
model = joblib.load("data/model.joblib")
metrics = {}
for side in ("train", "test"):
    table, actual = load(side)
    predicted = model.predict_proba(table)[:, 1] if PARAMS["logistic"] else model.predict(table)
    rss = float(np.sum((actual - predicted) ** 2))
    metrics[side] = {
        "rss": rss,
        "rmse": (rss / len(actual)) ** 0.5,
        "mae": mean_absolute_error(actual, predicted),
        "r2": r2_score(actual, predicted),
    }
    if PARAMS["logistic"]:
        metrics[side] |= {
            "log_loss": log_loss(actual, predicted),
            "auc": roc_auc_score(actual, predicted),
        }
    sample = np.random.default_rng(0).choice(len(actual), min(2000, len(actual)), replace=False)
    plot(side, sample, {"actual": actual, "predicted": predicted})
plot("residuals", sample, {"residual": actual - predicted})
Path("metrics/evaluate.json").write_text(json.dumps(metrics))
