"""fitline summary, in each form of text."""

import csv

import pytest
from markdown_it import MarkdownIt

from tests.helpers import HOSTILE, mixed_table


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
