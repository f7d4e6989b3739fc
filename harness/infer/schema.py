"""`--schema`: names and types from a CREATE TABLE statement of Hive, Spark, MySQL or PostgreSQL."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import sqlglot
from pydantic import ValidationError
from sqlglot import Token, TokenType, exp

from harness.documents import read_text
from harness.errors import InputError, explain
from harness.infer.options import unescaped
from harness.workload import names
from harness.workload.columns import Column, Escapes

DIALECTS = ("hive", "mysql", "postgres")
CREATE = re.compile(
    r"(?i)\bCREATE\s+(?:\w+\s+){0,3}?TABLE\s+(?:IF\s+NOT\s+EXISTS\s+)?([^(]+?)\s*(?=\()"
)
PARTITIONED = re.compile(r"(?i)\bPARTITIONED\s+BY\s*(?=\()")
TYPES = {
    **{x: x for x in ("boolean", "tinyint", "smallint", "int", "bigint", "float", "double")},
    **{"utinyint": "smallint", "usmallint": "int", "mediumint": "int", "umediumint": "int"},
    **{"uint": "bigint", "ubigint": "decimal(20,0)", "serial": "int", "bigserial": "bigint"},
    **dict.fromkeys(["timestamp", "timestamptz", "timestampntz", "datetime"], "timestamp"),
    **{"date": "date", "binary": "binary", "varbinary": "binary"},
}


@dataclass(frozen=True)
class DeclaredSchema:
    file: Path
    types: dict[str, str]  # by the names as they are written, without the partition keys
    keys: dict[str, str]
    separator: str | None
    escapes: Escapes | None
    null: str | None
    header_lines: int | None

    def columns(self) -> list[Column]:
        found: dict[str, Column] = {}
        for at, (written, type) in enumerate(self.types.items(), 1):
            name = names.unique(names.hive_name(written, f"column_{at}", "c"), found.__contains__)
            headers = [] if name == written else [written]
            try:
                found[name] = Column(name=name, type=type, headers=headers)
            except ValidationError as error:
                raise InputError(f"{self.file}, column {written}:\n{explain(error)}") from None
        return list(found.values())


def read(file: Path | None, table: str, is_one_of_several: bool) -> DeclaredSchema | None:
    """Read this table's statement. A table that is one of several does not need a statement."""
    if not file:
        return None
    text = re.sub(r"(?m)^\s*--.*$", "", read_text(file))
    starts = list(CREATE.finditer(text))
    ends = [each.start() for each in starts[1:]] + [len(text)]
    statements = {
        names.words(x[1].rpartition(".")[2]): text[x.end() : end]
        for x, end in zip(starts, ends, strict=False)
    }
    if not statements:
        raise InputError(f"{file} has no CREATE TABLE with a column list, which --schema needs.")
    if is_one_of_several or len(statements) > 1:
        if statement := statements.get(names.words(table.rpartition(".")[2])):
            return _declared(file, statement)
        if is_one_of_several:
            return None
        raise InputError(f"{file} has the tables {', '.join(statements)}. Choose with --name.")
    return _declared(file, *statements.values())


def _declared(file: Path, statement: str) -> DeclaredSchema:
    """Parse a CREATE TABLE statement, given from the start of its column list."""
    types, length = _columns(file, statement)
    rest, keys = statement[length:], {}
    if partitioned := PARTITIONED.search(rest):
        keys = _columns(file, rest[partitioned.end() :])[0]
    # Spark lists its keys among the columns, and then only names them.
    keys = {name.lower(): types.pop(name, type) for name, type in keys.items()}

    def option(clause: str, property: str) -> str | None:
        found = re.search(rf"(?i)(?:{clause}|'{property}'\s*=)\s*'((?:[^'\\]|\\.)*)'", rest)
        return found and unescaped(found[1])

    escapes: Escapes | None = "all" if option(r"ESCAPED\s+BY", "escape.delim") == "\\" else None
    if not escapes and re.search(r"(?i)ROW\s+FORMAT\s+DELIMITED|LazySimpleSerDe", rest):
        escapes = "none"
    separator = option(r"FIELDS\s+TERMINATED\s+BY", "(?:field.delim|separatorChar)")
    null = option(r"NULL\s+DEFINED\s+AS", "serialization.null.format")
    skipped = re.search(r"""skip\.header\.line\.count['"]\s*=\s*['"](\d\d?)['"]""", rest)
    header_lines = int(skipped[1]) if skipped else None
    return DeclaredSchema(file, types, keys, separator, escapes, null, header_lines)


def _columns(file: Path, text: str) -> tuple[dict[str, str], int]:
    """Parse the column list that the text starts with. Return the types and the list's length."""
    for dialect in DIALECTS:
        with suppress(sqlglot.errors.SqlglotError, StopIteration):
            length = next(_closings(sqlglot.tokenize(text, dialect)))
            items = sqlglot.parse_one(f"CREATE TABLE t {text[:length]}", dialect).this.expressions
            found = [x for x in items if isinstance(x, exp.ColumnDef | exp.Identifier)]
            if found and not any(isinstance(x, exp.Literal) for x in items):
                return {x.name: _type(x.args.get("kind"), dialect) for x in found}, length
    raise InputError(
        f"{file}: the column list is not valid for Hive, MySQL or PostgreSQL. Write it as in "
        "CREATE TABLE t (id BIGINT, name STRING)."
    )


def _closings(tokens: list[Token]) -> Iterator[int]:
    depth = 0
    for token in tokens:
        depth += (token.token_type == TokenType.L_PAREN) - (token.token_type == TokenType.R_PAREN)
        if not depth:
            yield token.end + 1


def _type(node: exp.Expr | None, dialect: str) -> str:
    """Return Hive's type for the node, or `string` if Hive has no such type."""
    kind = node.this.value.lower() if node and isinstance(node.this, exp.DataType.Type) else ""
    parts = node.expressions if node else []
    if kind in ("decimal", "udecimal"):
        default = [10, 0] if dialect == "hive" else [38, 10]
        precision, scale = [*([int(each.name) for each in parts] or default), 0][:2]
        return f"decimal({precision},{scale})"
    if kind == "struct":
        fields = (f"{x.name.lower()}:{_type(x.args.get('kind'), dialect)}" for x in parts)
        return f"struct<{','.join(fields)}>"
    if kind in ("array", "map") and parts:
        return f"{kind}<{','.join(_type(each, dialect) for each in parts)}>"
    return TYPES.get(kind, "string")
