"""What can happen around a stage or a command: nothing is stale, lost or a traceback."""

import contextlib
import signal
import subprocess
import sys
from importlib import import_module

import pytest

from fitline import FitlineError
from fitline.files import staged
from fitline.project import stage
from fitline.project.declared import check_project
from fitline.project.yaml_files import parse_yaml
from tests.helpers import (
    ROOT,
    STAGES,
    mixed_table,
    numeric_table,
    set_params,
    shell,
    stage_process,
)

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("key", "meant"), [("learning_rate", "lr"), ("L2", "l2")])
def test_a_key_that_no_stage_reads(run, key, meant):
    folder = run(numeric_table()).folder
    set_params(folder, **{key: 1})
    assert f'Did you mean "{meant}"?' in stage_process(folder, "split", status=2).stderr
    (folder / "dvc.yaml").write_text((ROOT / "dvc.yaml").read_text())
    assert f'Did you mean "{meant}"?' in shell(folder, "fitline", "report", status=2).stderr


@pytest.mark.parametrize(
    "own",
    [
        "{cmd: x, params: [mine.a]}",
        "{cmd: 'x ${mine.a}'}",
        "{cmd: x, params: [params.yaml: null]}",
        "{foreach: [1], do: {cmd: x, params: [params.yaml: [mine]]}}",
    ],
)
def test_keys_of_the_users_own_stages_are_fine(run, own):
    folder = run(numeric_table(), mine={"a": 1}).folder
    with contextlib.chdir(folder):
        (folder / "dvc.yaml").write_text((ROOT / "dvc.yaml").read_text())
        with pytest.raises(FitlineError, match="mine"):
            check_project()
        (folder / "dvc.yaml").write_text(
            (ROOT / "dvc.yaml").read_text().replace("stages:\n", f"stages:\n  own: {own}\n")
        )
        check_project()


@pytest.mark.parametrize("name", ["params.yaml", "table.csv"])
def test_an_input_that_changes_while_a_stage_runs(run, capsys, name):
    folder = run(numeric_table()).folder

    def main():
        (folder / name).write_text((folder / name).read_text().replace("42", "43") + "\n")
        return []

    with contextlib.chdir(folder), pytest.raises(SystemExit, match="2"):
        stage.run(main)
    assert f"{name} changed while the stage ran" in capsys.readouterr().err


def test_names_that_yaml_takes_for_something_else(run):
    summary = run(
        "1.10,2.5,2.50,Smoker?\n1,2,3,4\n2,3,5,7\n4,4,9,1\n", read={"header": True}, stages=["load"]
    ).summary

    def column(typed):
        return summary.column(parse_yaml(f"drop: [{typed}]", "")["drop"][0], "drop").name

    assert [column(typed) for typed in ("1.10", "1.1", "'2.50'", "Smoker?")] == [
        "1.10",
        "1.10",
        "2.50",
        "Smoker?",
    ]
    with pytest.raises(FitlineError, match="in quotes"):
        column("2.50")


def test_an_unquoted_date_in_params(run):
    folder = run(numeric_table()).folder
    text = (folder / "params.yaml").read_text()
    (folder / "params.yaml").write_text(text.replace("missing: []", "missing: [9999-12-31]"))
    assert 'in quotes: "9999-12-31"' in stage_process(folder, "load", status=2).stderr


def test_the_users_matplotlib_settings_change_no_plot(run):
    result = run(numeric_table(), plots=True)
    before = result.files()
    (result.folder / "matplotlibrc").write_text(
        "text.usetex: True\nfont.size: 30\nfigure.autolayout: True\nbackend: TkAgg\n"
    )
    assert (
        stage_process(
            result.folder, "evaluate", env={"MPLBACKEND": "module://matplotlib_inline.absent"}
        ).stderr
        == ""
    )
    assert stage_process(result.folder, "evaluate", env={"MPLBACKEND": "inline"}).stderr == ""
    assert result.files() == before


def test_ctrl_c_is_no_traceback(run):
    script = (
        "import stages, time; from fitline.project import stage;"
        "stage.run(lambda: print('running', flush=True) or time.sleep(60))"
    )
    with subprocess.Popen(
        [sys.executable, "-c", f"import sys; sys.path.insert(0, {str(ROOT)!r}); {script}"],
        cwd=run(numeric_table()).folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"")


def test_two_writers_of_one_file_each_leave_it_whole(tmp_path):
    path = tmp_path / "out.csv"
    with staged(path) as first, first.open("w") as one:
        one.write("first, ")
        with staged(path) as second:
            second.write_text("second")
        assert path.read_text() == "second"
        one.write("whole")
    assert path.read_text() == "first, whole" and list(tmp_path.iterdir()) == [path]


def test_a_killed_init_then_autocrlf_and_a_closed_pipe(tmp_path):
    mixed_table().write_csv(tmp_path / "sales.csv")
    init = ["init", "new", "--data", "sales.csv"]
    dies = (
        "import os; from fitline.project.commands import init, main;"
        f"init._call = lambda *_: os._exit(9); main.main({init})"
    )
    shell(tmp_path, "python", "-c", dies, status=9)
    shell(tmp_path, "fitline", *init)
    assert "never overwrites" in shell(tmp_path, "fitline", *init, status=2).stderr

    shell(tmp_path, "git", "clone", "-c", "core.autocrlf=true", "new", "clone")
    clone = tmp_path / "clone"
    assert not any(
        b"\r" in (clone / name).read_bytes()
        for name in ("dvc.yaml", "stages/train.py", ".gitignore")
    )
    (clone / "data/raw/sales.csv").write_bytes((tmp_path / "sales.csv").read_bytes())
    shell(clone, "dvc", "repro")
    for command in ("report", "summary", "predict ../sales.csv"):
        assert "Error" not in shell(clone, "bash", "-c", f"fitline {command} | true").stderr


def test_infinity_as_dvc_writes_it_can_be_missing(run):
    folder = run("x,y\n1,2\ninf,3\n-Inf,5\n2,4\n4,8\n", stages=["load"], train_fraction=1).folder
    text = (folder / "params.yaml").read_text()
    (folder / "params.yaml").write_text(text.replace("missing: []", "missing: [.inf, -.inf]"))
    with contextlib.chdir(folder):
        said = [line for name in STAGES[:3] for line in import_module(f"stages.{name}").main()]
    assert "Filled with the training mean: x (2 rows)" in said


def test_a_pipe_gets_utf_8_whatever_the_locale(tmp_path):
    script = "from fitline.project import prepare_process; prepare_process(); print('\\u2192')"
    done = shell(tmp_path, "python", "-c", script, env={"PYTHONIOENCODING": "cp1252"})
    assert done.stdout == "→\n"
