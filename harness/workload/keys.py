"""A layout's partition keys. Each is a column, or a function of one: `month(day)`."""

import re
from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator

_NAME = "[a-z][a-z0-9_]{0,59}"
_OF_TIME = rf"(year|month|day|hour)\({_NAME}\)"
_WITH_SIZE = rf"(bucket|truncate)\({_NAME}, ?[1-9][0-9]{{0,5}}\)"


def _is_a_key(text: str) -> str:
    if not re.fullmatch(f"{_NAME}|{_OF_TIME}|{_WITH_SIZE}", text):
        raise ValueError(
            f"{text!r} is not a partition key. Use a column, year(column), month(column), "
            'day(column), hour(column), or in quotes "bucket(column, 16)" or "truncate(column, 10)"'
        )
    return text


KeyText = Annotated[str, AfterValidator(_is_a_key)]
# Iceberg's partition transforms, with the column types that each accepts.
TRANSFORMS = {
    **dict.fromkeys(["year", "month", "day"], ("date", "timestamp")),
    "hour": ("timestamp",),
    "truncate": ("string", "varchar", "int", "bigint"),
    "bucket": ("string", "varchar", "int", "bigint", "decimal", "date", "timestamp"),
}
# Patterns for the start of a date, which may be 2024-03-02, 2024/03/02 or 20240302.
PERIODS = {"month": "[0-9]{4}[-/]?[0-9]{2}", "year": "[0-9]{4}"}
DATE = re.compile(r"[12]\d{3}([-/]?)(0[1-9]|1[0-2])\1(0[1-9]|[12]\d|3[01])([ T].*)?", re.ASCII)


@dataclass(frozen=True)
class Key:
    column: str
    period: str | None = None  # the name of the transform, including `bucket` and `truncate`
    size: int | None = None  # of `bucket` or `truncate`

    @classmethod
    def parse(cls, text: str) -> "Key":
        period, _, arguments = text.removesuffix(")").rpartition("(")
        column, _, size = arguments.partition(",")
        return cls(column, period or None, int(size) if size else None)

    def __str__(self) -> str:
        return self.spelled(self.column)

    def spelled(self, column: str) -> str:
        arguments = f"{column}, {self.size}" if self.size else column
        return f"{self.period}({arguments})" if self.period else column

    @property
    def name(self) -> str:
        """Return the name of the partition column."""
        return f"{self.column}_{self.period}" if self.period else self.column

    @property
    def selected(self) -> str:
        """Return the key as an item of a SELECT list."""
        return f"{self.expression} AS `{self.name}`" if self.period else self.expression

    @property
    def expression(self) -> str:
        if not self.period:
            return f"`{self.column}`"
        text = f"CAST(`{self.column}` AS STRING)"
        if self.period not in PERIODS:  # only used to count partitions; Iceberg computes its own
            length = {"day": 10, "hour": 13}.get(self.period, self.size)
            return f"substr({text}, 1, {length})"
        return f"regexp_extract({text}, '^({PERIODS[self.period]})', 1)"
