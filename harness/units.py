"""Durations and sizes as users write them, in options and in a policy file."""

import math
import re

CENTURY_SECONDS = 100 * 365 * 86_400
SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


def seconds(text: str) -> float:
    """Read `90s`, `15m`, `2h`, `7d` or a number of seconds. Raise ValueError for anything else."""
    number, unit = (text[:-1], text[-1]) if text[-1:] in SECONDS else (text, "s")
    try:
        found = float(number) * SECONDS[unit]
    except ValueError:
        found = 0
    if not 0 < found < math.inf:
        raise ValueError(f"{text!r} is not a duration. Give one such as 90s or 15m.")
    return min(found, CENTURY_SECONDS)  # the system's timers overflow at 292 years


def size(text: str) -> int:
    """Read `256MB` or `1GiB` as a number of bytes. Raise ValueError for anything else."""
    found = re.fullmatch(r"\s*(\d{1,20}\.?\d*)\s*(?:([kmgt])(i?)b?|b)\s*", text.lower())
    if not found or not float(found[1]):
        raise ValueError(f"{text!r} is not a size. Give one such as 256MB or 1GB.")
    power = " kmgt".index(found[2] or " ")
    return max(1, int(float(found[1]) * (1024 if found[3] else 1000) ** power))
