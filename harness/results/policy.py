"""The policy file of `harness plan`, format 1. A plan holds a copy, which `apply` follows."""

from fnmatch import fnmatchcase
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PlainSerializer, field_validator

from harness import units
from harness.documents import Strict

DAY_SECONDS = 86_400


def _duration(given: object) -> float:
    """Require a unit, because `keep: 7` would otherwise delete the old files after 7 seconds."""
    text = str(given).strip().lower()
    if text in ("0", *(f"0{unit}" for unit in units.SECONDS)):
        return 0
    if text[-1:] not in units.SECONDS:
        raise ValueError(f"{text!r} does not end in s, m, h or d. Give a duration such as 7d")
    return units.seconds(text)


Duration = Annotated[float, BeforeValidator(_duration), PlainSerializer(lambda x: f"{x:.15g}s")]
Size = Annotated[
    int, BeforeValidator(lambda x: units.size(str(x))), PlainSerializer(lambda x: f"{x}B")
]
Price = Annotated[float, Field(ge=0, allow_inf_nan=False)]
AllowedAction = Literal["compact", "convert", "repartition"]


class Prices(Strict):
    currency: str = Field("", max_length=10)
    query_hour: Price = 0
    cpu_hour: Price = 0
    terabyte_month: Price = Field(0, description="Of disk space, so each replica counts.")


class Policy(Strict):
    format: Literal[1] = 1
    include: list[str] = Field(["*"], min_length=1)
    exclude: list[str] = []
    actions: list[AllowedAction] = ["compact", "convert"]
    target_size: Size = 256 * 10**6
    keep: Duration = Field(7 * DAY_SECONDS, gt=0)
    min_age: Duration = DAY_SECONDS
    max_rewrite: Size | None = None
    batch_size: Size = 10 * 10**9
    prices: Prices | None = None

    @field_validator("include", "exclude", "actions", mode="before")
    @classmethod
    def _listed(cls, given: object) -> object:
        several = [given] if isinstance(given, str) else [] if given is None else given
        if not isinstance(several, list):
            return several
        return [x.strip().lower().replace("`", "") if isinstance(x, str) else x for x in several]

    def covers(self, table: str) -> bool:
        return is_matched(table, self.include) and not is_matched(table, self.exclude)


def is_matched(table: str, patterns: list[str]) -> bool:
    """Match DATABASE.TABLE. A pattern without a dot matches the table's name in any database."""
    return any(fnmatchcase(table if "." in x else table.partition(".")[2], x) for x in patterns)
