"""The GitHub workflows, with their shell steps run here."""

import base64
import json
import os
import shutil

import pytest
import yaml

from tests.helpers import ROOT, clone, commit, set_params, shell
from tests.project.workflows import lint, run_step, steps

pytestmark = pytest.mark.slow
WORKFLOWS = sorted((ROOT / ".github/workflows").iterdir())


REVIEW = ROOT / ".github/workflows/review.yml"


def test_the_workflow_reports_and_notices_stale_metrics(project, tmp_path):
    shell(project, "git", "switch", "-c", "change")
    job = steps(REVIEW, "report")
    context = {}
    files = {name: str(tmp_path / name) for name in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT")}
    set_params(project, degree=2, l2="auto", lr="auto")
    commit(project)
    # As GitHub checks it out: a fresh clone, whose cache lacks the base's model, merged into main.
    shutil.rmtree(project / ".dvc/cache")
    shell(project, "git", "switch", "--detach", "main")
    shell(project, "git", "merge", "--no-ff", "--no-edit", "change")
    for name in ("Reproduce", "Report"):
        run_step(project, job[name], context, **files)
    summary = (tmp_path / "GITHUB_STEP_SUMMARY").read_text()
    assert summary.startswith("## Verdict: **better**")
    assert (
        base64.b64decode((tmp_path / "GITHUB_OUTPUT").read_text().removeprefix("base64=")).decode()
        == summary.strip()
    )
    check = job["Check that the committed metrics are current"]
    assert "test.rmse" in run_step(project, check, context, status=1).stderr
    commit(project)
    run_step(project, check, context)


@pytest.mark.parametrize(
    ("found", "method", "path"),
    [("", "POST", "issues/7/comments"), ("55", "PATCH", "issues/comments/55")],
)
def test_the_workflow_keeps_one_comment(tmp_path, found, method, path):
    stand_in = tmp_path / "gh"
    stand_in.write_text(
        "#!/usr/bin/env python3\nimport json, sys\n"
        f"print({found!r}) if '--jq' in sys.argv else json.dump(sys.argv, open('call.json', 'w'))\n"
    )
    stand_in.chmod(0o755)
    text = '## Verdict\n\n`$(touch run)` "quoted"'
    context = {
        "github.token": "none",
        "github.repository": "o/r",
        "github.workflow": "review",
        "github.event.pull_request.number": "7",
    }
    context["needs.report.outputs.report"] = base64.b64encode(text.encode()).decode()
    (step,) = steps(REVIEW, "comment").values()
    run_step(tmp_path, step, context, PATH=f"{tmp_path}:{os.environ['PATH']}")
    call = json.loads((tmp_path / "call.json").read_text())
    assert call[-4:] == [
        method,
        f"repos/o/r/{path}",
        "--raw-field",
        f"body=<!-- fitline review -->\n{text}",
    ]
    assert not (tmp_path / "run").exists()


def test_the_workflows_install_step_resolves(tmp_path):
    pytest.importorskip("pip")
    install = steps(REVIEW, "report")["Install"]
    done = run_step(clone(tmp_path), install | {"run": install["run"] + " --dry-run"}, {})
    assert "Would install fitline" in done.stdout


def test_the_test_workflow_reaches_the_linters_and_the_tests(tmp_path):
    """With stand-ins for go and make, as the real ones would run this very test again."""
    for tool in ("go", "make", "actionlint", "chromium"):
        (tmp_path / tool).write_text(f'#!/bin/sh\necho {tool} "$@"\n')
        (tmp_path / tool).chmod(0o755)
    variables = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "GITHUB_PATH": str(tmp_path / "path")}
    job = steps(ROOT / ".github/workflows/test.yml", "test")
    output = "".join(run_step(ROOT, step, {}, **variables).stdout for step in job.values())
    assert output.startswith("go install") and output.endswith("make lint\nmake test\n")
    assert (tmp_path / "path").read_text().endswith("/go/bin\n")


def test_no_job_that_runs_a_pull_requests_code_can_write():
    for path in WORKFLOWS:
        assert "pull_request_target" not in path.read_text()
        workflow = yaml.safe_load(path.read_text())
        for job in workflow["jobs"].values():
            can_write = "write" in job.get("permissions", workflow["permissions"]).values()
            assert can_write != any("checkout" in step.get("uses", "") for step in job["steps"])


def test_actionlint_accepts_the_workflows():
    done = lint(*WORKFLOWS)
    assert done.returncode == 0, done.stdout
