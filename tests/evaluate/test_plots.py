import io

import numpy as np
import polars as pl
import pytest
from matplotlib.image import imread

from fitline.evaluate import plots
from tests.forms import sample
from tests.helpers import numeric_table


@pytest.fixture
def drawn(monkeypatch):
    """The axes of each PNG: training rows, test rows, residuals."""
    seen, draw = [], plots._png
    monkeypatch.setattr(plots, "_png", lambda figure: seen.extend(figure.axes) or draw(figure))
    return seen


@pytest.mark.parametrize("target", ["y", r"$\frac price $ | \"net\"", "цена"])
def test_the_plots_show_the_rows_under_the_name_as_typed(run, drawn, target):
    table = numeric_table().rename({"y": target})
    result = run(table, plots=True)
    for axes in drawn:
        assert target in axes.figure.get_suptitle()
        assert axes.get_xlabel() == "row" and axes.get_ylabel().endswith(target)
        assert len(axes.get_legend().get_texts()) == 2
    actual, predicted = (line.get_ydata() for line in drawn[1].lines)
    assert list(actual) == table[target].filter(~result.is_training).to_list()
    np.testing.assert_array_equal(drawn[2].lines[0].get_ydata(), actual - predicted)
    assert np.sum((actual - predicted) ** 2) == pytest.approx(
        result.scores["test"]["rss"], rel=1e-6
    )
    assert imread(io.BytesIO(result.files()["plots/residuals.png"])).shape[:2] == (480, 900)
    assert "font" not in result.output


def test_a_character_that_no_font_has_is_reported(run, monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.get_font_names", list)
    assert (
        "no installed font has all of 价格"
        in run(numeric_table().rename({"y": "价格"}), plots=True).output
    )


def test_a_large_table_shows_a_sample_that_the_parts_do_not_change(run, drawn, monkeypatch):
    table = numeric_table(rows=15_000)
    whole = pl.read_csv(run(table, plots=True).folder / "plots/predictions.csv")
    assert whole.height == 2000 and "2,000 of 3,000" in drawn[1].get_xlabel()
    np.testing.assert_allclose(whole["actual"], table["y"][whole["row"] - 1], rtol=1e-6)
    monkeypatch.setattr("fitline.load.source.PART_CELLS", 2000)
    monkeypatch.setattr("fitline.load.text.BLOCK_BYTES", 1500)
    assert pl.read_csv(run(table).folder / "plots/predictions.csv")["row"].equals(whole["row"])


def test_a_name_cannot_end_the_script_of_dvcs_page(run):
    result = run(numeric_table().rename({"v0": "</script>"}))
    assert any(line.endswith("  </script>") for line in result.output.splitlines())
    bars = result.json("plots/coefficients.json")
    assert "<\u2060/script>" in [bar["term"] for bar in bars]


def test_every_point_of_a_shape_has_the_same_keys(run):
    points = run(sample()).json("plots/shapes.json")
    assert len({tuple(point) for point in points}) == 1
    assert all(any(point[key] for point in points) for key in ("number", "date", "level"))


def test_without_test_rows_the_test_plots_say_so(run, drawn):
    run(numeric_table(), plots=True, train_fraction=1)
    assert [len(axes.texts) for axes in drawn] == [0, 1, 1]
