"""The table of the constructs that can be translated, and helpers for writing its entries."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from harness.sql.statements import literal
from harness.translation.types import INT, STRING, VOID, Type, UnprovedError

LONGEST_REPEATED_SQL = 300


@dataclass(frozen=True)
class Value:
    """An expression in the engine's SQL, with the type that it has in Hive."""

    sql: str
    type: Type
    literal: Any = None  # what the query wrote, if it wrote a constant

    def __format__(self, _: str) -> str:
        return self.sql


Entry = TypeVar("Entry", bound=Callable[..., Any])

PROVED: dict[str, Callable[..., Any]] = {}
# The entries of the target engine, if that is not DuckDB. PROVED still gives Hive's type.
_SPELLINGS: ContextVar[Mapping[str, Callable[..., str]] | None] = ContextVar("", default=None)
NULL = Value("NULL", VOID)


def register(table: dict[str, Callable[..., Any]], *names: str) -> Callable[[Entry], Entry]:
    def enter(entry: Entry) -> Entry:
        table.update(dict.fromkeys(names, entry))
        return entry

    return enter


def proved(*names: str) -> Callable[[Entry], Entry]:
    return register(PROVED, *names)


@contextmanager
def spelled(spellings: Mapping[str, Callable[..., str]] | None) -> Iterator[None]:
    before = _SPELLINGS.set(spellings)
    try:
        yield
    finally:
        _SPELLINGS.reset(before)


def apply(name: str, *arguments: Any) -> Any:
    if (spellings := _SPELLINGS.get()) is None:
        return _called(PROVED, name, arguments)
    with spelled(None):
        typed = _called(PROVED, name, arguments)
    return replace(typed, sql=_called(spellings, name, arguments, typed))


def _called(
    table: Mapping[str, Callable[..., Any]], name: str, arguments: Sequence[Any], *before: Any
) -> Any:
    if not (entry := table.get(name)):
        raise UnprovedError(f"{name}()" if name.isidentifier() else name)
    try:
        inspect.signature(entry).bind(*before, *arguments)
    except TypeError:
        raise UnprovedError(f"{name}() with {len(arguments)} arguments") from None
    return entry(*before, *arguments)


def text(value: str) -> Value:
    return Value(literal(value, "duckdb"), STRING, value)


def whole(value: int) -> Value:
    return Value(f"({value})", INT, value)


def constant(value: Value, kind: type, role: str) -> Any:
    if not isinstance(value.literal, kind):
        raise UnprovedError(f"{role} that is not a constant")
    return value.literal


def require(is_proved: object, construct: str) -> None:
    if not is_proved:
        raise UnprovedError(construct)


def refusal(construct: str) -> str:
    """Return SQL that fails the query, for values on which the translation is not proved."""
    return f"error({text(construct)})"


def fill(template: str, type: Type, *arguments: Value, once: bool = False) -> Value:
    """Put the arguments in for {0}, {1} and so on.

    A long argument that is used twice is computed once, so that nesting does not double the SQL.
    """
    names = [each.sql for each in arguments]
    repeated = [name for at, name in enumerate(names) if template.count(f"{{{at}}}") > 1]
    if not once and all(len(name) <= LONGEST_REPEATED_SQL for name in repeated):
        return Value(f"({template.format(*names)})", type)
    fields = ", ".join(f"a{at} := {name}" for at, name in enumerate(names))
    body = template.format(*(f"given.a{at}" for at in range(len(names))))
    return Value(f"list_transform([struct_pack({fields})], lambda given: {body})[1]", type)


def inline(value: Value | str) -> str:
    """Escape the braces in SQL that becomes part of a template."""
    return format(value).replace("{", "{{").replace("}", "}}")
