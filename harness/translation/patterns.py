"""Translating Java's regular expressions for RE2, which DuckDB uses, where the two agree."""

import re

from harness.translation.table import Value, constant, require, text

PIECE = re.compile(
    r"""(?P<escape>\\(?:[dDwWtnrf]|[^A-Za-z0-9]|x[0-9a-fA-F]{2}|p\{[A-Z][a-z]?\}))
      | \\p\{(?P<posix>Alpha|Alnum|Digit|Lower|Upper|Punct|Space|Cntrl|Print|ASCII)\}
      | (?P<code>\\u[0-9a-fA-F]{4})
      | (?P<refused>\\[^sSbB]|\(\?(?![:]|i\))|[*+?}]\+|&&|\[\[|\[\^?\])
      | \\?.""",
    re.VERBOSE | re.DOTALL,
)
SPACES = r" \t\n\x0B\f\r"
OUTSIDE_A_CLASS = {
    ".": r"[^\n\r\x{85}\x{2028}\x{2029}]",
    r"\s": f"[{SPACES}]",
    r"\S": f"[^{SPACES}]",
}
# On text that matches these patterns, `$` and `\b` behave differently in Java.
UNLIKE = {"$": r"[\n\r]$", r"\b": r"[^\x00-\x7f]", r"\B": r"[^\x00-\x7f]"}


def regex(pattern: Value) -> Value:
    written, pieces, in_class = constant(pattern, str, "a regular expression"), [], False
    for match in PIECE.finditer(written):
        piece = match[0]
        is_nested = in_class and piece in ("[", r"\S", r"\b")
        require(not (match["refused"] or is_nested), f"{piece} in a regular expression")
        if match["code"]:
            piece = rf"\x{{{piece[2:]}}}"
        elif name := match["posix"]:
            piece = f"[:{name.lower()}:]" if in_class else f"[[:{name.lower()}:]]"
        elif in_class:
            piece = SPACES if piece == r"\s" else piece
        pieces.append(piece if in_class else OUTSIDE_A_CLASS.get(piece, piece))
        in_class = piece != "]" if in_class else piece == "["
    require("(?i)" not in written or written.isascii(), "(?i) beside letters outside ASCII")
    return text("".join(pieces))


def unlike_text(pattern: Value) -> str:
    """Return a pattern for the text on which Java and RE2 would find different matches."""
    pieces = {match[0] for match in PIECE.finditer(pattern.literal)}
    return "|".join(sorted({UNLIKE[piece] for piece in pieces & UNLIKE.keys()}))


def replacement(value: Value) -> Value:
    def respell(match: re.Match[str]) -> str:
        return f"\\{match[1]}" if match[1] else match[2].replace("\\", "\\\\")

    return text(re.sub(r"\$(\d)|\\(.)", respell, constant(value, str, "a replacement")))


def matches_nothing(pattern: Value) -> bool:
    """Tell whether the pattern can match empty text, after which Java and RE2 differ."""
    try:
        return bool(re.fullmatch(re.sub(r"\\p\{\w+\}", "x", pattern.literal), ""))
    except re.error:
        return True
