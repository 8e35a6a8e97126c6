"""No cell's text reaches git or the report, and the base's model is found all the same."""

import shutil

import numpy as np
import polars as pl
import pytest

from fitline import FitlineError, Model
from tests.helpers import commit, shell

pytestmark = pytest.mark.slow


def payroll():
    random = np.random.default_rng(0)
    person, years = np.repeat(np.arange(40), 6), random.uniform(1, 30, 240).round(1)
    salary = 3000 * years + 900 * person + random.normal(0, 500, 240)
    years[[5, 77]] = 987654.25, 876543.25
    years[random.integers(240, size=9)] = -9999
    names = pl.Series([f"secret{n}" for n in person])
    return pl.DataFrame(
        {
            "name": names,
            "email": names + "@example.invalid",
            "years": years,
            "salary": salary.round(),
        }
    )


def test_a_payroll(tmp_path):
    payroll().with_columns(team=pl.Series(["secretA"] * 120 + ["secretB"] * 120)).write_parquet(
        tmp_path / "payroll", partition_by="team"
    )
    project = tmp_path / "project"

    def use(*command, **options):
        return shell(project, *command, **options).stdout

    shell(
        tmp_path,
        "fitline",
        "init",
        project,
        "--data",
        "payroll",
        "--target",
        "salary",
        "-S",
        "solver=exact",
    )
    printed = use("dvc", "repro")
    assert "secret" in printed and ("543.25" in printed or "654.25" in printed)
    reports = use("fitline", "report")
    use("dvc", "remote", "add", "-d", "storage", tmp_path / "remote")
    use("dvc", "push")
    commit(project)
    use("dvc", "exp", "run", "-n", "auto", "-S", "terms=auto")
    reports += use("fitline", "report")
    commit(project)
    history = use("git", "log", "--all", "--patch")
    assert "Verdict" in reports and "(see years)" in reports and "+terms: auto" in history
    assert not any(cell in reports + history for cell in ("secret", "654.25", "543.25", "-9999"))

    path = project / "model/model.json"
    assert Model.load(path, rev="auto").file.training.terms == "auto"
    shutil.rmtree(project / ".dvc/cache")
    assert Model.load(path, rev="HEAD~").file.training.terms == "plain"
    for stored in (tmp_path / "remote/files/md5").iterdir():
        shutil.rmtree(stored)
    with pytest.raises(FitlineError, match="not in git, in DVC's cache or in a default remote"):
        Model.load(path, rev="HEAD~")
    shutil.rmtree(tmp_path / "remote/files")  # an unmounted share leaves an empty folder
    with pytest.raises(FitlineError, match='could not be read: "storage" is not mounted'):
        Model.load(path, rev="HEAD~")
    with pytest.raises(FitlineError, match="There is no folder"):
        Model.load(tmp_path / "mistyped/model/model.json", rev="HEAD")
    (tmp_path / "remote").rmdir()
    (tmp_path / "remote").touch()  # a file, where a folder should be
    with pytest.raises(FitlineError, match="its remote could not be read: NotADirectoryError"):
        Model.load(path, rev="HEAD~")

    metrics = project / "metrics/evaluate.json"
    current = metrics.read_text()
    metrics.write_text(current.replace('"rmse": ', '"rmse": 1'))
    commit(project)
    metrics.write_text(current)
    assert "don't give its recorded RMSE" in use(
        "fitline", "report", "--fail-if-worse", "1", status=3
    )
