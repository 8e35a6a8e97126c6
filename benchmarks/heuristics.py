"""What each heuristic of the search gains: python -m benchmarks.heuristics FOLDER [WORD …]

FOLDER holds the tables of benchmarks/prediction.py. Each figure is the test RMSE without the
heuristic over that with it, as a geometric mean. Words pick some heuristics by their names.
"""

import logging
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.prediction import cases, for_trees, geometric_mean
from benchmarks.report import heading, row
from benchmarks.situations import HEURISTICS, fitted
from fitline.errors import FitlineError

SEEDS = (11, 12, 13)  # not those on which the search's constants were chosen
GROUPS = {"walmart": "Store", "melbourne": "Suburb", "ames": "Neighborhood", "imports-85": "x3"}
GROUPS |= {"king-county": "zipcode", "life-expectancy": "Country"}
TIMES = {"SeoulBikeData": "Date", "day": "dteday", "walmart": "Date", "melbourne": "Date"}
TIMES |= {"life-expectancy": "Year", "auto-mpg": "x7"}
MOST_CELLS_TO_SPOIL, WILD_SHARE = 40_000, 0.002
COLUMNS = ("19 tables", "by group", "in order", "wild cells")


def trials(folder: Path) -> Iterator[tuple[str, Any, dict[str, Any]]]:
    """Each fit's column of the report, its table and its params."""
    for case in cases(folder):
        own = {"target": case.target, "drop": case.drop}
        x, y = for_trees(case)
        for seed, fraction in zip(SEEDS, (0.6, 0.7, 0.8), strict=True):
            yield "19 tables", case.path, own | {"seed": seed}
            if case.name in GROUPS:
                split = {"split": "group", "split_by": GROUPS[case.name], "seed": seed}
                yield "by group", case.path, own | split
            if case.name in TIMES:
                split = {"split": "ordered", "split_by": TIMES[case.name]}
                yield "in order", case.path, own | split | {"train_fraction": fraction}
            if x.size <= MOST_CELLS_TO_SPOIL:
                numbers = x.select_dtypes("number")
                is_wild = np.random.default_rng(seed).random(numbers.shape) < WILD_SHARE
                spoilt = x.assign(**(numbers * np.where(is_wild, 100, 1)), target=y)
                yield "wild cells", spoilt, {"seed": seed}


def held_out_rmse(table: Any, params: dict[str, Any]) -> float:
    try:
        return fitted((table, params | {"family": "normal"})).metrics["test"]["rmse"]
    except FitlineError as error:
        if "the prediction overflows" not in str(error):
            raise
        return np.inf


def main(folder: Path, words: list[str]) -> None:
    fits = list(trials(folder))
    columns = np.array([column for column, _, _ in fits])

    def errors() -> np.ndarray:
        return np.array([held_out_rmse(table, params) for _, table, params in fits])

    with_all = errors()
    heading("without", *COLUMNS, "its own situation")
    for name, heuristic in HEURISTICS.items():
        if not words or any(word in name for word in words):
            with heuristic.switched_off():
                ratios = errors() / with_all
            figures = (f"{geometric_mean(ratios[columns == column]):.3f}" for column in COLUMNS)
            own = f"{heuristic.gain(range(10, 30)):.2f} ({heuristic.cost.__name__})"
            row(name, *figures, own)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    main(Path(sys.argv[1]), sys.argv[2:])
