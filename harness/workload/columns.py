"""The parts of `workload.yaml` that describe the source's files and columns."""

import codecs
import re
from typing import Annotated, Literal

from pydantic import Field, field_validator

from harness.documents import Strict

LONGEST_NAME = 60
Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$", max_length=LONGEST_NAME)]
# A table's column may have any of Hive's types. Delimited text allows only TEXT_TYPES.
Type = Annotated[str, Field(pattern=r"^[a-z][\w<>(),:$. ]*$")]
DECIMAL = re.compile(r"decimal\((\d+),(\d+)\)")
TEXT_TYPES = re.compile(
    rf"string|boolean|(tiny|small|big)?int|float|double|{DECIMAL.pattern}|date|timestamp"
)
MOST_DIGITS = 38
NumberFormat = Literal["1,234.5", "1.234,5"]
FileFormat = Literal["delimited", "excel", "parquet", "orc", "jsonl"]
Escapes = Literal["none", "quoted", "all"]  # where a backslash escapes the next character
Separator = Annotated[str, Field(pattern=r'^[^\x00\r\n"]{1,8}$')]


class FileSettings(Strict):
    format: FileFormat = "delimited"
    encoding: str = "utf-8"
    sheet: str | None = None
    # Each file's header shows which of these it uses.
    separators: list[Separator] = Field([",", ";", "\t", "|"], min_length=1)
    header: bool = True
    header_repeats: bool = True  # if false, a later line that equals the header is a row
    quotes: bool | None = None  # None means true, with a warning if a quote spans whole rows
    escapes: Escapes = "none"
    bare_empty_is_null: bool = False  # and `""` is an empty text
    trim: bool = False
    title_lines: int = Field(0, ge=0)  # this many lines above the header are always titles
    loose_notes: bool = False  # a last `Source: …` is a note, even with no blank line above
    footer_lines: int | None = Field(None, ge=0, le=25)  # if set, no other line is a footnote
    drop_totals: bool = False

    @property
    def are_kept(self) -> bool:
        """Tell whether the starting layout keeps these files, instead of rewriting them as text."""
        return self.format in ("parquet", "orc", "jsonl")

    @field_validator("encoding")
    @classmethod
    def _known(cls, encoding: str) -> str:
        try:
            "".encode(encoding)
        except (LookupError, ValueError):
            raise ValueError(f"there is no encoding named {encoding!r}") from None
        return codecs.lookup(encoding).name


class Checked(Strict):
    """A value that must match `pattern`. Messages show `example` instead of the pattern."""

    pattern: str | None = None
    example: str | None = None

    @field_validator("pattern", "from_name", check_fields=False)
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            re.compile(pattern or "")
        except re.error as error:
            raise ValueError(f"this is not a regular expression: {error}") from None
        return pattern

    @property
    def expectation(self) -> str:
        return f"like {self.example}" if self.example else f"of the pattern {self.pattern}"


class Column(Checked):
    name: Name
    type: Type = "string"
    headers: list[str] = []
    missing: list[str] = []
    time_formats: list[str] = []
    number_format: NumberFormat | None = None
    currency: str | None = None
    optional: bool = False  # NULL in the files that lack it
    one_value_per_file: bool = False
    from_folder: str | None = None  # the key of `key=value` folders
    from_name: str | None = None  # a pattern that finds the value in the file's name

    @property
    def is_from_path(self) -> bool:
        return bool(self.from_folder or self.from_name)

    @property
    def may_be_absent(self) -> bool:
        """Tell whether a file may lack this column."""
        return self.optional or self.is_from_path

    @property
    def stored_name(self) -> str:
        """Return the column's name inside files that are kept as they are."""
        return (self.headers or [self.name])[0].lower()

    @field_validator("type")
    @classmethod
    def _digits_fit(cls, name: str) -> str:
        if decimal := DECIMAL.fullmatch(name):
            precision, scale = int(decimal[1]), int(decimal[2])
            if not max(1, scale) <= precision <= MOST_DIGITS:
                raise ValueError(f"decimal(P,S) takes P from 1 to {MOST_DIGITS}, and S up to P")
        return name


class Derived(Strict):
    name: Name
    type: Type = "string"
    expression: str
