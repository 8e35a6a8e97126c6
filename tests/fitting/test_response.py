"""The ways to model a target."""

import re

import numpy as np
import polars as pl
import pytest

import fitline
from fitline.model.summary import as_text
from tests.helpers import ROOT, numeric_table


@pytest.mark.parametrize("least", [0, 1])
def test_the_predictions_of_a_logged_target_add_up(least):
    table = numeric_table(rows=500).with_columns((pl.col("y") / 5).exp().floor() + least)
    model = fitline.fit(table, log=["y"], train_fraction=1)
    found = model.predict(table)
    assert found["prediction"].sum() == pytest.approx(table["y"].sum())
    assert found["prediction"].is_between(found["lower"], found["upper"]).all()
    assert f"The terms add up to {'log(y)' if least else 'log(1+y)'}." in as_text(model.file)
    if least:
        percent = 100 * np.expm1(model.terms[1].coefficient)
        assert model.summary()["percent"][1] == pytest.approx(percent)
    else:  # it would be a percentage of 1 + y
        assert "percent" not in model.summary() and "% effect" not in as_text(model.file)


def test_only_the_response_asks_whether_the_target_is_logged():
    files = [*ROOT.glob("fitline/**/*.py"), *ROOT.glob("fitline/**/*.html")]
    asking = [path.name for path in files if re.search(r"target\.log\b", path.read_text())]
    assert asking == ["response.py"]
