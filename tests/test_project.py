"""What the docs say about the code."""

import re

from tests.helpers import ROOT

PAGES = [ROOT / "README.md", ROOT / "data/README.md", *ROOT.glob("docs/*.md")]


def test_imports_run_one_way():
    page = (ROOT / "docs/architecture.md").read_text().split("| package |")[1].split("\n\n")[0]
    order = re.findall(r"^\| `(\w+)", page, re.MULTILINE)
    for path in ROOT.glob("fitline/*/*.py"):
        own = path.parent.name
        imported = re.findall(r"from fitline\.(\w+)", path.read_text())
        assert set(imported) <= set(order[: order.index(own) + 1]), path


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
