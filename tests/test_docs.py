"""The manual's `sh` and `python` blocks, run as a reader would, page after page."""

import re
import textwrap

import numpy as np
import polars as pl
import pytest

from tests.families.helpers import family_table
from tests.forms import sample
from tests.helpers import ROOT, shell
from tests.past.helpers import sales

EDIT_OF_THE_LOOP = "--- a/stages/descent.py\n+++ b/stages/descent.py\n@@ -14 +14 @@\n"


def follow(page, folder):
    """Returns what was printed. A `cd` lasts, and so do Python's variables."""
    script, python = [], []
    text = (ROOT / page).read_text()
    for language, block in re.findall(r"^```(sh|python|diff)\n(.*?)^```", text, re.M | re.S):
        if language == "diff":
            block = f"git apply --recount <<'END'\n{EDIT_OF_THE_LOOP}{block}END"
        if language == "python":
            python.append(block)
        else:
            script += [f"python - <<'END'\n{''.join(python)}END"] * bool(python) + [block]
            python = []
    script += [f"python - <<'END'\n{''.join(python)}END"] * bool(python)
    assert script
    return shell(folder, "bash", "-e", "-c", "\n".join(script)).stdout


def write_tables(folder):
    for name, rows in (("sales", 400), ("new", 9)):
        table = sample(rows, rows).rename({"Fläche": "size", "sold": "day"})
        table.insert_column(0, pl.Series("shop", [f"shop {n}" for n in np.arange(rows) % 30]))
        table.write_csv(folder / f"{name}.csv")


def put_back(folder):
    shell(folder, "git", "restore", ".")


@pytest.mark.slow
def test_the_pages_on_boston(project):
    printed = follow("docs/how-it-works.md", project)
    outcomes = re.findall(r"# (\w+ after .* steps\.)", (ROOT / "docs/how-it-works.md").read_text())
    assert len(outcomes) == 3 and all(said in printed for said in [*outcomes, "stopped short"])
    put_back(project)
    quoted = re.search(r"^> (Test RMSE .*)", (ROOT / "docs/review.md").read_text(), re.M)[1]
    assert quoted in follow("docs/review.md", project)
    put_back(project)
    write_tables(project)
    printed = follow("README.md", project)
    assert re.search(r"^> (Test RMSE .*)", (ROOT / "README.md").read_text(), re.M)[1] in printed
    assert re.search(r"test\.rss +2307\S* +3140", printed)


@pytest.mark.slow
def test_the_pages_on_a_table_of_ones_own(tmp_path):
    folder = tmp_path / "work"
    folder.mkdir()
    write_tables(folder)
    follow("docs/your-data.md", folder)
    project = folder / "sales"
    assert pl.read_csv(project / "predictions.csv").columns == [
        "shop",
        "prediction",
        "lower",
        "upper",
    ]
    for page, expected in (
        ("better-models", "Verdict"),
        ("inference", "30 clusters by shop"),
    ):
        assert expected in follow(f"docs/{page}.md", project)
        put_back(project)
    follow("docs/python.md", project)
    assert (project / "sales.json").exists()


@pytest.mark.slow
def test_the_page_on_families(tmp_path):
    customers, policies = family_table("binomial"), family_table("poisson")
    customers.with_columns(y=np.where(customers["y"], "yes", "no")).rename({"y": "left"}).write_csv(
        tmp_path / "customers.csv"
    )
    policies.rename({"y": "claims"}).write_csv(tmp_path / "policies.csv")
    printed = follow("docs/families.md", tmp_path)
    assert all(said in printed for said in ("left = yes", "odds ratio", "rate ratio"))


@pytest.mark.slow
def test_the_page_on_forecasting(tmp_path):
    sales().write_csv(tmp_path / "sales.csv")
    assert "naive RMSE" in follow("docs/forecasting.md", tmp_path)
    assert pl.read_csv(tmp_path / "sales/next.csv").shape == (4 * 8, 6)


PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "data/README.md",
    *ROOT.glob("docs/*.md"),
]


def test_stage_scripts_import_only_the_documented_api():
    page = (ROOT / "docs/architecture.md").read_text()
    for script in ROOT.glob("stages/*.py"):
        for module, names in re.findall(
            r"^from (fitline\S*) import (.*)", script.read_text(), re.MULTILINE
        ):
            (row,) = re.findall(rf"^\| `{module}` \|.*", page, re.MULTILINE)
            assert all(f"`{name}`" in row for name in names.split(", "))


@pytest.mark.parametrize("page", ["README.md", "docs/how-it-works.md"])
def test_the_loop_is_shown_as_it_is(page):
    (shown,) = re.findall(r"^```py\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    assert textwrap.indent(shown, "    ") in (ROOT / "stages/descent.py").read_text()


def anchors(page):
    """Those that GitHub makes of a page's headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_links_lead_somewhere():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\(((?!http)[^)]+)", page.read_text())
    ]
    assert links and [link for page, link in links if not leads_somewhere(page, link)] == []
