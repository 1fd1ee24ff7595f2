import re

import pytest

from tools.lessons import PATHS, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    for link in re.findall(r"\]\(([^):#]+)[)#]", page.read_text("utf-8")):
        assert (page.parent / link).exists(), link


def test_the_tests_that_the_page_on_the_papers_names_exist():
    named = set(re.findall(r"`(test_\w+)`", (ROOT / "docs/papers.md").read_text("utf-8")))
    code = "".join(path.read_text("utf-8") for path in ROOT.glob("tests/lessons/*.py"))
    assert named
    assert named <= set(re.findall(r"def (test_\w+)", code))


def test_the_readme_lists_every_lesson():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [path.name for path in PATHS if path.name not in readme] == []
