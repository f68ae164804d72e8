"""The manual's links lead somewhere, and so do the pages that the source names."""

import re
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = [README, ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """The anchors that GitHub gives to the page's headings. It numbers those that repeat."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    counts = Counter(re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings)
    return {*counts, *(f"{name}-{number}" for name, count in counts.items() for number in range(1, count))}


def relative_links(page):
    for link in re.findall(r"\]\((?!\w+:)([^)]*)\)", prose(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path if path else page).resolve(), anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_relative_link_and_anchor_resolves(page):
    broken = [
        f"{target}#{anchor}"
        for target, anchor in relative_links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken


def test_the_readme_leads_to_every_page():
    linked = {target for target, _ in relative_links(README)}
    assert {page.resolve() for page in PAGES if page != README} <= linked


def test_the_pages_that_the_code_names_exist():
    sources = [file for folder in ("gnusmail", "plugins", "tests") for file in (ROOT / folder).rglob("*.py")]
    named = {
        name for file in sources for name in re.findall(r"docs/[\w/-]+\.md", file.read_text(encoding="utf-8"))
    }
    assert named
    assert not {name for name in named if not (ROOT / name).exists()}


def test_the_modules_that_the_architecture_names_exist():
    named = re.findall(r"`(\w+/[\w/]+\.py)`", prose(ROOT / "docs" / "contributing" / "architecture.md"))
    assert named
    assert not {name for name in named if not (ROOT / "gnusmail" / name).exists()}
