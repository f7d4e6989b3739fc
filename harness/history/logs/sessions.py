"""What a log says of a session: its current database."""

import re

COMMENTS = r"(?:\s|--[^\n]*+|/\*.*?\*/)*+"
USE = re.compile(rf"(?is){COMMENTS}USE\s+`?(\w+)`?{COMMENTS};?{COMMENTS}")


def used_database(statement: str) -> str | None:
    """Return the database that a USE statement names, or None for any other statement."""
    found = USE.fullmatch(statement)
    return found[1].lower() if found else None
