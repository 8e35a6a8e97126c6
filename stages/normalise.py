"""Learn the terms and their scaling from the training rows, and condense those into triangles."""

import io

import numpy as np

from fitline.normalise.entry import describe, prepare
from fitline.params import NormaliseParams, read_params
from fitline.project import paths, stage
from fitline.project.files import to_json, write_all
from fitline.split.dataset import Dataset


def main() -> list[str]:
    params = read_params(NormaliseParams)
    prepared, triangles = prepare(Dataset.open(), params)
    np.save(saved := io.BytesIO(), triangles)
    write_all({paths.PREPARED: to_json(prepared), paths.TRIANGLES: saved.getvalue()})
    return describe(prepared)


if __name__ == "__main__":
    stage.run(main)
