"""Real tables and NIST's certified fits. They are not in the repository, so these may skip."""

import json

import numpy as np
import polars as pl
import pytest

from benchmarks.accuracy import digits, fit_nist
from fitline.project.commands.main import main
from tests.helpers import REFERENCE, needs_reference

pytestmark = needs_reference
REAL = REFERENCE / "real"
MANIFEST = json.loads((REAL / "manifest.json").read_text()) if REAL.is_dir() else {}


@pytest.mark.parametrize("name", MANIFEST)
def test_a_real_table_runs_as_downloaded(run, name, tmp_path):
    facts = MANIFEST[name]
    result = run(
        REAL / name,
        target=facts["target"],
        lr="auto",
        read={"missing": [-200] if "Air" in name else []},
    )
    target = np.concatenate(
        [rows.target for rows in result.dataset.parts([result.model["target"]])]
    )
    assert (result.summary.rows, len(target)) == (facts["rows"], facts["rows_with_target"])
    assert target.mean() == pytest.approx(facts["target_mean"], rel=1e-12)
    assert result.trained["converged"]

    out = tmp_path / "out.csv"
    main(
        [
            "predict",
            str(REAL / name),
            "--model",
            str(result.folder / "model/model.json"),
            "--out",
            str(out),
        ]
    )
    predicted = pl.read_csv(out)["prediction"].to_numpy()
    assert len(predicted) == facts["rows"]
    if len(predicted) == len(target):
        rss = result.scores["train"]["rss"] + result.scores["test"]["rss"]
        assert np.sum((predicted - target) ** 2) == pytest.approx(rss, rel=1e-6)


def test_what_an_analyst_would_notice(run):
    assert "`drop: [casual, registered]`" in run(REAL / "day.csv").output
    air = run(REAL / "AirQualityUCI.csv", target="C6H6(GT)", lr="auto")
    assert "`read.missing: [-200]`" in air.output
    assert run(REAL / "ENB2012_data.xlsx", target="Y1").model["left_out"] == {
        "X4": "determined by X2, X3"
    }
    assert run(REAL / "Real estate valuation data set.xlsx").model["left_out"] == {
        "No": "identifier"
    }


@pytest.mark.parametrize(
    "name", ["winequality-red.csv", "abalone.data", "Concrete_Data.xls", "student-mat.csv"]
)
def test_an_ordinary_table_gets_no_notes(run, name):
    assert run(REAL / name).model["notes"] == []


def test_the_log_of_age_explains_concrete_far_better(run):
    plain, logged = (run(REAL / "Concrete_Data.xls", log=log) for log in ([], ["age (day)"]))
    assert plain.scores["test"]["r2"] == pytest.approx(0.6, abs=0.06)
    assert logged.scores["test"]["r2"] == pytest.approx(0.8, abs=0.06)


def test_nist():
    found = {}
    for name, certified in json.loads((REFERENCE / "nist/certified.json").read_text()).items():
        model = fit_nist(REFERENCE / f"nist/{name}.csv", certified)
        assert model["left_out"] == {}
        found[name] = digits(
            [term["coefficient"] for term in model["terms"]], certified["coefficients"]
        )
        if any(map(float, certified["std_errors"])):
            assert (
                digits([term["std_error"] for term in model["terms"]], certified["std_errors"]) >= 7
            )
    assert len(found) == 11
    assert min(found.values()) >= 7
    assert min(found["Filip"], found["Longley"]) >= 12
    assert np.mean(list(found.values())) >= 11.4
