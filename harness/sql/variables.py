"""Substitutes `${…}` variables on the client, because local paths and `dfs` never reach Hive."""

import os
import re
from collections.abc import Callable, Mapping

from harness.errors import InputError

REFERENCE = re.compile(r"\$\{([^}$\s]+)\}")
MAX_DEPTH = 40  # as in Hive


def expand(
    text: str,
    hivevars: Mapping[str, str],
    setting: Callable[[str], str | None],
    environment: Mapping[str, str] = os.environ,
) -> str:
    """Substitute as Hive does: a value may name other variables, and unknown names are kept."""

    def value(reference: re.Match[str]) -> str:
        match reference[1].partition(":"):
            case "env", ":", name:
                found = environment.get(name)
            case "hiveconf", ":", name:
                found = setting(name)
            case "system", ":", _:
                found = setting(reference[1])
            case _:
                found = hivevars.get(reference[1].removeprefix("hivevar:"))
        return reference[0] if found is None else found

    for _ in range(MAX_DEPTH):
        before, text = text, REFERENCE.sub(value, text)
        if text == before:
            return text
        if len(text) > 2**26:
            break
    raise InputError("A variable refers to itself. Give it a plain value.")
