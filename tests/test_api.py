"""fitline.fit and Model."""

import contextlib
import logging
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import fitline
from fitline import FitlineError
from fitline.pipeline import FOR_ANY_TABLE
from tests.forms import sample
from tests.helpers import SPLITS, mixed_table, numeric_table, shell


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


def test_fitting_and_predicting_need_no_project(tmp_path):
    script = (
        "import sys, fitline, polars; table = polars.DataFrame({'x': [1, 2, 4], 'y': [3, 5, 9]});"
        "model = fitline.fit(table, train_fraction=1); model.predict(table); model.save('m.json');"
        "print('fitline.project' in sys.modules)"
    )
    assert shell(tmp_path, "python", "-c", script).stdout == "False\n"


FORKING = """
import multiprocessing, polars, fitline.forks
fitline.forks.PATIENCE_SECONDS = 1
def work(_):
    table = polars.DataFrame({"x": list("abab"), "y": [3, 5, 9, 2]})  # text starts Polars' threads
    try:
        return fitline.fit(table).target
    except fitline.FitlineError as error:
        return str(error)
for _ in range(2):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        print(pool.map(work, [0])[0])
    work(0)
"""


@pytest.mark.slow
def test_a_forked_worker_fits_or_says_to_use_spawn(tmp_path):
    before, after = shell(tmp_path, "python", "-c", FORKING, timeout=60).stdout.splitlines()
    assert before == "y" and "spawn" in after


@pytest.mark.parametrize("drop", [[], ["tags"]])
def test_a_column_of_arrow_lists(drop):
    tags = pd.array([["a"], ["b", "c"], None, ["a"]] * 50, pd.ArrowDtype(pa.list_(pa.string())))
    table = numeric_table().to_pandas().assign(tags=tags)
    assert ("tags" in fitline.fit(table, target="y", drop=drop).columns) == (not drop)
