import csv
import io
import itertools

import pytest
from hypothesis import HealthCheck, settings

from fitline.project.commands.main import main
from tests.helpers import run_stages

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=25,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture
def run(tmp_path):
    """Runs the five stages on a table, each time in a new folder."""
    numbers = itertools.count()
    return lambda data, **params: run_stages(tmp_path / f"run{next(numbers)}", data, **params)


@pytest.fixture
def fit_all(run):
    """The exact fit to every row."""
    return lambda data, **params: run(data, **{"train_fraction": 1, "solver": "exact"} | params)


@pytest.fixture
def small_parts(monkeypatch):
    """Makes a table of a few hundred rows span many parts."""
    monkeypatch.setattr("fitline.load.source.PART_CELLS", 50)
    monkeypatch.setattr("fitline.load.text.BLOCK_BYTES", 1500)


@pytest.fixture
def predict(tmp_path):
    """`fitline predict`, returning the rows of its output."""

    def call(result, content, *options):
        data, out = tmp_path / "new", tmp_path / "out.csv"
        data.write_bytes(content.encode() if isinstance(content, str) else content)
        main(
            [
                "predict",
                str(data),
                "--model",
                str(result.folder / "model/model.json"),
                "--out",
                str(out),
                *options,
            ]
        )
        return list(csv.DictReader(io.StringIO(out.read_text(), newline="")))

    return call
