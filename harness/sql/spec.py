"""A table's definition, as data and as fragments of HiveQL."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

# Some clients split a script at each semicolon, and fill in `${…}`, also inside quotes.
UNSAFE_IN_QUOTES = re.compile(r"[\x00-\x1f\x7f;]|\$(?=\{)")
STRUCT_FIELD = re.compile(r"([^<>,:]+):|([^<>,:]+)")


@dataclass(frozen=True)
class SerDe:
    """The classes with which a user's table reads and writes its rows."""

    library: str
    parameters: Mapping[str, str]
    input_format: str
    output_format: str


@dataclass(frozen=True)
class Spec:
    columns: Mapping[str, str]  # the names and types of the columns in the files
    keys: Mapping[str, str]  # the names and types of the partition columns
    format: str
    codec: str
    serde: SerDe | None = None  # None means the harness's default for the format
    bucket_by: list[str] = field(default_factory=list)
    buckets: int | None = None
    sort_by: list[str] = field(default_factory=list)
    descending: list[str] = field(default_factory=list)
    properties: Mapping[str, str] = field(default_factory=dict)
    comment: str | None = None
    column_comments: Mapping[str, str] = field(default_factory=dict)
    is_external: bool = False
    constraints: list[str] = field(default_factory=list)  # their kinds
    skewed_by: list[str] = field(default_factory=list)

    @property
    def types(self) -> dict[str, str]:
        """Return the types of all columns, in the order of `SELECT *`."""
        return {**self.columns, **self.keys}

    @property
    def digest(self) -> str:
        """Hash the parts that shape the table's files, and so not its comments or properties."""
        shape = [self.types, list(self.keys), self.format, self.serde, self.bucket_by, self.buckets]
        return hashlib.sha256(repr([*shape, self.order]).encode()).hexdigest()[:16]

    @property
    def is_transactional(self) -> bool:
        return self._is_set("transactional")

    @property
    def owns_files(self) -> bool:
        """Tell whether DROP TABLE deletes the table's files."""
        return not self.is_external or self._is_set("external.table.purge")

    @property
    def order(self) -> str:
        return ", ".join(f"`{x}` DESC" if x in self.descending else f"`{x}`" for x in self.sort_by)

    def _is_set(self, name: str) -> bool:
        return self.properties.get(name, "").lower() == "true"


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def text(value: str) -> str:
    """Return a string literal that no client splits or substitutes."""
    escaped = value.replace("\\", r"\\").replace("'", r"\'")
    return "'" + UNSAFE_IN_QUOTES.sub(lambda match: f"\\{ord(match[0]):03o}", escaped) + "'"


def pairs(values: Mapping[str, str]) -> str:
    return ", ".join(f"{text(name)}={text(value)}" for name, value in values.items())


def comment(words: str | None) -> str:
    return f" COMMENT {text(words)}" if words is not None else ""


def type_sql(type: str) -> str:
    """Write a type. A struct's fields keep their case, and are quoted in case they are reserved."""
    return STRUCT_FIELD.sub(lambda part: f"`{part[1]}`:" if part[1] else part[2].upper(), type)


def typed(columns: Mapping[str, str], comments: Mapping[str, str] | None = None) -> str:
    return ", ".join(
        f"`{name}` {type_sql(type)}{comment((comments or {}).get(name))}"
        for name, type in columns.items()
    )
