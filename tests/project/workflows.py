"""Running a GitHub workflow's shell steps on this machine."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from tests.helpers import shell


def steps(workflow, job):
    return {
        step["name"]: step
        for step in yaml.safe_load(workflow.read_text())["jobs"][job]["steps"]
        if "run" in step
    }


def run_step(folder, step, context, status=0, **variables):
    """`context` gives the value of each ${{ expression }} in the step's environment."""
    assert "${{" not in step["run"]  # it would be pasted into the script as code
    env = {
        name: re.sub(r"\$\{\{ (.*?) \}\}", lambda found: context[found[1]], text)
        for name, text in step.get("env", {}).items()
    }
    return shell(
        folder, "bash", "-eo", "pipefail", "-c", step["run"], status=status, env=env | variables
    )


def lint(*workflows):
    tool = shutil.which(
        "actionlint", path=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    )
    if not tool:
        pytest.skip("actionlint is not installed")
    return shell(workflows[0].parent, tool, *workflows, status=None)
