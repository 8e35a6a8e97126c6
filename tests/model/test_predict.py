import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

from fitline import FitlineError, Model
from tests.forms import FORMS, sample
from tests.helpers import BOSTON, CASES, boston, mixed_table, numbers, shell


def test_the_training_file_gives_the_rss_that_evaluate_reports(run, predict):
    result = run(BOSTON, degree=2, l2=0.1, lr="auto")
    rows = predict(result, BOSTON.read_bytes())
    assert list(rows[0]) == ["prediction", "lower", "upper"]
    errors = (boston()["MEDV"].to_numpy() - numbers(rows)) ** 2
    assert errors[result.is_training].sum() == pytest.approx(
        result.scores["train"]["rss"], rel=1e-6
    )
    assert errors[~result.is_training].sum() == pytest.approx(
        result.scores["test"]["rss"], rel=1e-6
    )


@pytest.mark.parametrize("form", [form for form in FORMS if form != "empty rows"])
@pytest.mark.usefixtures("small_parts")
@pytest.mark.slow
def test_every_form_gives_the_same_predictions(run, predict, form):
    result, new = run(sample(), solver="exact"), sample(1)
    expected = result.load().predict(new)
    rows = predict(result, FORMS[form](new))
    for key in expected.columns:
        np.testing.assert_allclose(numbers(rows, key), expected[key], rtol=1e-12)


def test_columns_are_matched_by_name_in_a_file_of_one_row(run, predict):
    result = run(CASES / "trailing-separator.csv", train_fraction=1)
    assert numbers(predict(result, (CASES / "predict-one-row.csv").read_bytes())) == pytest.approx(
        [32]
    )
    assert numbers(predict(result, " B ;A\n10;0,5")) == pytest.approx([31])


@pytest.mark.parametrize(
    ("training", "params", "new", "expected"),
    [
        ("c,y\n" + "007,1\n7,5\nx,9\n" * 3, {"categorical": ["c"]}, "c\n007\n", [1]),
        ("c,y\n" + "007,1\n7,5\n" * 3, {"categorical": ["c"]}, "c\n7\n", [5]),
        ("c,y\n" + "1,1\n2,5\n" * 3, {"categorical": ["c"]}, "c\n2.0\n6+\n", [5, 3]),
        ("c,y\n" + "EU,1\nNA,5\nNew York,7\n" * 3, {}, "c\nna\nNew York\nMars\n", [5, 7, 13 / 3]),
        (
            "c,y\n" + "a,1\nb,5\n" * 50 + "".join(f"c{n},9\n" for n in range(30)),
            {},
            "c\nnew\n",
            [9],
        ),
        ("c,y\n" + "no,1\nyes,5\n" * 3, {}, "c\nTRUE\n", [5]),
        ("d,y\n13/01/2024,13\n14/01/2024,14\n20/01/2024,20\n", {}, "d\n01/02/2024\n", [32]),
        ("x;y\n0,5;1\n1,5;3\n4;8\n", {}, "x\n1,250\n", [2.5]),
        (
            "x,y\n1,2\n2,4\n6,12\n-9,6\n",
            {"read": {"missing": [-9]}},
            "x\n-9\n\nNA\n5\n",
            [6, 6, 6, 10],
        ),
        ("a,1,2\nb,2,4\nb,6,12\na,3,6\n", {}, "b,\na,3\na,4\n", [6, 6, 8]),
        ("x,y\n1,2\n2,4\n6,12\n", {}, "x,n\n4,a\n,\n,\n\n", [8, 6, 6]),
        ("k,x,y\n1,1,2\n1,2,4\n1,6,12\n", {}, "x\n3\n", [6]),
        ("3,1,1\n5,2,1\n8,3,2\n9,2,5\n", {"target": "x1"}, "0,4,1\n", [9]),
        ("3,1,1\n5,2,1\n8,3,2\n9,2,5\n", {"target": "x1"}, "4,1\n", [9]),
    ],
)
def test_the_model_knows_its_columns(fit_all, predict, training, params, new, expected):
    assert numbers(predict(fit_all(training, **params), new)) == pytest.approx(expected)


def test_no_row_is_dropped_and_substitutions_are_counted(fit_all, predict, capsys):
    rows = predict(
        fit_all(mixed_table()), "size,age,region\n900,,Mars\n,,\n900,4,west\n", "--keep", "REGION"
    )
    assert [row["region"] for row in rows] == ["Mars", "", "west"]
    said = capsys.readouterr().err
    assert "age (2 rows)" in said and "region (2 rows)" in said


