"""Test RMSE on real tables, beside gradient boosting and InterpretML's EBM.

python -m benchmarks.prediction FOLDER [--without-ebm]

FOLDER holds manifest.json, which gives each table's target and the columns to drop. Every model
gets the same rows. Times are of the processor, summed over its cores.
"""

import json
import logging
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import fitline
from fitline.load import load
from fitline.names import key
from fitline.table.cells.levels import levels
from fitline.table.cells.values import floats
from fitline.table.params import ReadParams
from fitline.table.store import Memory

SEEDS = (1, 2, 3, 4, 5)


class Case(NamedTuple):
    path: Path
    target: str
    drop: list[str]

    @property
    def name(self) -> str:
        return self.path.name.split(".")[0]


class Result(NamedTuple):
    rmse: float
    seconds: float


def cases(folder: Path) -> Iterator[Case]:
    for name, facts in json.loads((folder / "manifest.json").read_text()).items():
        yield Case(folder / name, facts["target"], facts["drop"])


def for_trees(case: Case) -> tuple[pd.DataFrame, np.ndarray]:
    """The cells as fitline reads them. A date becomes days, weekday and month."""
    table = load(case.path, ReadParams(), Memory())
    (stored,) = table.summary.parts
    part = table.store.read(stored, [])
    columns: dict[str, Any] = {}
    for column in table.summary.columns:
        cells = part.cells(column.name)
        if key(column.name) in map(key, case.drop):
            continue
        if not column.is_numeric:
            found = pd.Series(levels(cells, column.meaning).to_list())
            common = found.value_counts().index[:250]  # boosting takes at most 255 levels
            columns[column.name] = found.where(found.isin(common)).astype("category")
            continue
        columns[column.name] = floats(cells, column.meaning)
        if column.is_date:
            dates = pd.to_datetime(columns[column.name], unit="D")
            columns |= {
                f"{column.name} weekday": dates.day_of_week,
                f"{column.name} month": dates.month,
            }
    frame = pd.DataFrame(columns).dropna(subset=case.target).reset_index(drop=True)
    return frame.drop(columns=case.target), frame[case.target].to_numpy()


def by_peer(make: Callable[[], Any], case: Case, seed: int) -> Result:
    x, y = for_trees(case)
    order = np.argsort(np.random.PCG64(seed).random_raw(len(y)))  # as `split: random`
    train, test = map(np.sort, np.split(order, [len(y) * 4 // 5]))
    start = time.process_time()
    model = make().fit(x.iloc[train], y[train])
    seconds = time.process_time() - start
    return Result(float(np.sqrt(np.mean((model.predict(x.iloc[test]) - y[test]) ** 2))), seconds)


def by_boosting(case: Case, seed: int) -> Result:
    from sklearn.ensemble import HistGradientBoostingRegressor

    return by_peer(lambda: HistGradientBoostingRegressor(random_state=0), case, seed)


def by_ebm(case: Case, seed: int) -> Result:
    from interpret.glassbox import ExplainableBoostingRegressor

    return by_peer(lambda: ExplainableBoostingRegressor(n_jobs=1), case, seed)


def by_fitline(case: Case, seed: int, **params: object) -> Result:
    start = time.process_time()
    model = fitline.fit(case.path, target=case.target, drop=case.drop, seed=seed, **params)
    return Result(model.metrics["test"]["rmse"], time.process_time() - start)


def geometric_mean(values: Any) -> Any:
    return np.exp(np.mean(np.log(values), axis=0))


def main(folder: Path, with_ebm: bool) -> None:
    print("| table | `l2: auto` | `terms: auto` | `terms: auto`, one seed | EBM, that seed |")
    print("|---|--:|--:|--:|--:|")
    ratios, seconds = [], np.zeros(3)
    for case in cases(folder):
        boosting = np.array([by_boosting(case, seed) for seed in SEEDS])
        ridge = np.array([by_fitline(case, seed, l2="auto") for seed in SEEDS])
        auto = np.array([by_fitline(case, seed, terms="auto") for seed in SEEDS])
        ebm = by_ebm(case, SEEDS[0]) if with_ebm else Result(np.nan, np.nan)
        means = [geometric_mean(side[:, 0] / boosting[:, 0]) for side in (ridge, auto)]
        ratios.append([*means, auto[0, 0] / boosting[0, 0], ebm.rmse / boosting[0, 0]])
        seconds += auto[0, 1], ebm.seconds, boosting[0, 1]
        print(f"| {case.name} |", *(f"{ratio:.2f} |" for ratio in ratios[-1]), flush=True)
    print("| geometric mean |", *(f"{ratio:.3f} |" for ratio in geometric_mean(ratios)))
    print(
        "\nFitting all, once: fitline {:.0f} s, EBM {:.0f} s, boosting {:.0f} s.".format(*seconds)
    )


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    main(Path(sys.argv[1]), "--without-ebm" not in sys.argv)
