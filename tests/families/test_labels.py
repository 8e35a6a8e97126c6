"""Which targets are yes/no, and which label counts as 1."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fitline
from tests.families.helpers import family_table, glm

TABLE = family_table("binomial")
EXPECTED = glm("binomial", TABLE).fit(tol=1e-13).params


def labelled(zero, one):
    return TABLE.with_columns(y=np.where(TABLE["y"], one, zero))


@pytest.mark.parametrize(
    ("zero", "one", "params"),
    [
        ("No", "Yes", {}),
        ("N", "Y", {}),
        ("FALSE", "TRUE", {}),
        ("unknown", "T", {}),
        ("bad", "Good", {}),
        ("None", "Severe", {}),
        ("<=50K", ">50K", {}),
        ("0 days", "never", {}),
        ("0.0", "1.0", {}),
        ("stayed", "left", {"positive": "LEFT"}),
        ("Yes", "No", {"positive": False}),
        ("1", "0", {"positive": 0}),
        ("2", "10", {"family": "binomial"}),
        ("-1", "1", {"positive": 1}),
    ],
)
def test_the_label_that_counts_as_1(run, zero, one, params):
    result = run(labelled(zero, one), train_fraction=1, **params)
    np.testing.assert_allclose(result.column("coefficient"), EXPECTED)
    assert f"y = {one.removesuffix('.0')}".lower() in result.output.lower()


def test_two_other_numbers_stay_numbers():
    model = fitline.fit(labelled(1, 2)).file
    assert model.encoding.target.family == "normal" and "`family: binomial`" in model.notes[0]
    assert not fitline.fit(TABLE.with_columns(y=np.arange(400) % 3)).file.notes


@pytest.mark.parametrize("dtype", ["boolean", "Int64", "category", "float32"])
def test_the_types_of_pandas(dtype):
    frame = TABLE.to_pandas().astype({"y": dtype})
    frame = pd.concat([frame, frame[:5].assign(y=frame["y"][:5].where([False] * 5))])
    model = fitline.fit(frame, train_fraction=1)
    np.testing.assert_allclose(model.summary()["coefficient"], EXPECTED)


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize(("zero", "one"), [("no", "yes"), ("bad", "good")])
def test_letter_case_padding_and_gaps(run, zero, one):
    cells = labelled(zero, one)["y"].to_list()
    cells[200:] = [f" {cell.upper()}" for cell in cells[200:]]
    gaps = TABLE[:3].with_columns(y=pl.Series(["NA", None, "?"]))
    result = run(pl.concat([TABLE.with_columns(y=pl.Series(cells)), gaps]), train_fraction=1)
    np.testing.assert_allclose(result.column("coefficient"), EXPECTED)
    assert "Set aside 3 rows" in result.output


def test_family_normal_is_least_squares_on_0_and_1():
    model = fitline.fit(labelled("no", "yes"), family="normal", train_fraction=1)
    terms = glm("binomial", TABLE).exog
    expected = np.linalg.lstsq(terms, TABLE["y"].to_numpy())[0]
    np.testing.assert_allclose(model.summary()["coefficient"], expected, rtol=1e-6)
