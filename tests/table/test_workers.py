"""Threads and a Dask cluster must give the bytes that one thread gives."""

import shutil
import signal
import sys
import time
from pathlib import Path

import polars as pl
import pytest

from benchmarks.cluster import free_address, local_cluster
from fitline import FitlineError
from fitline.table import cluster, passes
from tests.families.helpers import FAMILIES, family_table
from tests.forms import sample
from tests.helpers import ROOT, STAGES, Run, shell, stage_process, write_params

pytestmark = pytest.mark.slow
PARAMS = {"degree": 2, "solver": "exact", "split": "group", "split_by": "sold"}  # clustered errors


@pytest.mark.parametrize("name", ["table.csv", "table.parquet"])
def test_one_thread_and_several_write_the_same_bytes(tmp_path, name):
    table = sample(rows=450_000)
    table.write_csv(tmp_path / name) if name.endswith("csv") else table.write_parquet(
        tmp_path / name
    )
    outputs = []
    for threads in ("1", "5"):
        write_params(tmp_path / threads, tmp_path / name, **PARAMS)
        for stage in STAGES:
            stage_process(
                tmp_path / threads,
                stage,
                env={"POLARS_MAX_THREADS": threads, "OPENBLAS_NUM_THREADS": threads},
            )
        outputs.append(Run(tmp_path / threads).files())
    assert len(Run(tmp_path / "1").summary.parts) > 1
    assert outputs[0] == outputs[1]


@pytest.mark.usefixtures("small_parts")
def test_a_cluster_writes_the_same_bytes_even_if_a_worker_is_killed(run, tmp_path, monkeypatch):
    files = [tmp_path / "table.csv", tmp_path / "table.parquet"]
    sample(rows=300).write_csv(files[0])
    sample(rows=300).write_parquet(files[1])
    expected = [run(path, **PARAMS).files() for path in files]
    with local_cluster() as (address, (_, *workers)), monkeypatch.context() as patch:
        patch.setenv("DASK_SCHEDULER_ADDRESS", address)
        assert [run(path, **PARAMS).files() for path in files] == expected

        watch = passes.with_progress

        def with_a_kill(results, label, *rest):
            for done, result in enumerate(watch(results, label, *rest)):
                if label == "factoring" and done == 3:
                    workers[0].kill()
                yield result

        patch.setattr(passes, "with_progress", with_a_kill)
        assert run(files[0], **PARAMS).files() == expected[0]
        assert workers[0].wait(5) == -signal.SIGKILL


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_worker_that_cannot_see_the_files(run, tmp_path, monkeypatch):
    (tmp_path / "run0").mkdir()
    sample().write_parquet(tmp_path / "run0/table.parquet")
    with (
        local_cluster(1) as (address, _),
        pytest.raises(FitlineError, match=r"cannot see .*table\.parquet"),
    ):
        monkeypatch.setenv("DASK_SCHEDULER_ADDRESS", address)
        run(Path("/proc/self/cwd/table.parquet"))  # another place for each process


def test_a_worker_with_another_version(run, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "fitline", tmp_path / "fitline")
    with (tmp_path / "fitline/effects/matrix.py").open("a") as file:
        file.write("# edited\n")
    with (
        local_cluster(1, tmp_path) as (address, _),
        pytest.raises(FitlineError, match="but the pipeline has"),
    ):
        monkeypatch.setenv("DASK_SCHEDULER_ADDRESS", address)
        run(sample())


def test_a_worker_with_another_polars(monkeypatch):
    drivers = cluster._version()
    monkeypatch.setattr(cluster.pl, "__version__", "0.1")
    monkeypatch.setattr(cluster, "_version", cluster._version.__wrapped__)
    with pytest.raises(FitlineError, match=r"with Polars 0\.1\), but the pipeline has"):
        cluster._check(drivers, {})


@pytest.mark.usefixtures("small_parts")
def test_a_cluster_gives_the_same_bytes_for_searched_terms(run, tmp_path, monkeypatch):
    sample(rows=150).write_csv(tmp_path / "table.csv")
    expected = run(tmp_path / "table.csv", terms="auto").files()
    with local_cluster(1) as (address, _):
        monkeypatch.setenv("DASK_SCHEDULER_ADDRESS", address)
        assert run(tmp_path / "table.csv", terms="auto").files() == expected


@pytest.mark.usefixtures("small_parts")
def test_a_cluster_gives_the_same_bytes_for_each_family(run, tmp_path, monkeypatch):
    monkeypatch.setattr("fitline.fitting.rows.MOST_SAMPLED_ROWS", 50)
    for family in FAMILIES:  # a level has only zeros
        table = family_table(family, rows=120).with_columns(y=pl.col("y") * (pl.col("c") != "b"))
        table.write_csv(tmp_path / f"{family}.csv")

    def outputs():
        return [run(tmp_path / f"{name}.csv", **FAMILIES[name]).files() for name in FAMILIES]

    expected = outputs()
    with local_cluster(1) as (address, _):
        monkeypatch.setenv("DASK_SCHEDULER_ADDRESS", address)
        assert outputs() == expected


@pytest.mark.parametrize(("lost", "message"), [(1, "has no workers"), (0, "has gone")])
def test_the_loss_of_the_last_worker_or_of_the_scheduler(tmp_path, monkeypatch, lost, message):
    monkeypatch.setattr("fitline.table.cluster.PATIENCE_SECONDS", 1)
    with local_cluster(1) as (address, processes), pytest.raises(FitlineError, match=message):
        monkeypatch.setenv("DASK_SCHEDULER_ADDRESS", address)
        for _ in passes.map_parts(time.sleep, [0.1] * 50, "sleeping", [tmp_path]):
            processes[lost].kill()


def test_a_scheduler_without_workers(run, tmp_path, monkeypatch):
    with local_cluster(0) as (address, _), pytest.raises(FitlineError, match="has no workers"):
        monkeypatch.setenv("DASK_SCHEDULER_ADDRESS", address)
        monkeypatch.setattr("fitline.table.cluster.PATIENCE_SECONDS", 1)
        run(sample())


def test_an_unreachable_scheduler(run):
    folder = run(sample()).folder
    done = stage_process(
        folder, "normalise", status=2, env={"DASK_SCHEDULER_ADDRESS": free_address()}
    )
    assert "No Dask scheduler answers" in done.stderr and done.stderr.count("\n") == 1


def test_dask_is_imported_only_for_a_cluster(run):
    script = (
        "import sys; from stages import normalise; normalise.main(); "
        "print(sorted({'dask', 'pandas'} & set(sys.modules)))"
    )
    assert shell(run(sample()).folder, "python", "-c", script).stdout == "[]\n"


def test_a_long_pass_shows_progress(monkeypatch, capsys):
    monkeypatch.setattr(passes, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert list(passes.map_parts(lambda n: time.sleep(0.01) or n, range(9), "sleeping")) == list(
        range(9)
    )
    assert "sleeping" in capsys.readouterr().err
