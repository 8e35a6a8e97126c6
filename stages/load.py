"""Read the user's table once, into typed parts and a summary of the columns."""

from fitline.load import LoadParams, describe, load
from fitline.project import stage


def main() -> list[str]:
    params = stage.params(LoadParams)
    table = stage.new_table(lambda folder: load(params.data, params.read, folder))
    return describe(table)


if __name__ == "__main__":
    stage.run(main)
