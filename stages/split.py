"""Decide which rows are for testing, and each training row's fold."""

from fitline.project import paths, stage
from fitline.split import SplitParams, describe, split


def main() -> list[str]:
    params = stage.params(SplitParams)
    dataset = split(stage.read_table(), params)
    stage.write({paths.SPLIT: dataset.split})
    return describe(dataset)


if __name__ == "__main__":
    stage.run(main)
