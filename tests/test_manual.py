"""Every link in the Markdown files, and every page that the code names, leads somewhere."""

import re

import pytest

from support import CHECKOUT

PAGES = sorted(
    page
    for pattern in ("*.md", "docs/**/*.md", "workloads/*/*.md", "reports/example/*.md")
    for page in CHECKOUT.glob(pattern)
)
CODE_FOLDERS = ("harness", "ansible", "compose", "perf", "tests", "workloads", ".github", ".ci")
# Earlier releases wrote these files, which name the pages that those releases had.
RELEASED = CHECKOUT / "tests/released"


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """Return the anchors that GitHub makes from the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def exists(link, start):
    path, _, anchor = link.partition("#")
    target = start.parent / path if path else start
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(CHECKOUT)))
def test_relative_links_and_anchors_exist(page):
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page))
    assert [link for link in links if not exists(link, page)] == []


def test_pages_that_the_code_names_exist():
    files = [CHECKOUT / "Makefile", CHECKOUT / "pyproject.toml"]
    files += [file for folder in CODE_FOLDERS for file in (CHECKOUT / folder).rglob("*")]
    named = {
        link.decode()
        for file in files
        if file.is_file() and file.suffix != ".pyc" and RELEASED not in file.parents
        for link in re.findall(rb"\bdocs/[\w/-]+\.md(?:#[\w-]+)?", file.read_bytes())
    }
    assert named
    assert {link for link in named if not exists(link, CHECKOUT / "README.md")} == set()
