"""The options that say how to read the files. Each applies to every table that it fits."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from harness.errors import InputError, explain
from harness.sources.delimited.header import folded
from harness.workload.columns import Column, Escapes, FileSettings

Tables = Mapping[str, list[Column]]
TEXT, ROWS = {"delimited"}, {"delimited", "excel"}
FORMATS_OF_OPTIONS = {
    "encoding": ("--encoding", {"delimited", "jsonl"}),
    "sheet": ("--sheet", {"excel"}),
    "separator": ("--separator", TEXT),
    "quotes": ("--quotes or --no-quotes", TEXT),
    "escapes": ("--escapes", TEXT),
    "header_line": ("--header-line or --no-header", ROWS),
    "trim": ("--trim", ROWS),
    "day_first": ("--day-first or --month-first", ROWS),
    "decimal_comma": ("--decimal-comma or --thousands-comma", ROWS),
    "footer_lines": ("--footer-lines", ROWS),
    "drop_totals": ("--drop-totals", ROWS),
}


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
        keys = ("encoding", "sheet", "footer_lines", "drop_totals")
        try:
            FileSettings(separators=[self.separator or ","])
            return FileSettings(**{key: getattr(self, key) for key in keys})
        except ValidationError as error:
            raise InputError(
                "--encoding or --separator is invalid. Give a Python codec's name, and a separator "
                f"of up to 8 characters without quotes or line breaks:\n{explain(error)}"
            ) from None

    def require_used(self, formats: Collection[str]) -> None:
        """Refuse an option that means nothing for any of these formats of files."""
        for key, (option, fitting) in FORMATS_OF_OPTIONS.items():
            if getattr(self, key) != getattr(ReadingOptions, key) and fitting.isdisjoint(formats):
                raise InputError(
                    f"{option} has no effect on {' or '.join(sorted(formats))} files. Leave it out."
                )

    def leaves_out(self, *spellings: str) -> bool:
        return bool(set(map(folded, spellings)) & set(map(folded, self.left_out)))

    def missing(self, tables: Tables) -> dict[tuple[str, str], list[str]]:
        """Return the texts that mean NULL, by table and column."""
        tokens = {(table, column.name): list[str]() for table in tables for column in tables[table]}
        for each in self.nulls:
            name, _, token = each.partition("=") if "=" in each else ("", "", each)
            for column in _named(name, tables, "--null") if name else tokens:
                tokens[column].append(token.strip())
        return tokens

    def kept_as_text(self, tables: Tables) -> set[tuple[str, str]]:
        return {column for name in self.texts for column in _named(name, tables, "--text")}

    def renamed(self, headers: Iterable[str]) -> dict[str, str]:
        """Return the new header for each old header, both normalized by `folded`."""
        known, renames = set(map(folded, headers)), {}
        for pair in self.renames:
            old, equals, new = map(folded, pair.partition("="))
            if not equals or not {old, new} <= known:
                raise InputError(f"--rename {pair!r} must be OLD=NEW, with two existing headers.")
            renames[old] = new
        return renames


def _named(name: str, tables: Tables, option: str) -> list[tuple[str, str]]:
    """Return the columns that `name` means: COLUMN in each table that has it, or TABLE.COLUMN."""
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
    r"""Decode the escapes in a separator from a flag or DDL: `\t`, `\001`, `\x01` or `\u0001`."""

    def meant(found: re.Match[str]) -> str:
        octal, hexadecimal, other = found.groups()
        if other:
            return other.replace("t", "\t")
        return chr(int(octal, 8) if octal else int(hexadecimal, 16))

    return re.sub(r"\\(?:([0-3][0-7]{2})|(?:x|u00)([0-9a-fA-F]{2})|(.))", meant, text)
