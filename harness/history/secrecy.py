"""What is taken for a secret in a log or a script, and so is kept out of all that is written."""

import re

# These words mark a variable, or the literals near them. Any column may be called `key`.
SECRET_WORDS = r"passw|pwd|secret|token|credential|crypt|hmac|salt|(api|access|private)[-_.]?key"
SECRET = re.compile(SECRET_WORDS, re.IGNORECASE)
# Little is lost by leaving a setting out, so less is needed to suspect one.
SECRET_SETTING = re.compile(
    rf"{SECRET_WORDS}|pass|key|auth|account|sas|private|signature|\.catalog\.", re.IGNORECASE
)
PLAIN_VALUE = re.compile(r"[\w.,+-]{0,40}")  # not an address or text, which may hold a password


def can_be_shown(name: str, value: str) -> bool:
    """Return whether a setting is no secret by its name, and no address or text by its value."""
    return not SECRET_SETTING.search(name) and bool(PLAIN_VALUE.fullmatch(value))
