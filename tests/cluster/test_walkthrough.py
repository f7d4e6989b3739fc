"""The commands of docs/walkthrough.md print what that page shows."""

import os
import re
import sys
from pathlib import Path

import pexpect
import pytest

from support import CHECKOUT

PAGE = CHECKOUT / "docs/walkthrough.md"
STEP = re.compile(r'^\$ ((?:[^"\n]|"[^"]*")+)\n((?:(?!\$ ).*\n)*)', re.MULTILINE)


def steps():
    blocks = re.findall(r"^```console\n(.*?)^```", PAGE.read_text(), re.MULTILINE | re.DOTALL)
    return [step for block in blocks for step in STEP.findall(block)]


@pytest.mark.slow
def test_walkthrough(cluster, tmp_path):
    assert len(steps()) == PAGE.read_text().count("\n$ ") > 0
    errors = tmp_path / "errors"
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command, shown in steps():
        with pexpect.spawn(  # on a terminal, as the reader is
            "bash",
            ["-c", f"exec 2>{errors}; {command}"],
            cwd=CHECKOUT,
            env=os.environ | {"PATH": path, "HOME": str(tmp_path)},
            encoding="utf-8",
            timeout=300,
        ) as terminal:
            printed = terminal.read().replace("\r\n", "\n")
        assert (terminal.exitstatus, printed) == (0, shown), f"{command}\n{errors.read_text()}"
