"""What a log says of a session: its current database, and settings that hold no secret."""

import re

COMMENTS = r"(?:\s|--[^\n]*+|/\*.*?\*/)*+"
USE = re.compile(rf"(?is){COMMENTS}USE\s+`?(\w+)`?{COMMENTS};?{COMMENTS}")
SECRET = re.compile(r"(?i)pass|pwd|secret|token|credential|key|auth|account|sas|private|signature")
PLAIN_VALUE = re.compile(r"[\w.,+ -]{0,100}")


def used_database(statement: str) -> str | None:
    """Return the database that a USE statement names, or None for any other statement."""
    found = USE.fullmatch(statement)
    return found[1].lower() if found else None


def can_be_shown(name: str, value: str) -> bool:
    """Return whether a setting is no secret by its name, and no address or text by its value."""
    return not SECRET.search(name) and bool(PLAIN_VALUE.fullmatch(value))
