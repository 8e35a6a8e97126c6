import re

import pytest
import yaml

from fitline.normalise import NormaliseParams
from fitline.params import convert, flattened
from fitline.pipeline import defaults
from fitline.project.yaml_files import parse_yaml
from fitline.split import SplitParams
from fitline.train import TrainParams
from tests.helpers import BOSTON, ROOT, STAGES, run_stages, stage_process, write_params


@pytest.mark.parametrize(
    ("kind", "line", "expected"),
    [
        (TrainParams, "lr: 1e-06", 1e-6),
        (TrainParams, "lr: Auto", "auto"),
        (TrainParams, "max_itr: 5000000.0", 5_000_000),
        (TrainParams, "max_itr:", None),
        (SplitParams, "target: no", "no"),
        (SplitParams, "target: 2020", "2020"),
        (SplitParams, "target: 007", "007"),
        (SplitParams, "target: 'null'", "null"),
        (NormaliseParams, "drop: B", ["B"]),
        (NormaliseParams, "drop: [on, 1.50]", ["on", "1.50"]),
        (NormaliseParams, "drop:", []),
        (NormaliseParams, "scaler: None", "none"),
        (NormaliseParams, "intercept: no", False),
    ],
)
def test_a_value_means_what_was_typed(kind, line, expected):
    assert getattr(convert(parse_yaml(line, "test"), kind), line.split(":")[0]) == expected


def test_the_defaults_are_the_documented_ones():
    rows = re.findall(
        r"^\| `([\w.]+)` \| `([^`]*)` \|", (ROOT / "docs/params.md").read_text(), re.MULTILINE
    )
    documented = {key: yaml.safe_load(value) for key, value in rows}
    assert documented == flattened(defaults()) | {"data": "data/raw/housing.txt"}
    assert documented.keys() == flattened(yaml.safe_load((ROOT / "params.yaml").read_text())).keys()


@pytest.mark.parametrize(
    ("stage", "params", "message"),
    [
        ("train", {"lr": -1}, "lr must be a number above 0, or auto, but it is -1"),
        ("train", {"lr": "abc"}, "lr must be a number above 0, or auto, but it is abc"),
        ("train", {"lr": "nan"}, "lr must be"),
        ("train", {"lr": 5}, "diverges"),
        ("train", {"max_itr": 1.5}, "max_itr must be a whole number"),
        ("train", {"train_fraction": 0.02}, "10 training rows cannot determine"),
        ("split", {"train_fraction": 2}, "train_fraction must be above 0 and at most 1"),
        ("split", {"target": "medw"}, 'no column "medw". Did you mean "MEDV"?'),
        ("normalise", {"scaler": "robust"}, "scaler must be standard, minmax, mean or none"),
        ("normalise", {"drop": ["rooms"]}, 'drop: there is no column "rooms"'),
        ("normalise", {"drop": ["MEDV"]}, "is the target"),
        ("load", {"data": "absent.csv"}, "no file or folder absent.csv"),
        ("load", {"data": "empty.csv"}, "empty.csv is empty"),
        ("load", {"read": {"seperator": ";"}}, 'Did you mean "separator"?'),
        ("load", {"read": {"encoding": "klingon"}}, 'no encoding "klingon"'),
    ],
)
@pytest.mark.slow
def test_a_bad_value_gets_one_message_and_leaves_no_output(tmp_path, stage, params, message):
    (tmp_path / "empty.csv").touch()
    params = {"data": BOSTON} | params
    write_params(tmp_path, **params)
    if stage != "load":
        run_stages(tmp_path, stages=STAGES[: STAGES.index(stage)], **params)
    before = {path for path in tmp_path.rglob("*") if path.is_file()}
    done = stage_process(tmp_path, stage, status=2)
    assert message in done.stderr and done.stderr.count("\n") == 1
    assert {path for path in tmp_path.rglob("*") if path.is_file()} == before
