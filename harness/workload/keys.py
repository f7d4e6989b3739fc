"""A layout's partition keys. Each is a column, or the month or year of one: `month(day)`."""

import re
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

KeyText = Annotated[
    str, Field(pattern=r"^([a-z][a-z0-9_]{0,59}|(month|year)\([a-z][a-z0-9_]{0,59}\))$")
]
# How the text of a date starts. It may be spelled 2024-03-02, 2024/03/02 or 20240302.
PERIODS = {"month": "[0-9]{4}[-/]?[0-9]{2}", "year": "[0-9]{4}"}
DATE = re.compile(r"[12]\d{3}([-/]?)(0[1-9]|1[0-2])\1(0[1-9]|[12]\d|3[01])([ T].*)?", re.ASCII)


@dataclass(frozen=True)
class Key:
    column: str
    period: str | None = None

    @classmethod
    def parse(cls, text: str) -> "Key":
        period, _, column = text.removesuffix(")").rpartition("(")
        return cls(column, period or None)

    def __str__(self) -> str:
        return f"{self.period}({self.column})" if self.period else self.column

    @property
    def name(self) -> str:
        """The name of the partition column."""
        return f"{self.column}_{self.period}" if self.period else self.column

    @property
    def selected(self) -> str:
        """As an item of a SELECT."""
        if not self.period:
            return f"`{self.column}`"
        text = f"CAST(`{self.column}` AS STRING)"
        return f"regexp_extract({text}, '^({PERIODS[self.period]})', 1) AS `{self.name}`"
