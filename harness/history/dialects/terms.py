"""A translated expression with what is known of its type, and the spelling of names and strings."""

import re
from typing import Literal, NamedTuple

from sqlglot import exp

from harness.errors import InputError
from harness.sql import dialect

# A `time` is a date or a timestamp, and a `fraction` is a decimal or a floating-point number.
Kind = Literal["integer", "fraction", "text", "boolean", "date", "timestamp", "time", "array", None]
RESERVED = re.compile(  # by Hive, beside the words that sqlglot knows
    "authorization|both|cast|conf|current|cursor|days|dayofweek|exchange|extended|external|extract"
    "|floor|following|foreign|grouping|if|import|leading|less|local|macro|more|none|of|only|others"
    "|partialscan|percent|preceding|precision|preserve|primary|reads|reduce|start|sync|to|trailing"
    "|transform|trigger|unbounded|uniquejoin|user|utc_tmestamp|views|group|order|by|any|some"
    "|compactionid|connector|connectors|ddl|force|pkfk_join|prepare|qualify|real|constraint"
)
ESCAPES = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


class ForeignSqlError(InputError):
    """A statement has no HiveQL with the same meaning. The message continues the word "It"."""


class Term(NamedTuple):
    text: str  # in HiveQL
    kind: Kind = None
    literal: str | None = None  # its value, if it is a string or a number
    is_compound: bool = False  # it needs parentheses as an operand
    doubt: str | None = None  # why its value may differ, so that it must not choose rows

    def __str__(self) -> str:
        return f"({self.text})" if self.is_compound else self.text

    def constant(self, function: str) -> str:
        if self.literal is None:
            raise untranslated(f"{function} with a computed argument")
        return self.literal


def untranslated(what: str) -> ForeignSqlError:
    return ForeignSqlError(f"uses {what}, which has no translation to HiveQL")


def refused(node: exp.Expr) -> ForeignSqlError:
    """Name a piece of syntax by its kind, since its text may hold private values."""
    words = re.sub("(?<=[a-z])(?=[A-Z])", " ", type(node).__name__)
    return untranslated(node.sql_name().lower() if isinstance(node, exp.Func) else words.upper())


def allow_only(node: exp.Expr, *parts: str) -> None:
    """Refuse a node that has other parts than those which its translation writes."""
    for part, value in node.args.items():
        if value and part not in parts:
            raise untranslated(part.strip("_").replace("_", " ").upper())


def quote_name(name: str) -> str:
    name = name.lower()
    is_keyword = RESERVED.fullmatch(name) or name.upper() in dialect.Verbatim.Tokenizer.KEYWORDS
    is_plain = re.fullmatch("[a-z][a-z0-9_]*", name) and not is_keyword
    return name if is_plain else f"`{name.replace('`', '``')}`"


def quote_text(value: str) -> str:
    """Write a string literal, in which Hive finds no variable to substitute."""
    special = r"[\\'\x00-\x1f]|\$(?=\{)"
    return f"'{re.sub(special, lambda x: ESCAPES.get(x[0]) or _code(x[0]), value)}'"


def _code(character: str) -> str:
    return f"\\u{ord(character):04x}"
