import contextlib
import csv
import io
import itertools
import os
import shutil

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from fitline.project import template
from fitline.project.commands.main import main
from tests.helpers import DEFAULTS, clone, commit, run_stages, shell

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=25,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")


def pytest_xdist_auto_num_workers():
    """One more than there are cores, as some tests mostly wait for other processes."""
    return (os.cpu_count() or 1) + 1


@pytest.fixture(scope="session")
def built_project(tmp_path_factory, worker_id):
    """A clone with Boston's default results committed, whatever experiment this checkout holds."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "built"
    with FileLock(folder.with_suffix(".lock")):  # the first worker builds it for all
        if not folder.exists():
            unused = ("tests", "docs", "benchmarks")  # they would only slow git and DVC
            building = clone(tmp_path_factory.mktemp("building"), without=unused)
            values = DEFAULTS | {"data": "data/raw/housing.txt"}
            (building / "params.yaml").write_text(template.params(values))
            shell(building, "dvc", "repro")
            commit(building)
            building.rename(folder)
    return folder


@pytest.fixture
def project(built_project, tmp_path):
    """A copy of the built project, to change at will."""
    return shutil.copytree(built_project, tmp_path / "project")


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


@pytest.fixture
def summary(monkeypatch):
    monkeypatch.setattr(
        "fitline.project.commands.summary.check_fresh", list
    )  # there is no DVC here

    def call(result, name):
        with contextlib.chdir(result.folder):
            main(["summary", "--out", name])
        return (result.folder / name).read_text()

    return call
