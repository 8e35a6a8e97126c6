"""A folder of files as one table."""

import contextlib
import gzip
import shutil

import numpy as np
import polars as pl
import pytest

import fitline
from fitline import FitlineError
from fitline.project.declared import check_project
from tests.helpers import CASES, numeric_table


def test_a_folder_is_read_as_its_writer_means_it(run, tmp_path):
    table = numeric_table(rows=120).to_pandas()
    folder, elsewhere = tmp_path / "parts", tmp_path / "elsewhere"
    folder.mkdir()
    elsewhere.mkdir()
    for n in range(11):
        table[10 * n :][:10].to_csv(folder / f"part.{n}.csv")
    table[110:].to_csv(elsewhere / "more.csv")
    (folder / "z").symlink_to(elsewhere)
    (folder / "z/loop").symlink_to(folder)
    for backup in ("part.1.csv~", "part.1.csv.bak", "part.2.csv.partial", "_SUCCESS"):
        table.to_csv(folder / backup)
    (folder / "a-empty.csv").touch()
    (folder / "b-empty.csv.gz").write_bytes(gzip.compress(b""))
    table[:0].to_csv(folder / "c-header.csv")
    assert run(folder, split="ordered").scores == run(pl.from_pandas(table), split="ordered").scores
    table[:10].assign(v0="bad").to_csv(folder / "part.7.csv")
    with pytest.raises(FitlineError, match=r"part\.7\.csv, line 2"):
        run(folder)


@pytest.mark.parametrize("rows", [60, 6000])
def test_partition_columns_and_dasks_index(run, tmp_path, rows):
    table = numeric_table(rows=rows).to_pandas()
    table.insert(0, "region", np.repeat(["a b", "c/d", "e"], rows // 3))
    table.rename_axis("__null_dask_index__").to_parquet(
        tmp_path / "hive", partition_cols=["region"], index=True
    )
    result = run(tmp_path / "hive")
    assert result.coefficients == pytest.approx(run(pl.from_pandas(table)).coefficients)


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(CASES / "folder", tmp_path / "folder")


def test_only_what_tools_write_is_passed_over_and_it_is_named(fit_all, folder):
    shutil.copy(folder / "license.csv", folder / "_extra.csv")
    for name in ("_SUCCESS", "README.md", "cars.new.csv.bak"):
        shutil.copy(folder / "license.csv", folder / name)
    (folder / "a-latest.csv").symlink_to("cars.new.csv")
    (folder / "outside.csv").symlink_to(CASES / "folder/license.csv")
    (folder / "z.csv").symlink_to("outside.csv")
    result = fit_all(folder)
    assert result.summary.rows == 50
    (note,) = result.model["notes"]
    assert "Skipped README.md, _SUCCESS, a-latest.csv, cars.new.csv.bak, z.csv in" in note


def test_a_file_that_init_left_behind_is_named_until_it_is_there(fit_all, folder):
    (folder / ".not-copied").write_text("latest.csv\nlicense.csv\n")
    (note,) = fit_all(folder).model["notes"]
    assert note.startswith("Skipped latest.csv in")


def test_a_broken_link_is_an_error(fit_all, folder):
    (folder / "more.csv").symlink_to("gone.csv")
    with pytest.raises(FitlineError, match=r"more\.csv is a broken link"):
        fit_all(folder)


def test_a_project_refuses_a_linked_subfolder(fit_all, folder):
    with contextlib.chdir(fit_all(folder).folder):
        (folder / "here").symlink_to(folder)
        check_project()
        (folder / "more").symlink_to(CASES / "folder")
        with pytest.raises(FitlineError, match=r"more is a link to a folder.*Copy"):
            check_project()
    assert fitline.fit(folder, train_fraction=1).file.training.rows == 60


def test_a_url_points_to_dvc():
    with pytest.raises(FitlineError, match="dvc import-url"):
        fitline.fit("s3://bucket/sales.csv")
