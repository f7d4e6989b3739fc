"""The objects of a JSON file one after another, whether they stand in an array or on lines."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from harness import progress
from harness.errors import InputError

CHUNK_CHARACTERS = 2**20
LARGEST_OBJECT = 32_000_000
START = re.compile(r"\s*(\[\s*)*\{")
# Athena's one object around a list of queries is entered, since the list can be of any length.
WRAPPER = re.compile(r'\{\s*"QueryExecutions"\s*:')
DECODER = json.JSONDecoder(strict=False)


def is_json(start: str) -> bool:
    return bool(START.match(start))


def objects(text: TextIO, file: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each outermost object, after the file and the line where it starts."""
    held, at, line = "", 0, 1
    while True:
        start = held.find("{", at)
        start = len(held) if start < 0 else start
        line, at = line + held.count("\n", at, start), start
        if WRAPPER.match(held, at):
            at += 1
            continue
        origin = f"{file}, line {line}"
        if decoded := _decode(held, at, origin):
            yield origin, decoded[0]
            line, at = line + held.count("\n", at, decoded[1]), decoded[1]
        elif more := text.read(max(CHUNK_CHARACTERS, (len(held) - at) // 2)):
            held, at = held[at:] + more, 0
        else:
            if at < len(held):
                progress.warn(f"{origin}: the file ends inside this query, which is left out.")
            return


def _decode(held: str, at: int, origin: str) -> tuple[dict[str, Any], int] | None:
    """Return the object and where it ends, or None if the text ends first."""
    try:
        return DECODER.raw_decode(held, at)
    except json.JSONDecodeError as error:
        if error.pos < len(held) - 12 and not error.msg.startswith("Unterminated"):
            cause = f"is not valid JSON ({error.msg})"
        elif len(held) - at > LARGEST_OBJECT:
            cause = f"has over {LARGEST_OBJECT:,} characters, which is the limit"
        else:
            return None
    except (RecursionError, ValueError):
        cause = "is nested too deeply, or has too long a number"
    raise InputError(f"{origin}: the object that starts here {cause}. Remove it from the file.")
