"""New rows give the same predictions, whatever has read or saved them on the way."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fitline
from tests.helpers import CASES, REFERENCE, needs_reference, numbers


@pytest.mark.parametrize(
    ("training", "params", "expected"),
    [
        ("pool.csv", {}, [30]),
        ("roof.csv", {}, [25, 25]),
        ("zip.csv", {"categorical": ["zip"]}, [60, 90]),
        ("zip.csv", {}, [60, 90]),
        ("zoned.parquet", {}, [80]),
    ],
)
def test_cases(fit_all, predict, training, params, expected):
    result, new = fit_all(CASES / training, **params), CASES / f"{training.split('.')[0]}-new.csv"
    assert numbers(predict(result, new.read_bytes())) == pytest.approx(expected)
    assert list(result.load().predict(pd.read_csv(new))["prediction"]) == pytest.approx(expected)


def test_an_unknown_level_widens_the_interval_by_the_spread_of_the_effects():
    effects = np.repeat([0.0, 10, 40], [30, 20, 10])
    model = fitline.fit(
        pl.DataFrame({"c": effects.astype(str), "y": effects}), categorical="c", train_fraction=1
    )
    known, unknown = model.predict(pl.DataFrame({"c": ["10", "new"]})).rows()
    assert known == pytest.approx([10, 10, 10])
    assert unknown == pytest.approx(
        effects.mean() + np.array([0, -1.644854, 1.644854]) * effects.std()
    )


LEVELS = [
    ["NA", "EU", "Asia"],
    ["None", "Brick", "Stone"],
    ["", "a", "b"],
    ["007", "012", "300"],
    ["01", "2", "x"],
    ["1.50", "2.0", "3.25"],
    ["1", "2", ""],
    ["TRUE", "FALSE", ""],
    ["yes", "no"],
    ["2024-01-05", "2024-02-06", "N/A"],
    ["Zürich", "Genève", "Bern"],
    ["1e3", "5", "null"],
]


@pytest.mark.parametrize("levels", LEVELS, ids="|".join)
@settings(max_examples=3)
@given(seed=st.integers(0, 999))
@pytest.mark.slow
def test_a_table_gives_the_same_predictions_by_every_route(fit_all, predict, levels, seed):
    random = np.random.default_rng(seed)
    codes, x = (
        np.append(range(len(levels)), random.integers(len(levels), size=20)),
        random.integers(1, 99, 20 + len(levels)),
    )
    lines = ["c,x,y", *(f"{levels[c]},{v},{100 * c + v}" for c, v in zip(codes, x, strict=True))]
    result = fit_all(
        "\n".join(lines), categorical=["c"], stages=["load", "split", "normalise", "train"]
    )
    model = result.load()
    for rows in (np.arange(len(x)), random.choice(len(x), 2, replace=False)):
        text = "\n".join([lines[0], *(lines[row + 1] for row in rows)]) + "\n"
        frames = pd.read_csv(io.StringIO(text)), pl.read_csv(io.StringIO(text))
        found = [np.array(model.predict(frame)["prediction"]) for frame in frames]
        found += [
            numbers(predict(result, saved))
            for saved in (text, frames[0].to_csv(), frames[1].write_csv())
        ]
        np.testing.assert_allclose(found, [(100 * codes + x)[rows]] * 5, atol=1e-6)


def test_a_model_trained_through_pandas_knows_the_files_na():
    model = fitline.fit(pd.read_csv(CASES / "pool.csv"), train_fraction=1)
    assert model.predict(pl.DataFrame({"pool": ["NA"], "x": [10]}))["prediction"][
        0
    ] == pytest.approx(30)


@pytest.mark.parametrize(("encoding", "levels"), [("gbk", "东西"), ("cp1252", ["Éé", "Öö"])])
def test_two_rows_take_the_training_files_encoding(fit_all, predict, encoding, levels):
    rows = f"{levels[0]},1\n{levels[1]},5\n"
    result = fit_all(("c,y\n" + rows * 9).encode(encoding), read={"encoding": encoding})
    assert f"in {encoding}" in result.output
    for saved_in in (encoding, "utf-8"):
        assert numbers(predict(result, ("c,y\n" + rows).encode(saved_in))) == pytest.approx([1, 5])


def test_a_unit_may_be_left_off_but_not_changed(fit_all, predict):
    result = fit_all(CASES / "units.csv")
    assert numbers(predict(result, "engine,x\n1000 CC,0\n1000,0\n1000CC,0\n")) == pytest.approx(
        [20] * 3
    )
    with pytest.raises(SystemExit):
        predict(result, "engine,x\n1.2 L,0\n")


@needs_reference
def test_ames_through_pandas(run, predict):
    folder = REFERENCE / "prediction"
    result = run(folder / "ames.csv.gz", solver="exact", l2="auto")
    through_pandas = result.load().predict(pd.read_csv(folder / "ames-new.csv.gz"))["prediction"]
    as_file = numbers(predict(result, (folder / "ames-new.csv.gz").read_bytes()))
    # pandas can't tell MasVnrType's None from its NA.
    differs = pd.read_csv(folder / "ames-new.csv.gz")["MasVnrType"].isna()
    np.testing.assert_allclose(through_pandas[~differs], as_file[~differs])
    assert through_pandas.min() > 0
