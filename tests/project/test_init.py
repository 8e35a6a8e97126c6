import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml

from fitline import Model
from fitline.project.template import CI_NEEDS
from tests.helpers import CASES, DEFAULTS, ROOT, Run, clone, commit, mixed_table, shell
from tests.project.workflows import lint, run_step, steps

pytestmark = pytest.mark.slow


@pytest.fixture
def data(tmp_path):
    path = tmp_path / "house sales.csv"
    mixed_table().rename({"price": "price: $ #1"}).select(
        "price: $ #1", "size", "age", "region"
    ).write_csv(path)
    return path


def init(data, folder, *options, **keywords):
    return shell(
        data.parent,
        "fitline",
        "init",
        folder,
        "--data",
        data,
        "--target",
        "PRICE: $ #1",
        *options,
        **keywords,
    )


def tracked(folder):
    return shell(folder, "git", "ls-files", "-z").stdout.split("\0")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_fitline_makes_a_working_project(tmp_path, data, source):
    checkout, venv = clone(tmp_path / "checkout"), tmp_path / "a venv"
    requirement = f"git+{checkout.as_uri()}"
    if source == "wheel":
        shell(checkout, "python", "-m", "hatchling", "build", "-t", "wheel")
        (requirement,) = checkout.glob("dist/*.whl")
    shell(tmp_path, "python", "-m", "venv", "--without-pip", venv)
    env = {
        "PATH": os.pathsep.join(
            [str(venv / "bin"), str(Path(shutil.which("git")).parent), os.defpath]
        )
    }
    installer = [sys.executable, "-m", "uv", "pip", "install", "--python", venv / "bin/python"]
    shell(tmp_path, *installer, "-c", ROOT / "constraints.txt", requirement)
    (record,) = venv.glob("lib/*/site-packages/fitline-*.dist-info/RECORD")
    assert {line.split("/")[0] for line in record.read_text().splitlines()} == {
        "fitline",
        record.parent.name,
        "..",
    }

    project = tmp_path / "my project"
    assert "dvc repro" in init(data, project, env=env).stdout
    assert shell(project, "git", "status", "--porcelain").stdout == ""
    assert (
        (project / "requirements.txt")
        .read_text()
        .startswith(f"fitline @ {'git+' * (source == 'git')}file:///")
    )

    if source == "git":  # the rest doesn't depend on the source
        return

    def use(*command):
        return shell(project, *command, env=env).stdout

    use("dvc", "repro")
    assert Run(project).trained["converged"]
    assert "First model" in use("fitline", "report", "--fail-if-worse", "0")
    commit(project)
    assert "data/raw/house sales.csv.dvc" in tracked(project)
    assert not any(name.endswith(".csv") for name in tracked(project))
    assert len(use("fitline", "predict", data).splitlines()) == 201
    # Like a queued one, this experiment sees only what git and DVC track.
    use("dvc", "exp", "run", "--temp", "-n", "loop", "-S", "solver=loop")
    assert "**same**" in use("fitline", "report", "loop")


def test_the_project_is_the_checkouts_own_files(tmp_path, data):
    project = tmp_path / "new"
    init(data, project, "-S", "drop=[age]", "-S", "read.decimal=.")
    assert (project / "stages/train.py").read_text() == (ROOT / "stages/train.py").read_text()
    made = yaml.safe_load((project / "params.yaml").read_text())
    changes = {
        "data": "data/raw/house sales.csv",
        "target": "price: $ #1",
        "lr": "auto",
        "max_itr": None,
        "drop": ["age"],
    }
    assert made == DEFAULTS | changes | {"read": DEFAULTS["read"] | {"decimal": "."}}
    for stage in yaml.safe_load((project / "dvc.yaml").read_text())["stages"].values():
        assert stage["deps"].count("requirements.txt") == 1 and not any(
            "fitline" in dep for dep in stage["deps"]
        )


def test_an_experiment_in_the_checkout_does_not_reach_a_new_project(tmp_path, data, project):
    changes = ["drop=[B,ZN]", "degree=2", "lr=auto", "read.missing=[-1]", "target=RM"]
    shell(project, "dvc", "exp", "run", *(word for change in changes for word in ("-S", change)))
    init(data, "one", env={"PYTHONPATH": str(project)})
    init(data, "other")
    one, other = ((tmp_path / name / "params.yaml").read_text() for name in ("one", "other"))
    assert yaml.safe_load(one) == yaml.safe_load(other) and "# step size" in one


