"""What the user says where the files cannot. An option holds for each table that it fits."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from harness.errors import InputError, explain
from harness.sources.delimited.header import folded
from harness.workload.columns import Column, Escapes, FileSettings

Tables = Mapping[str, list[Column]]


@dataclass(frozen=True)
class ReadingOptions:
    encoding: str = "utf-8"
    nulls: list[str] = field(default_factory=list)  # TOKEN or COLUMN=TOKEN
    texts: list[str] = field(default_factory=list)  # the columns that stay text
    renames: list[str] = field(default_factory=list)  # OLD=NEW
    keep_apart: bool = False
    day_first: bool | None = None
    decimal_comma: bool | None = None
    header_line: int | None = None  # 0 for none
    trim: bool = False
    separator: str | None = None
    quotes: bool | None = None
    escapes: Escapes | None = None
    footer_lines: int | None = None
    drop_totals: bool = False
    sheet: str | None = None
    schema: Path | None = None
    from_names: list[str] = field(default_factory=list)  # COLUMN or COLUMN=PATTERN
    ignore_folders: bool = False
    left_out: list[str] = field(default_factory=list)

    def files(self) -> FileSettings:
        """What the options alone say of the files."""
        own = {
            key: getattr(self, key) for key in ("encoding", "sheet", "footer_lines", "drop_totals")
        }
        try:
            FileSettings(separators=[self.separator or ","])
            return FileSettings(**own)
        except ValidationError as error:
            raise InputError(
                "--encoding takes a Python codec, and --separator up to 8 characters with no quote "
                f"or line end:\n{explain(error)}"
            ) from None

    def leaves_out(self, *spellings: str) -> bool:
        return bool(set(map(folded, spellings)) & set(map(folded, self.left_out)))

    def missing(self, tables: Tables) -> dict[tuple[str, str], list[str]]:
        """The texts that mean NULL, by table and column."""
        tokens: dict[tuple[str, str], list[str]] = {
            (table, column.name): [] for table, columns in tables.items() for column in columns
        }
        for each in self.nulls:
            name, _, token = each.partition("=") if "=" in each else ("", "", each)
            for column in _named(name, tables, "--null") if name else tokens:
                tokens[column].append(token.strip())
        return tokens

    def kept_as_text(self, tables: Tables) -> set[tuple[str, str]]:
        return {column for name in self.texts for column in _named(name, tables, "--text")}

    def renamed(self, headers: Iterable[str]) -> dict[str, str]:
        """The new header for each old one, both folded."""
        known, renames = set(map(folded, headers)), {}
        for pair in self.renames:
            old, equals, new = map(folded, pair.partition("="))
            if not equals or not {old, new} <= known:
                raise InputError(
                    f"--rename takes OLD=NEW, both headers in the files, not {pair!r}."
                )
            renames[old] = new
        return renames


def _named(name: str, tables: Tables, option: str) -> list[tuple[str, str]]:
    """The columns that an option means: COLUMN in each table that has it, or TABLE.COLUMN."""
    prefix, _, rest = name.rpartition(".")
    if meant := [x for x in tables if prefix and prefix.lower() in (x, x.rpartition(".")[2])]:
        name, tables = rest, {table: tables[table] for table in meant}
    found = []
    for table, columns in tables.items():
        exact = [each.name for each in columns if each.name == name]
        close = [x.name for x in columns if folded(name) in map(folded, [x.name, *x.headers])]
        found += [(table, column) for column in (exact or close)[:1]]
    if not found:
        known = ", ".join(dict.fromkeys(x.name for columns in tables.values() for x in columns))
        raise InputError(f"{option}: there is no column {name!r}. Choose from: {known}.")
    return found


def unescaped(text: str) -> str:
    r"""As people write a separator in a command or in DDL: `\t`, `\001`, `\x01` or `\u0001`."""

    def meant(found: re.Match[str]) -> str:
        octal, hexadecimal, other = found.groups()
        return (
            chr(int(octal, 8) if octal else int(hexadecimal, 16))
            if not other
            else other.replace("t", "\t")
        )

    return re.sub(r"\\(?:([0-3][0-7]{2})|(?:x|u00)([0-9a-fA-F]{2})|(.))", meant, text)
