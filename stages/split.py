"""Decide which rows are for testing, and each training row's fold."""

from fitline.params import SplitParams, read_params
from fitline.project import paths, stage
from fitline.project.files import read_json, to_json, write_all
from fitline.split.entry import describe, split_rows
from fitline.table.summary import Table


def main() -> list[str]:
    params = read_params(SplitParams)
    table = read_json(paths.SUMMARY, Table)
    split = split_rows(table, params)
    write_all({paths.SPLIT: to_json(split)})
    return describe(split, table)


if __name__ == "__main__":
    stage.run(main)
