"""docs/architecture.md is true of the code."""

import re
import tomllib

from support import CHECKOUT

PAGE = (CHECKOUT / "docs/architecture.md").read_text()


def test_its_packages_are_in_the_order_that_import_linter_holds():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
    layers = project["tool"]["importlinter"]["contracts"][0]["layers"]
    table = PAGE.partition("| Package | Job |")[2].partition("\n\n")[0]
    rows = [row.split("|")[1] for row in table.splitlines()[2:]]
    assert [re.findall(r"\w+", row) for row in rows] == [x.split(" | ") for x in layers]


def test_every_path_that_it_names_exists():
    paths = re.findall(r"`([\w/]+(?:\.py|/))`", PAGE)
    assert len(paths) > 40
    assert [x for x in paths if not any((CHECKOUT / y / x).exists() for y in ("", "harness"))] == []