def test_inside_a_repository_it_commits_only_its_own_files(tmp_path, data):
    repository = tmp_path / "repository"
    shell(tmp_path, "git", "init", repository)
    (repository / "mine.md").write_text("staged")
    shell(repository, "git", "add", "mine.md")
    project = repository / "models/price one"
    init(data, project)
    assert shell(repository, "git", "status", "--porcelain").stdout == "A  mine.md\n"
    shell(project, "dvc", "repro")
    commit(repository)
    shell(project, "dvc", "exp", "run", "-S", "drop=[size]")
    assert (
        "**worse**" in shell(project, "fitline", "report", "--fail-if-worse", "5", status=1).stdout
    )
    (workflow,) = (repository / ".github/workflows").iterdir()
    assert (
        yaml.safe_load(workflow.read_text())["jobs"]["report"]["defaults"]["run"][
            "working-directory"
        ]
        == "models/price one"
    )
    assert lint(workflow).returncode == 0


def test_its_workflow_pulls_the_data_or_says_what_it_needs(tmp_path, data):
    project, runner = tmp_path / "new", tmp_path / "runner"
    init(data, project)
    assert CI_NEEDS in (project / "README.md").read_text()
    set_up = next(iter(steps(project / ".github/workflows/review.yml", "report").values()))
    shell(tmp_path, "git", "clone", project, runner)
    if not find_spec("pip"):
        pytest.skip("this environment has no pip")
    (runner / "requirements.txt").write_text("")  # fitline is installed already
    assert CI_NEEDS in run_step(runner, set_up, {}, status=1).stdout
    for folder in (project, runner):
        shell(folder, "dvc", "remote", "add", "-d", "storage", tmp_path / "remote")
    shell(project, "dvc", "push")
    run_step(runner, set_up, {})
    assert (runner / "data/raw" / data.name).read_bytes() == data.read_bytes()
    (runner / "requirements.txt").write_text(f"fitline @ {(tmp_path / 'gone.whl').as_uri()}")
    assert CI_NEEDS in run_step(runner, set_up, {}, status=1).stdout


def test_what_it_passes_over_in_a_folder_is_named_in_the_model(tmp_path, data):
    sales, project = tmp_path / "sales", tmp_path / "project"
    sales.mkdir()
    shutil.copy(data, sales / "2024.csv")
    shutil.copy(data, sales / "2023.csv.bak")
    (sales / "latest.csv").symlink_to("2024.csv")
    init(sales, project)
    shell(project, "dvc", "repro", "train")
    model = Model.load(project / "model/model.json").file
    assert model.training.rows == int(0.8 * len(mixed_table()))
    assert model.notes[0].startswith("Skipped 2023.csv.bak, latest.csv in data/raw/sales.")
    assert not any(name.startswith("data/raw/sales/") for name in tracked(project))


def test_without_a_git_identity_the_commit_is_left_to_the_user(tmp_path, data):
    env = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_AUTHOR_NAME": ""}
    assert "once git knows" in init(data, "new", env=env).stdout
    assert "dvc.yaml" in tracked(tmp_path / "new")


def test_it_checks_before_it_writes_and_never_overwrites(tmp_path, data):
    assert 'Did you mean "size"' in init(data, "new", "--target", "sise", status=2).stderr
    assert (
        "line 5"
        in init(CASES / "typo-in-number.csv", tmp_path / "new", "--target", "y", status=2).stderr
    )
    assert "lr must be" in init(data, "new", "-S", "lr=-1", status=2).stderr
    assert "needs `split_by`" in init(data, "new", "-S", "split=group", status=2).stderr
    assert not (tmp_path / "new").exists()
    (tmp_path / "README.md").write_text("mine")
    assert "already has README.md" in init(data, ".", status=2).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["README.md", data.name]


@pytest.mark.parametrize("option", ["--help", "--version"])
def test_help_imports_nothing_heavy(tmp_path, option):
    done = shell(tmp_path, "python", "-X", "importtime", "-m", "fitline", option)
    assert "fitline" in done.stdout and "numpy" not in done.stderr
