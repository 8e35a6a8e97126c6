"""Fit the model from the triangles, then check it against the training rows.

`solver: loop` runs stages/descent.py. `solver: gd` takes the same steps in closed form.
"""

from fitline.normalise import Prepared, Terms
from fitline.project import paths, stage
from fitline.split import Dataset, Split
from fitline.train import TrainParams, describe, plot_data, train
from stages.descent import descend


def main() -> list[str]:
    params = stage.params(TrainParams)
    dataset = Dataset(stage.read_table(), stage.read(paths.SPLIT, Split))
    terms = Terms.from_bytes(stage.read(paths.PREPARED, Prepared), paths.TRIANGLES.read_bytes())
    trained = train(dataset, terms, params, loop=descend)
    plots = plot_data(trained, params)
    stage.write(
        {
            paths.MODEL: trained.model.to_bytes(),
            paths.TRAIN_METRICS: trained.metrics,
            paths.IMPORTANCE: plots.importance,
            paths.SHAPES: plots.shapes,
            paths.COEFFICIENTS: plots.coefficients,
            paths.RSS_BY_STEP: plots.rss_by_step,
            paths.RSS_BY_LR: plots.rss_by_lr,
        }
    )
    return describe(trained, terms)


if __name__ == "__main__":
    stage.run(main)
