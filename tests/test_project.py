"""What the docs say about the code."""

import re

from tests.helpers import ROOT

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


def test_the_teaching_page_shows_the_loop_that_is_tested():
    loop = "def descend" + (ROOT / "tests/plain_loop.py").read_text().split("def descend")[1]
    assert loop in (ROOT / "docs/how-it-works.md").read_text()


def test_links_lead_somewhere():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\(((?!http)[^#)]+)", page.read_text())
    ]
    assert links and [link for page, link in links if not (page.parent / link).exists()] == []
