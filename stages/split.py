"""Decide which rows are for testing, and each training row's fold."""

from fitline.base import paths, stage
from fitline.base.files import read_json, to_json, write_all
from fitline.base.params import SplitParams, read_params
from fitline.records.table import Table
from fitline.rows.split import describe, split_rows


def main() -> list[str]:
    params = read_params(SplitParams)
    table = read_json(paths.SUMMARY, Table)
    split = split_rows(table, params)
    write_all({paths.SPLIT: to_json(split)})
    return describe(split, table)


if __name__ == "__main__":
    stage.run(main)
