"""Where a project keeps its files. dvc.yaml names the same ones."""

from pathlib import Path

PARAMS = Path("params.yaml")
PIPELINE = Path("dvc.yaml")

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
IMPORTANCE = Path("plots/importance.json")
SHAPES = Path("plots/shapes.json")
PREDICTIONS = Path("plots/predictions.csv")
TRAIN_PLOT = Path("plots/train.png")
TEST_PLOT = Path("plots/test.png")
RESIDUALS_PLOT = Path("plots/residuals.png")
RESULTS = (
    *(MODEL, TRAIN_METRICS, EVALUATE_METRICS, RSS_BY_STEP, RSS_BY_LR, COEFFICIENTS, IMPORTANCE),
    *(SHAPES, PREDICTIONS, TRAIN_PLOT, TEST_PLOT, RESIDUALS_PLOT),
)

# The files that `fitline init` copies: those of the checkout, which a wheel carries inside it.
_PACKAGE = Path(__file__).parent.parent
TEMPLATE = _PACKAGE / "template" if (_PACKAGE / "template").is_dir() else _PACKAGE.parent
