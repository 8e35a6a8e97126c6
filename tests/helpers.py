"""Running the real stages in a temporary folder, and making tables for them."""

import contextlib
import importlib
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import yaml

from fitline import Model
from fitline.evaluate.plots import PlotFiles, points_csv
from fitline.pipeline import defaults
from fitline.project import paths
from fitline.project import stage as project
from fitline.split import Split
from fitline.split.dataset import Dataset
from fitline.split.keys import TEST
from fitline.table.passes import one_blas_thread

ROOT = Path(__file__).parent.parent
BOSTON = ROOT / "data/raw/housing.txt"
CASES = ROOT / "tests/cases"
REFERENCE = ROOT.parent / "shared/data"
STAGES = ("load", "split", "normalise", "train", "evaluate")
SPLITS = [{}, {"split": "group", "split_by": "sold"}, {"split": "ordered", "split_by": "sold"}]
DEFAULTS = defaults()  # not params.yaml, which may hold an experiment
HOSTILE = "</text><script>document.title='run'</script> & _a_ |$x^2$ 5% \\"

needs_reference = pytest.mark.skipif(not REFERENCE.is_dir(), reason="no reference data")


@dataclass
class Run:
    folder: Path
    output: str = ""

    def json(self, path):
        return json.loads((self.folder / path).read_bytes())

    @property
    def model(self):
        return self.json(paths.MODEL)

    @property
    def trained(self):
        return self.json(paths.TRAIN_METRICS)

    @property
    def scores(self):
        return self.json(paths.EVALUATE_METRICS)

    @property
    def coefficients(self):
        return {term["name"]: term["coefficient"] for term in self.model["terms"]}

    def column(self, key):
        return np.array([term[key] for term in self.model["terms"]], float)

    @property
    def dataset(self):
        with contextlib.chdir(self.folder):
            return Dataset(project.read_table(), project.read(paths.SPLIT, Split))

    @property
    def summary(self):
        with contextlib.chdir(self.folder):
            return project.read_table().summary

    def load(self):
        return Model.load(self.folder / paths.MODEL)

    @property
    def labels(self):
        return np.concatenate([rows.labels for rows in self.dataset.parts()])

    @property
    def is_training(self):
        return self.labels != TEST

    def files(self):
        return {
            str(path.relative_to(self.folder)): path.read_bytes()
            for top in ("data/interim", "model", "metrics", "plots")
            for path in sorted((self.folder / top).rglob("*"))
            if path.is_file()
        }


def without_pictures(evaluation):
    """Drawing takes longer than all the rest, so only the tests of plots do it."""
    return PlotFiles(points_csv(evaluation), b"", b"", b"", [])


def write_params(folder, data, **params):
    values = DEFAULTS | params | {"data": str(data)}
    values["read"] = DEFAULTS["read"] | params.get("read", {})
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "params.yaml").write_text(yaml.safe_dump(values))


def run_stages(folder, data, stages=STAGES, plots=False, **params):
    """`data` is a path, a frame, or the content of a file."""
    folder.mkdir(parents=True, exist_ok=True)
    if not isinstance(data, Path):
        content = data.write_csv() if isinstance(data, pl.DataFrame) else data
        data = folder / "table.csv"
        data.write_bytes(content.encode() if isinstance(content, str) else content)
    write_params(folder, data, **params)
    lines = []
    with contextlib.chdir(folder), pytest.MonkeyPatch.context() as patch, one_blas_thread():
        if not plots and "evaluate" in stages:
            patch.setattr("stages.evaluate.plot_files", without_pictures)
        for stage in stages:
            lines += importlib.import_module(f"stages.{stage}").main()
    return Run(folder, "\n".join(lines))


def shell(folder, *command, status=0, env=None, **options):
    """Run a command as a user with this Python's environment active would."""
    variables = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "DVC_NO_ANALYTICS": "1",
        "PYTHONDONTWRITEBYTECODE": "",  # or every command would compile all that it imports
        "GIT_CONFIG_GLOBAL": str(ROOT / "tests/gitconfig"),
    }
    done = subprocess.run(
        [str(word) for word in command],
        cwd=folder,
        env=variables | (env or {}),
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
        **options,
    )
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


def stage_process(folder, stage, **options):
    env = {"PYTHONPATH": str(ROOT)} | options.pop("env", {})
    return shell(folder, "python", "-m", f"stages.{stage}", env=env, **options)


def commit(folder, message="Change"):
    shell(folder, "git", "add", "-A")
    shell(folder, "git", "commit", "--allow-empty", "-qm", message)


def clone(folder, without=()):
    """A repository of the files that git would commit from this checkout."""
    excluded = [f":!{path}" for path in without]
    listing = shell(
        ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *excluded
    ).stdout
    for name in filter(None, listing.split("\0")):
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    shell(folder, "git", "init", "-q", "-b", "main")
    commit(folder)
    return folder


def set_params(folder, **params):
    path = folder / "params.yaml"
    path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | params))


def boston():
    values = np.loadtxt(BOSTON, skiprows=1)
    return pl.DataFrame(values, BOSTON.read_text().split()[:14], orient="row")


def numeric_table(seed=0, rows=200, columns=3, noise=1.0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns)) * random.uniform(0.5, 3, columns) + random.normal(
        size=columns
    )
    y = 2 + x @ random.uniform(1, 3, columns) + noise * random.normal(size=rows)
    return pl.DataFrame(x, [f"v{j}" for j in range(columns)], orient="row").with_columns(y=y)


def mixed_table(seed=0, rows=200):
    """Two numbers, one with gaps, and a category whose baseline is `east`."""
    random = np.random.default_rng(seed)
    size, age = random.uniform(500, 3000, rows).round(2), random.uniform(1, 60, rows).round(1)
    region = random.choice(3, rows, p=[0.5, 0.3, 0.2])
    price = 4000 + 3 * size - 40 * age + 900 * region + random.normal(0, 300, rows)
    return pl.DataFrame(
        {
            "size": size,
            "age": pl.Series(np.where(random.random(rows) < 0.1, np.nan, age), nan_to_null=True),
            "region": np.array(["east", "north", "west"])[region],
            "price": price.round(2),
        }
    )


def mixed_design(table, training, weight=None):
    """The terms of `mixed_table`, built by hand."""
    age = table["age"].to_numpy()
    known = training & ~np.isnan(age)
    fill = np.average(age[known], weights=table[weight].to_numpy()[known] if weight else None)
    age = np.where(np.isnan(age), fill, age)
    dummies = [(table["region"] == level).to_numpy() for level in ("north", "west")]
    return np.column_stack([np.ones(len(age)), table["size"], age, *dummies])


def with_ones(x):
    return np.column_stack([np.ones(len(x)), x])


def numbers(rows, key="prediction"):
    return np.array([float(row[key]) for row in rows])
