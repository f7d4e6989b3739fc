import json
import re
import shlex

import pytest

import releases
from harness.cli import help
from support import CHECKOUT, in_process


def test_every_command_is_listed_whole_and_has_an_example_with_its_own_flags():
    commands = json.loads(releases.python(CHECKOUT, "-c", releases.SURFACE))
    listing = in_process("--help").stdout
    assert "...\n" not in listing.partition("\n")[2]
    for name, command in commands.items():
        if words := name.split()[1:]:
            assert f"\n  {words[0]} " in listing
        if words and name not in ("harness cluster", "harness tier"):
            assert f"Example: {name}" in in_process(*words, "--help").stdout
            flags = {x for x in shlex.split(help.EXAMPLES[" ".join(words)]) if x.startswith("--")}
            assert flags <= command["options"].keys()


def test_the_version_and_the_completion_script():
    assert in_process("--version").stdout.startswith("harness 0.")
    assert "--install-completion" in in_process("--help").stdout


@pytest.mark.parametrize("name", help.EXAMPLES)
def test_help_shows_no_python_notation(name):
    shown = in_process(*name.split(), "--help").stdout.replace("${NAME}", "")
    assert not re.search(r"[<>{}]|\b(None|True|False|str|int|Path)\b|list\[", shown)
