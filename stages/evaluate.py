"""Score the model on the training and the test rows, and plot them."""

from fitline.evaluate.entry import describe, evaluate, sample_csv
from fitline.evaluate.plots import Plots
from fitline.model.file import ModelFile
from fitline.project import paths, stage
from fitline.project.files import to_json, write_all
from fitline.split.dataset import Dataset


def main() -> list[str]:
    model = ModelFile.from_bytes(paths.MODEL.read_bytes(), str(paths.MODEL))
    result = evaluate(Dataset.open(), model)
    plots = Plots(model.target)
    write_all(
        {
            paths.EVALUATE_METRICS: to_json(result.metrics),
            paths.PREDICTIONS: sample_csv(result),
            paths.TRAIN_PLOT: plots.fit(result.train, "training"),
            paths.TEST_PLOT: plots.fit(result.test, "test"),
            paths.RESIDUALS_PLOT: plots.residuals(result.test),
        }
    )
    return describe(result.metrics, model) + plots.notes


if __name__ == "__main__":
    stage.run(main)
