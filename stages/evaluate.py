"""Score the model on the training and the test rows, and plot them."""

from fitline.evaluate import describe, evaluate, plot_files
from fitline.model import open_model
from fitline.project import paths, stage
from fitline.split import Dataset, Split


def main() -> list[str]:
    dataset = Dataset(stage.read_table(), stage.read(paths.SPLIT, Split))
    model = open_model(paths.MODEL.read_bytes(), str(paths.MODEL))
    evaluation = evaluate(dataset, model)
    plots = plot_files(evaluation)
    stage.write(
        {
            paths.EVALUATE_METRICS: evaluation.metrics,
            paths.PREDICTIONS: plots.points,
            paths.TRAIN_PLOT: plots.train,
            paths.TEST_PLOT: plots.test,
            paths.RESIDUALS_PLOT: plots.residuals,
        }
    )
    return describe(evaluation) + plots.notes


if __name__ == "__main__":
    stage.run(main)
