"""Trino's SQL for the entries of PROVED. Each function first takes the result with Hive's type."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from harness.sql.dialect import TOO_DEEP
from harness.translation.casts import cast
from harness.translation.table import Entry, Value, register, require, text
from harness.translation.types import Type, quoted

SPELLINGS: dict[str, Callable[..., str]] = {}
NAMES = {"string": "VARCHAR", "float": "REAL", "timestamp": "TIMESTAMP(6)", "binary": "VARBINARY"}
INVALID_ARGUMENT = 7  # Trino's code of that error
LONGEST_SQL = 100_000  # a repeated argument doubles the SQL at each level


def spells(*names: str) -> Callable[[Entry], Entry]:
    return register(SPELLINGS, *names)


def spell_each(entry: Callable[..., str], spellings: Iterable[str] | Mapping[str, str]) -> None:
    """Register entries that differ only in one word: their name, or the word it maps to."""
    for name in spellings:
        word = spellings[name] if isinstance(spellings, Mapping) else name
        SPELLINGS[name] = partial(entry, word)


def template(names: str, sql: str, *kinds: Type) -> None:
    """Register a function whose arguments are cast to `kinds` and replace {0}, {1} and so on."""
    spells(*names.split())(partial(_filled, names.split()[0], sql, kinds))


def type_name(type: Type) -> str:
    parts = list(map(type_name, type.parts))
    if type.kind == "struct":
        parts = [f"{quoted(name)} {part}" for name, part in zip(type.names, parts, strict=True)]
    if parts:
        return f"{'ROW' if type.kind == 'struct' else type.kind.upper()}({', '.join(parts)})"
    if type.is_char:
        return f"CHAR({type.precision})"
    return NAMES.get(type.kind) or type.sql


def typed(sql: str, result: Value) -> str:
    return f"CAST({sql} AS {type_name(result.type)})"


def unless(test: str, sql: str, construct: str) -> str:
    """Return SQL that fails the query on a value for which Trino and Hive would differ."""
    return f"if({test}, fail({INVALID_ARGUMENT}, {text(f'Hive differs in {construct}')}), {sql})"


def listed(*values: Value) -> str:
    return ", ".join(map(format, values))


def _filled(name: str, sql: str, kinds: tuple[Type, ...], result: Value, *values: Value) -> str:
    require(len(values) == len(kinds), f"{name}() with {len(values)} arguments")
    filled = sql.format(*map(cast, values, kinds))
    require(len(filled) < LONGEST_SQL, TOO_DEEP)
    return typed(filled, result) if result.type.is_number else f"({filled})"
