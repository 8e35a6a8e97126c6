"""Projects that released versions made, and ran, before this one was installed."""

import json
import shutil

import pytest
import yaml

from fitline import Model
from fitline.params import flattened
from tests.helpers import DEFAULTS, ROOT, Run, commit, shell

pytestmark = pytest.mark.slow
OWN_STAGE = """\
stages:
  # mine
  publish:
    cmd: cp metrics/evaluate.json published.json
    deps: [metrics/evaluate.json]
    params: [channel]
"""


def thawed(version, folder):
    """The frozen files have other names, to hide them from this repository's git and DVC."""
    frozen = ROOT / f"tests/released/project-{version}"
    for path in frozen.rglob("*.frozen"):
        copy = folder / str(path.relative_to(frozen).with_suffix("")).replace("dot-", ".")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    shutil.copy(ROOT / "tests/released/format-1/training.csv", folder / "data/raw/sales.csv")
    shell(folder, "git", "init", "-q", "-b", "main")
    commit(folder)
    return folder


@pytest.fixture
def project(tmp_path):
    return thawed("0.1.0", tmp_path)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def upgrade(project):
    return shell(project, "fitline", "upgrade").stdout


def test_an_upgraded_project_gives_the_same_fit(project):
    before = Run(project).scores
    assert "Untracked model/model.json" in (said := upgrade(project)) and "Kept" not in said
    assert "Nothing to do" in upgrade(project)
    shell(project, "dvc", "repro")
    assert Run(project).scores["train"] == before["train"]
    assert "**same**" in shell(project, "fitline", "report").stdout
    commit(project)
    assert "model.json" not in shell(project, "git", "ls-files").stdout
    assert "0.1.0" not in (project / "requirements.txt").read_text()
    old, new = (Model.load(project / "model/model.json", rev) for rev in ("HEAD~", "HEAD"))
    assert (old.file.interval.kind, new.file.interval.kind) == ("classical", "calibrated")
    assert old.metrics["test"] == before["test"]


def test_it_keeps_what_the_user_wrote(project):
    edit(project / "params.yaml", "seed: 42", "channel: web  # mine\nseed: 7")
    edit(project / "dvc.yaml", "stages:\n", OWN_STAGE)
    edit(
        project / "dvc.yaml",
        "      - stages/train.py\n",
        "      - stages/train.py\n      - README.md  # also mine\n",
    )
    edit(project / ".gitignore", "!LICENSE\n", "!LICENSE\n!*.sql\n")
    edit(project / "stages/train.py", "import numpy", "# edited\nimport numpy")
    old_params, script = (
        (project / name).read_text() for name in ("params.yaml", "stages/train.py")
    )

    said = upgrade(project)
    assert "Kept stages/train.py" in said and "-# edited" in said
    assert (project / "stages/train.py").read_text() == script
    params, pipeline = ((project / name).read_text() for name in ("params.yaml", "dvc.yaml"))
    assert set(old_params.splitlines()) < set(params.splitlines())
    before, after = (flattened(yaml.safe_load(text)) for text in (old_params, params))
    assert after == flattened(DEFAULTS) | before
    assert "# mine" in pipeline and "README.md  # also mine" in pipeline
    assert "!*.sql" in (project / ".gitignore").read_text()
    commit(project)
    upgrade(project)
    assert shell(project, "git", "status", "--porcelain").stdout == ""

    failed = shell(project, "python", "-m", "stages.train", status=1).stderr
    assert failed.startswith("error: stages/train.py was written") and failed.count("\n") == 1
    shutil.copy(ROOT / "stages/train.py", project / "stages")
    shell(project, "dvc", "repro")
    assert json.loads((project / "published.json").read_text()) == Run(project).scores
    commit(project)
    assert "model.json" not in shell(project, "git", "ls-files").stdout


def test_an_old_dvc_yaml_never_gives_a_stale_result(project):
    old = (project / "dvc.yaml").read_text()
    upgrade(project)
    (project / "dvc.yaml").write_text(old)
    for command in (["python", "-m", "stages.load"], ["fitline", "report"]):
        failed = shell(project, *command, status=2).stderr
        assert (
            "dvc.yaml is older" in failed
            and "fitline upgrade" in failed
            and failed.count("\n") == 1
        )


def test_a_project_of_0_2_runs_as_it_is_and_gains_the_loop_by_upgrading(tmp_path):
    project = thawed("0.2.0", tmp_path)
    before = Run(project).trained, Run(project).scores
    shell(project, "dvc", "repro")
    assert (Run(project).trained, Run(project).scores) == before
    edit(project / "params.yaml", "solver: gd", "solver: loop")
    assert "fitline upgrade" in shell(project, "python", "-m", "stages.train", status=2).stderr
    assert "Upgraded stages/descent.py" in (said := upgrade(project)) and "Kept" not in said
    shell(project, "dvc", "repro", "--single-item", "train")
    assert Run(project).model["training"]["solver"] == "loop" and Run(project).trained == before[0]
