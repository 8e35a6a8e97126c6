"""Read the user's table once, into typed parts and a summary of the columns."""

from pathlib import Path

from fitline.load.entry import describe, load
from fitline.params import LoadParams, read_params
from fitline.project import paths, stage
from fitline.project.files import staged, to_json


def main() -> list[str]:
    params = read_params(LoadParams)
    with staged(paths.TABLE) as folder:
        folder.mkdir()
        table = load(Path(params.data), params.read, folder)
        (folder / paths.SUMMARY.name).write_bytes(to_json(table))
    return describe(table, params.data)


if __name__ == "__main__":
    stage.run(main)