def test_kept_text_cannot_become_a_formula(fit_all, predict):
    texts = ["=1+1", "@SUM(A1)", "-2+3", "+x", " =1", "-2.5", "007", 'a,"b"']
    table = pl.DataFrame({"=note": texts, "prediction": texts, "x": range(8)})
    rows = predict(
        fit_all("x,y\n1,2\n2,4\n4,8\n"),
        table.write_csv(),
        "--keep",
        "=note",
        "--keep",
        "prediction",
    )
    assert list(rows[0]) == ["'=note", "prediction_2", "prediction", "lower", "upper"]
    assert [row["'=note"] for row in rows] == ["'" + text for text in texts[:5]] + texts[5:]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("size,note\n1,a\n", "lacks 2 columns that the model needs: age, region"),
        (
            "size,age,region\n" + "1,2,west\n" * 900 + "1,old,west\n",
            'line 902: column "age" has "old"',
        ),
        ("size;age;region\n1,200;2;west\n", "read.decimal"),
        ("size,age,region\n1e200,2,west\n", "line 2: the prediction overflows"),
        ("size,age,region\n2024-01-01,2,west\n", "not a number"),
    ],
    ids=["lacking", "late word", "ambiguous", "overflow", "date"],
)
@pytest.mark.usefixtures("small_parts")
def test_bad_input_leaves_the_old_output(fit_all, predict, tmp_path, capsys, content, message):
    (tmp_path / "out.csv").write_text("earlier")
    with pytest.raises(SystemExit, match="2"):
        predict(fit_all(mixed_table()), content)
    assert message in capsys.readouterr().err
    assert (tmp_path / "out.csv").read_text() == "earlier"
    assert not list(tmp_path.glob(".*partial"))


def test_percentages_and_fractions_are_not_mixed_up(fit_all, predict):
    percent, fraction = "x,y\n10%,1\n20%,2\n40%,4\n", "x,y\n0.1,1\n0.2,2\n0.4,4\n"
    assert numbers(predict(fit_all(percent), "x\n30\n")) == pytest.approx([3])
    for training, new in ((percent, fraction), (fraction, percent), (percent, "x\n$5\n")):
        with pytest.raises(SystemExit, match="2"):
            predict(fit_all(training), new)


def test_a_doubt_can_be_settled_on_the_command_line(fit_all, predict):
    result = fit_all("d,y\n2024-01-01,1\n2024-01-02,2\n2024-01-09,9\n")
    assert numbers(
        predict(result, "d\n01/02/2024\n", "-S", "read.dates=month-first")
    ) == pytest.approx([2])


@pytest.mark.slow
def test_the_command_writes_to_standard_output_and_never_over_its_input(fit_all):
    folder = fit_all(mixed_table()).folder
    before = (folder / "table.csv").read_bytes()
    assert len(shell(folder, "fitline", "predict", "table.csv").stdout.splitlines()) == 201
    (folder / "link.csv").symlink_to("table.csv")
    for out in ("table.csv", "link.csv", "model/model.json"):
        assert (
            "would write over"
            in shell(folder, "fitline", "predict", "table.csv", "--out", out, status=2).stderr
        )
    assert (folder / "table.csv").read_bytes() == before


def test_a_frame_read_without_a_header_goes_by_position(fit_all):
    model = fit_all("3,1,1\n5,2,1\n8,3,2\n9,2,5\n", target="x1").load()
    assert model.predict(pd.DataFrame([[0, 4, 1]]))["prediction"][0] == pytest.approx(9)


def test_pandas_in_pandas_out(run):
    table = sample()
    model = run(table, solver="exact").load()
    frame = table.to_pandas().set_axis(range(900, 780, -1))
    expected = pd.DataFrame(model.predict(table).to_dict(as_series=False), index=frame.index)
    for given in (
        frame,
        frame.convert_dtypes(),
        frame.astype({"region": "category"}),
        frame.astype(object),
        frame.astype({"sold": "datetime64[s]"}),
    ):
        pd.testing.assert_frame_equal(model.predict(given), expected)
    assert model.predict(table.clear()).shape == (0, 3)
    with pytest.raises(FitlineError, match='"age" has "2023'):
        model.predict(table.with_columns(age=pl.col("sold").min()))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda model: json.dumps(model)[:200], "damaged"),
        (lambda model: "[]", "damaged"),
        (lambda model: json.dumps(model | {"weights": [1]}), "damaged"),
        (
            lambda model: json.dumps(model | {"encoding": model["encoding"] | {"features": []}}),
            "damaged",
        ),
        (lambda model: json.dumps({"format": 4}), "format 4.*Upgrade"),
    ],
)
def test_a_damaged_or_newer_model(fit_all, tmp_path, damage, message):
    path = tmp_path / "model.json"
    path.write_text(damage(fit_all(mixed_table()).model))
    with pytest.raises(FitlineError, match=message):
        Model.load(path)


def test_predict_counts_far_rows_and_scores_a_known_target(fit_all, predict, capsys):
    result = fit_all("x,y\n1,3\n2,5\n4,9\n")
    predict(result, "x,y\n3,10\n100,201\n5,\n")
    said = capsys.readouterr().err
    assert "outside the training range: x (1 row)" in said
    assert f"RMSE {np.sqrt(9 / 2):.6g} on the 2 rows" in said and "coverage" in said
