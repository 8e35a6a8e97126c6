"""With real DVC, in a clone."""

import importlib
import json
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import time

import pytest
import yaml

from fitline.project.declared import cached_outputs
from tests.helpers import (
    BOSTON,
    ROOT,
    STAGES,
    Run,
    clone,
    commit,
    mixed_table,
    numeric_table,
    set_params,
    shell,
)

pytestmark = pytest.mark.slow
PIPELINE = yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"]


def dvc(folder, *arguments, **options):
    return shell(folder, "dvc", *arguments, **options).stdout


def stages_run(output):
    return re.findall(r"Running stage '(\w+)'", output)


def test_repro_gives_the_committed_metrics_and_then_the_same_bytes(tmp_path):
    project = clone(tmp_path)
    shutil.rmtree(project / "metrics")
    assert stages_run(dvc(project, "repro")) == list(STAGES)
    shell(project, "fitline", "check")
    first = Run(project).files(), (project / "dvc.lock").read_bytes()
    assert stages_run(dvc(project, "repro")) == []
    assert stages_run(dvc(project, "repro", "-f")) == list(STAGES)
    assert (Run(project).files(), (project / "dvc.lock").read_bytes()) == first

    with (project / "fitline/algebra/descent.py").open("a") as file:
        file.write("# edited\n")
    assert set(json.loads(dvc(project, "status", "--json"))) == set(STAGES)


def test_the_lock_file_describes_the_committed_code(tmp_path):
    project = clone(tmp_path)
    for changes in json.loads(dvc(project, "status", "--json")).values():
        for change in changes:
            assert all(path in cached_outputs() for path in next(iter(change.values())))


def test_experiments(project):
    assert stages_run(dvc(project, "exp", "run", "-n", "slow", "-S", "lr=1e-6")) == [
        "train",
        "evaluate",
    ]
    change = json.loads(dvc(project, "metrics", "diff", "--json"))["metrics/evaluate.json"]
    assert change["train.rss"]["diff"] > 0 and "split" not in change
    dvc(project, "plots", "diff")
    page = (project / "dvc_plots/index.html").read_text()
    assert all(
        title in page
        for title in (
            "RSS by step",
            "each lr",
            "against actual",
            "against predicted",
            "coefficients",
            "Importance",
            "strongest effects",
        )
    )

    dvc(project, "exp", "run", "--temp", "-S", "lr=0.01")  # it sees only what git tracks
    head = json.loads(dvc(project, "exp", "show", "--json"))[1]
    steps = {}
    for revision in [head, *(experiment["revs"][0] for experiment in head["experiments"])]:
        params, metrics = revision["data"]["params"], revision["data"]["metrics"]
        lr = params["params.yaml"]["data"]["lr"]
        steps[lr] = metrics["metrics/train.json"]["data"]["iterations"]
    assert steps[1e-6] == 5_000_000 and steps[0.01] == pytest.approx(10 * steps[0.1], rel=0.01)


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_declares_all_that_it_reads(run, stage):
    folder = run(mixed_table()).folder
    script = f"""
import sys
opened = []
sys.addaudithook(lambda event, args: event == "open" and args[1] == "r" and opened.append(args[0]))
from stages import {stage}
{stage}.main()
print(*opened, *(getattr(m, "__file__", "") for m in [*sys.modules.values()]), sep="\\n")
"""
    used = shell(folder, "python", "-c", script, env={"PYTHONPATH": str(ROOT)}).stdout.splitlines()
    own = {
        re.sub(rf"^({re.escape(str(ROOT))}|{re.escape(str(folder))})/", "", path) for path in used
    }
    own = {
        path
        for path in own
        if path.startswith(("fitline/", "stages/", "data/", "model/")) and "__pycache__" not in path
    }
    assert f"stages/{stage}.py" in own
    assert [
        path
        for path in own
        if not any(f"{path}/".startswith(f"{dep}/") for dep in PIPELINE[stage]["deps"])
    ] == []

    script = importlib.import_module(f"stages.{stage}")
    kinds = [kind for name, kind in vars(script).items() if name.endswith("Params")]
    assert {key for kind in kinds for key in kind.__struct_fields__} == set(
        PIPELINE[stage].get("params", [])
    )


@pytest.mark.parametrize("name", ["data/raw/my table.csv", "exports/part-0"])
def test_a_users_table_ends_up_in_no_commit(project, name):
    table = mixed_table().with_columns(size=1234.5678 + numeric_table()["v0"].round(0))
    (project / name).parent.mkdir(exist_ok=True)
    table.write_csv(project / name)
    dvc(project, "exp", "run", "-S", f"data={name}", "-S", "target=price")
    commit(project)
    history = shell(project, "git", "log", "--all", "--patch").stdout
    assert "+target: price" in history
    assert "1234.5678" not in history and "row,actual,predicted,residual\n+" not in history


def test_parquet_is_not_copied_yet_a_swap_of_two_values_reruns_every_stage_that_reads_it(project):
    table, path = numeric_table(), project / "data/raw/table.parquet"
    table.write_parquet(path)
    set_params(project, data="data/raw/table.parquet", train_fraction=1)
    dvc(project, "repro")
    assert [file.name for file in (project / "data/interim/table").iterdir()] == ["summary.json"]
    before = Run(project).coefficients
    table[[3, 4], "v0"] = table["v0"][[4, 3]]
    table.write_parquet(path)
    assert stages_run(dvc(project, "repro")) == list(STAGES)
    assert Run(project).coefficients != before


def test_a_killed_stage_and_a_full_disk_lose_nothing(project, run):
    shutil.rmtree(project / "data/interim")
    table, path = numeric_table(rows=1_500_000), project / "data/raw/table.csv"
    table.write_csv(path)
    content = path.read_bytes()
    set_params(project, data="data/raw/table.csv")

    env = os.environ | {"PATH": f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"}  # noqa: PTH120
    process = subprocess.Popen(
        [shutil.which("dvc", path=env["PATH"]), "repro", "-q"],
        cwd=project,
        env=env,
        start_new_session=True,
    )
    while not list(project.glob("data/interim/.table.partial/*")):
        assert process.poll() is None
        time.sleep(0.002)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    assert not (project / "data/interim/table").exists()

    def limit_files_to(size):
        return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    done = shell(project, "dvc", "repro", status=None, preexec_fn=limit_files_to(2_000_000))
    assert done.returncode and "error: " in done.stderr and "Traceback" not in done.stderr
    assert list((project / "data/interim").iterdir()) == []

    dvc(project, "repro")
    assert path.read_bytes() == content
    assert Run(project).scores == run(path).scores

    for output in ("metrics/evaluate.json", "plots/train.png"):
        (project / output).unlink()
    shell(project, "python", "-m", "stages.evaluate", status=2, preexec_fn=limit_files_to(10_000))
    assert not (project / "metrics/evaluate.json").exists() and not list(
        project.glob("*/.*.partial")
    )


@pytest.mark.parametrize("stage", STAGES[1:])
def test_a_table_of_plain_numbers_needs_polars_only_to_be_loaded(run, stage):
    script = f"import sys, stages.{stage} as stage; stage.main(); print('polars' in sys.modules)"
    folder = run(BOSTON).folder
    assert shell(folder, "python", "-c", script, env={"PYTHONPATH": str(ROOT)}).stdout == "False\n"
