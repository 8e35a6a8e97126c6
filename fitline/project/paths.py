"""Where a project keeps its files. dvc.yaml names the same ones."""

from pathlib import Path

PARAMS = Path("params.yaml")

TABLE = Path("data/interim/table")
SUMMARY = TABLE / "summary.json"
SPLIT = Path("data/interim/split.json")
PREPARED = Path("data/interim/terms.json")
TRIANGLES = Path("data/interim/triangles.npy")

MODEL = Path("model/model.json")
TRAIN_METRICS = Path("metrics/train.json")
EVALUATE_METRICS = Path("metrics/evaluate.json")

RSS_BY_STEP = Path("plots/rss_by_step.json")
RSS_BY_LR = Path("plots/rss_by_lr.json")
COEFFICIENTS = Path("plots/coefficients.json")
PREDICTIONS = Path("plots/predictions.csv")
TRAIN_PLOT = Path("plots/train.png")
TEST_PLOT = Path("plots/test.png")
RESIDUALS_PLOT = Path("plots/residuals.png")
