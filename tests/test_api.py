"""fitline.fit, Model and the scikit-learn regressor."""

import contextlib
import logging
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_info, threadpool_limits

import fitline
from fitline import FitlineError, Model
from fitline.pipeline import FOR_ANY_TABLE
from fitline.sklearn import Regressor
from tests.forms import sample
from tests.helpers import DEFAULTS, ROOT, SPLITS, mixed_table, numeric_table, shell

RELEASED = ROOT / "tests/released"


@pytest.mark.parametrize("terms", ["plain", "auto"])
@pytest.mark.parametrize("split", SPLITS, ids=str)
def test_fit_gives_the_stages_model_and_metrics(run, split, terms, tmp_path, caplog):
    table, params = sample(rows=300), split | {"terms": terms}
    result = run(table, **FOR_ANY_TABLE, **params)
    for given in (table, table.to_pandas(), result.folder / "table.csv"):
        caplog.clear()
        with caplog.at_level(logging.INFO, "fitline"):
            model = fitline.fit(given, **params)
        logged = list(caplog.messages)
        assert model.metrics == result.trained | result.scores == result.load().metrics
        assert model.summary().equals(result.load().summary())
        assert model.predict(table).equals(result.load().predict(table))
    assert logged == result.output.splitlines()
    model.save(tmp_path / "saved.json")
    assert (tmp_path / "saved.json").read_bytes() == result.files()["model/model.json"]


def test_fit_writes_no_file_and_takes_pythons_values(tmp_path):
    frame = pd.DataFrame(numeric_table().to_numpy())
    with contextlib.chdir(tmp_path):
        model = fitline.fit(
            frame,
            target=0,
            drop=(1,),
            l2=np.float32(0.5),
            degree=np.int64(2),
            read={"missing": [-200]},
        )
    assert model.columns == ["2", "3"] and model.file.training.l2 == 0.5
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("key", "meant"),
    [("learning_rate", "lr"), ("L2", "l2"), ("degre", "degree"), ("read.date", "read.dates")],
)
def test_a_wrong_param_gets_the_closest_name(key, meant):
    with pytest.raises(FitlineError, match=f'Did you mean "{meant}"'):
        fitline.fit(numeric_table(), **{key: 1})


def test_the_hosts_blas_threads_are_left_as_they_were():
    def counts():
        return [library["num_threads"] for library in threadpool_info()]

    with threadpool_limits(2), ThreadPoolExecutor(3) as pool:
        before = counts()
        list(pool.map(fitline.fit, [numeric_table()] * 6))
        with pytest.raises(FitlineError):
            fitline.fit(numeric_table(), lr=9)
        assert counts() == before and 2 in before


def test_a_notebook_shows_the_effects_as_text():
    model = fitline.fit(mixed_table().rename({"size": "<b>size"}))
    assert "Test: RMSE" in repr(model) and "<b>size: +2.9" in repr(model)
    assert "&lt;b&gt;size" in model._repr_html_() and "<b>" not in model._repr_html_()


def test_scikit_learn_and_pandas_stay_optional(tmp_path):
    script = (
        "import sys; sys.modules.update(sklearn=None, pandas=None, pyarrow=None); import "
        "fitline, polars;"
        "print(fitline.fit(polars.DataFrame({'x': range(2, 30), 'y': range(2, 30)})).columns)"
    )
    assert shell(tmp_path, "python", "-c", script).stdout == "['x']\n"


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_own_checks():
    assert len(check_estimator(Regressor())) > 40


def test_the_regressor_has_every_param_with_fits_default():
    expected = {
        key: value
        for key, value in (DEFAULTS | FOR_ANY_TABLE).items()
        if key not in ("target", "train_fraction")
    }
    assert Regressor().get_params() == {
        key: None if isinstance(value, list | dict) else value for key, value in expected.items()
    }


def test_the_regressor_in_scikit_learns_tools():
    *x, y = numeric_table().to_numpy().T
    ours, theirs = (
        cross_val_score(make_pipeline(StandardScaler(), r), np.transpose(x), y)
        for r in (Regressor(), LinearRegression())
    )
    np.testing.assert_allclose(ours, theirs)
    frame = sample().to_pandas()
    search = GridSearchCV(Regressor(), {"l2": np.array([100, 1e-3]), "drop": [["Fläche"], None]})
    search.fit(frame.drop(columns="price"), frame["price"])
    assert search.best_params_ == {"l2": 1e-3, "drop": None}
    assert search.best_estimator_.model_.metrics["train"]["rows"] == len(frame)


def test_the_regressor_needs_no_weights_to_predict():
    frame = numeric_table().to_pandas().assign(w=np.arange(200) % 5 + 1)
    x, y = frame.drop(columns=["y", "w"]), frame["y"]
    ours, theirs = (
        Regressor(weight="w").fit(x.assign(w=frame["w"]), y),
        LinearRegression().fit(x, y, frame["w"]),
    )
    np.testing.assert_allclose(ours.predict(x), theirs.predict(x), atol=1e-7)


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
    np.testing.assert_allclose(old.predict(rows), new.predict(rows))
