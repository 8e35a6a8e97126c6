"""fitline summary, in each form. The page is opened in a real browser."""

import contextlib
import csv
import shutil

import numpy as np
import polars as pl
import pytest
from markdown_it import MarkdownIt

from fitline.project.commands.main import main
from tests.forms import sample
from tests.helpers import mixed_table

HOSTILE = "</text><script>document.title='run'</script> & _a_ |$x^2$ 5% \\"


@pytest.fixture
def summary(monkeypatch):
    monkeypatch.setattr(
        "fitline.project.commands.summary.check_fresh", list
    )  # there is no DVC here

    def call(result, name):
        with contextlib.chdir(result.folder):
            main(["summary", "--out", name])
        return (result.folder / name).read_text()

    return call


def test_the_text_has_every_term_and_the_fits_statistics(run, summary):
    result = run(mixed_table(), log=["price", "size"])
    text, frame = summary(result, "s.txt"), result.load().summary()
    assert all(f"{value:.6g}" in text for value in frame["coefficient"])
    assert all(
        word in text
        for word in ("joint test", "Training rows: 160", "Adjusted R²", "HC3", "% effect")
    )
    assert frame["percent"][1] == pytest.approx(100 * (1.01 ** frame["coefficient"][1] - 1))


def test_names_stay_text(run, summary):
    result = run(mixed_table().rename({"size": HOSTILE, "age": "=1+1"}))
    tokens = MarkdownIt("commonmark").enable("table").parse(summary(result, "s.md"))
    inline = [child for token in tokens for child in token.children or []]
    assert {child.type for child in inline} == {"text"} and HOSTILE in [
        child.content for child in inline
    ]
    assert [row["term"] for row in csv.DictReader(summary(result, "s.csv").splitlines())][1:3] == [
        HOSTILE,
        "'=1+1",
    ]
    assert r"\& \_a\_ \textbar{}\$x\^{}2\$ 5\% \textbackslash{}" in summary(result, "s.tex")


@pytest.mark.parametrize("name", ["table.csv", "s.pdf"])
def test_it_refuses_the_data_and_an_unknown_ending(run, summary, name):
    with pytest.raises(SystemExit, match="2"):
        summary(run(mixed_table()), name)


@pytest.mark.parametrize(
    "params",
    [{"train_fraction": 1}, {"drop": ["size", "age", "region"]}, {"degree": 3, "l2": 1}],
    ids=str,
)
def test_the_page_of_an_unusual_model(run, summary, params):
    assert "The worst rows" in summary(run(mixed_table(), solver="exact", **params), "model.html")


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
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
