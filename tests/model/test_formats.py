"""Models that released versions saved."""

import numpy as np
import polars as pl
import pytest

import fitline
from fitline import Model
from tests.forms import sample
from tests.helpers import ROOT

RELEASED = ROOT / "tests/released"


@pytest.mark.parametrize(
    "path",
    sorted(RELEASED.glob("format-*/*.json")),
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_a_released_model_predicts_as_it_did(path, tmp_path):
    new, expected = (
        pl.read_csv(RELEASED / "format-1/new.csv"),
        pl.read_csv(path.with_suffix(".predictions.csv")),
    )
    Model.load(path).save(tmp_path / "again.json")
    for model in (Model.load(path), Model.load(tmp_path / "again.json")):
        np.testing.assert_allclose(model.predict(new), expected, rtol=1e-12)
        total = model.file.encoding.target.back(model.explain(new).sum_horizontal().to_numpy())
        np.testing.assert_allclose(total, expected["prediction"])


def test_a_migrated_model_knows_its_effects_and_their_average():
    old = Model.load(RELEASED / "format-1/dates.json")
    new = fitline.fit(RELEASED / "format-1/training.csv", errors="classical", solver="exact")
    np.testing.assert_allclose(old.summary().drop("term"), new.summary().drop("term"))
    np.testing.assert_allclose(*([e.importance for e in m.file.effects] for m in (old, new)))
    rows = sample(1).with_columns(region=pl.lit("unknown"))
    np.testing.assert_allclose(old.predict(rows)["prediction"], new.predict(rows)["prediction"])
