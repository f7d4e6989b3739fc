import re
import subprocess
import sys
import tomllib
import zipfile
from importlib import metadata

import pytest

from support import CHECKOUT

pytestmark = pytest.mark.thorough


def test_the_wheel_carries_its_assets_and_finds_them(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name.split("/")[0].split("-")[0] for name in wheel.namelist()} == {"harness"}
        wheel.extractall(tmp_path)
    ask = [sys.executable, "-c", "from harness import paths; print(paths.assets())"]
    assets = tmp_path / "harness/_assets"
    assert subprocess.check_output(ask, text=True, cwd=tmp_path).strip() == str(assets)
    for file in ("ansible/stack/pom.xml", "compose/Dockerfile", "workloads/twmask/workload.yaml"):
        assert (assets / file).read_bytes() == (CHECKOUT / file).read_bytes()


def test_all_that_is_imported_is_declared():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    extras = (x for name, x in project["optional-dependencies"].items() if name != "dev")
    lines = [*project["dependencies"], *(line for each in extras for line in each)]
    declared = {re.match(r"[\w-]+", line)[0].replace("-", "_") for line in lines}
    sources = "".join(file.read_text() for file in (CHECKOUT / "harness").rglob("*.py"))
    imported = set(
        re.findall(
            r"^ *(?:from (\w+)[\w.]* import|import (\w+)[\w.]*(?: as \w+)?$)", sources, re.MULTILINE
        )
    )
    owners = metadata.packages_distributions()
    for name in set(map("".join, imported)) - sys.stdlib_module_names - {"harness"}:
        assert {x.lower().replace("-", "_") for x in owners.get(name, [name])} & declared, name
