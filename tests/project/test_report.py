"""A change goes through review, with real git and DVC."""

import shutil

import pytest

from tests.helpers import Run, commit, set_params, shell

pytestmark = pytest.mark.slow


def report(folder, *arguments, status=0):
    return shell(folder, "fitline", "report", *arguments, status=status)


def test_a_branch_is_reported_against_main(project):
    shell(project, "git", "switch", "-c", "change")
    assert "**same**" in report(project).stdout
    set_params(project, drop=["RM", "LSTAT"])
    assert "Run `dvc repro`" in report(project, "main", status=2).stderr
    shell(project, "dvc", "repro")
    commit(project)

    def state():
        return Run(project).files(), *(
            shell(project, "git", *c).stdout for c in (["status", "-s"], ["for-each-ref"])
        )

    before = state()
    text = report(project, "main", "--fail-if-worse", "1", status=1).stdout
    assert text.startswith("## Verdict: **worse**") and "| `drop` | `[]` | `[RM, LSTAT]` |" in text
    report(project, "main", "--fail-if-worse", "50")
    assert state() == before

    shell(project, "dvc", "exp", "run", "-n", "reseeded", "-S", "seed=1")
    assert "No verdict" in report(project, "--fail-if-worse", "1", status=3).stdout
    assert "**same**" in report(project, "reseeded").stdout
    assert "no git revision" in report(project, "nowhere", status=2).stderr
    for path in ("fitline/algebra/descent.py", "data/raw/housing.txt"):
        original = (project / path).read_text()
        (project / path).write_text(original + "\n")
        assert "stale" in report(project, status=2).stderr
        (project / path).write_text(original)


def test_a_base_that_ran_the_loop_is_fitted_again_when_its_model_is_gone(project):
    set_params(project, solver="loop", max_itr=5)
    shell(project, "dvc", "repro")
    commit(project)
    shutil.rmtree(project / ".dvc/cache")
    set_params(project, max_itr=5000)
    shell(project, "dvc", "repro")
    assert "**better**" in report(project).stdout
