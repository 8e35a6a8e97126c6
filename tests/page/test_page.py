"""The HTML page, also in a real browser."""

import re
import shutil

import numpy as np
import polars as pl
import pytest

from tests.forms import sample
from tests.helpers import HOSTILE, mixed_table, numeric_table


@pytest.mark.parametrize(
    "params",
    [{"train_fraction": 1}, {"drop": ["size", "age", "region"]}, {"degree": 3, "l2": 1}],
    ids=str,
)
def test_the_page_of_an_unusual_model(run, summary, params):
    assert "The worst rows" in summary(run(mixed_table(), solver="exact", **params), "model.html")


@pytest.mark.usefixtures("small_parts")
def test_with_no_test_rows_the_worst_are_of_all_training_rows(fit_all, summary, monkeypatch):
    monkeypatch.setattr("fitline.evaluate.scoring.SAMPLE_ROWS", 30)
    table = numeric_table(rows=300)
    result = fit_all(table)
    errors = np.abs(table["y"] - result.load().predict(table)["prediction"]).to_numpy()
    listed = summary(result, "model.html").partition("The worst rows")[2].partition("</table>")[0]
    lines = [int(line) for line in re.findall(r"line (\d+)", listed)]
    assert lines == (np.argsort(-errors)[:10] + 2).tolist()


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
@pytest.mark.slow
def test_the_page_in_a_browser(run, summary):
    from playwright.sync_api import sync_playwright

    table = (
        sample(rows=400)
        .with_columns(pl.col("region").replace("west", "<img src=x>"))
        .rename({"age": HOSTILE})
    )
    result = run(
        table,
        split="ordered",
        split_by="sold",
        solver="exact",
        curves=[HOSTILE],
        pairs=[[HOSTILE, "region"]],
    )
    summary(result, "model.html")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=flags
        ).new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.goto((result.folder / "model.html").as_uri())
        assert [url[:5] for url in requests if not url.startswith("data:")] == [
            "file:"
        ] and errors == []
        assert page.title() == "A model of price" and page.locator("script, img").count() == 0
        assert page.locator("h2").all_inner_texts() == [
            *("The forecast", "Importance", "Main effects", "The strongest pairs"),
            *("The errors", "The worst rows", "Coefficients"),
        ]
        assert HOSTILE in page.locator("figcaption b").all_inner_texts()
        assert f"{result.scores['test']['mae']:,.0f}" in page.locator(".lead").inner_text()
        widths = [chart.bounding_box()["width"] for chart in page.locator("figure > svg").all()]
        assert len(widths) >= 10 and np.min(widths) > 200
