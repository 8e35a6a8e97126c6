"""Learn the terms and their scaling from the training rows, and condense those into triangles."""

from fitline.normalise import NormaliseParams, describe, normalise
from fitline.project import paths, stage
from fitline.split import Dataset, Split


def main() -> list[str]:
    params = stage.params(NormaliseParams)
    dataset = Dataset(stage.read_table(), stage.read(paths.SPLIT, Split))
    terms = normalise(dataset, params)
    stage.write({paths.PREPARED: terms.prepared, paths.TRIANGLES: terms.folds_to_bytes()})
    return describe(terms, dataset)


if __name__ == "__main__":
    stage.run(main)
