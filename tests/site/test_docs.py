"""The manual's links lead somewhere, and the tests that it names exist."""

import re

import pytest

from tests.support.processes import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/*/README.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"docs/[\w-]+\.md", (ROOT / "README.md").read_text()))

    assert listed == {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")}


def test_the_checklist_names_real_tests():
    named = set(re.findall(r"`(test_\w+)`", (ROOT / "docs" / "checklist.md").read_text()))
    defined = {name for path in ROOT.glob("tests/**/test_*.py") for name in re.findall(r"def (\w+)", path.read_text())}

    assert named
    assert named <= defined
