"""Options that several commands share."""

import re
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from harness.errors import InputError

CENTURY_SECONDS = 100 * 365 * 86_400
MAX_REJECTS = "1%"


class Scale(StrEnum):
    small = "small"
    full = "full"


class BuilderName(StrEnum):
    hive = "hive"
    pig = "pig"


def _share(text: str) -> float:
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise typer.BadParameter(f"{text!r} is not a share, such as 0.05 or 5%.")
    return share


def _duration(text: str) -> float:
    units = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
    number, unit = (text[:-1], text[-1]) if text[-1:] in units else (text, "s")
    try:
        seconds = float(number) * units[unit]
    except ValueError:
        seconds = 0
    if not 0 < seconds < float("inf"):
        raise typer.BadParameter(f"{text!r} is not a time, such as 90s or 15m.")
    return min(seconds, CENTURY_SECONDS)  # the system's timers overflow at 292 years


def duration(default: str, help: str) -> float:
    return typer.Option(default, parser=_duration, metavar="TIME", help=help)


def optional_duration(help: str) -> float | None:
    return typer.Option(None, parser=_duration, metavar="TIME", help=help, show_default=False)


def _size(text: str) -> int:
    if not (found := re.fullmatch(r"(?i)\s*(\d+\.?\d*)\s*([kmgt])(i?)b?\s*", text)) or not float(
        found[1]
    ):
        raise typer.BadParameter(f"{text!r} is not a size, such as 256MB or 1GB.")
    return max(
        1, int(float(found[1]) * (1024 if found[3] else 1000) ** " kmgt".index(found[2].lower()))
    )


def size(default: str, help: str) -> int:
    return typer.Option(default, parser=_size, metavar="SIZE", help=help)


def _share_or_size(text: str) -> float:
    with suppress(typer.BadParameter):
        if not text.endswith("%"):
            return _size(text)
        if 0 < (share := _share(text)) <= 0.5:
            return share
    raise typer.BadParameter(f"{text!r} is neither a share up to 50% nor a size, such as 1GB.")


def sample() -> float | None:
    help = "Measure this much of the largest table, at most half, and predict the rest."
    return typer.Option(
        None, parser=_share_or_size, metavar="10%|1GB", help=help, show_default=False
    )


def max_rejects() -> float:
    help = "Stop before loading if a larger share of the rows does not fit."
    return typer.Option(MAX_REJECTS, parser=_share, metavar="SHARE", help=help)


DatasetOption = Annotated[
    str | None, typer.Option(metavar="NAME|DIR", help="A shipped data set, or a workload's folder.")
]
SourceOption = Annotated[
    Path | None, typer.Option(help="A file, folder, glob or archive. By default, the workload's.")
]
ScaleOption = Annotated[
    Scale | None, typer.Option(help="How much data to generate.", show_default="small")
]
LayoutsOption = Annotated[
    str | None, typer.Option(metavar="A,B", help="These layouts, not the workload's usual ones.")
]
BuilderOption = Annotated[
    BuilderName,
    typer.Option(help="With pig, Pig too builds the layouts of plain text and Parquet."),
]
QueriesOption = Annotated[str | None, typer.Option(metavar="A,B", help="Only these queries.")]
ParamOption = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="By default, from the data.")
]
OutFolderOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="By default, a new folder under reports/.")
]
ClusterOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Use the existing cluster that this file names.")
]
QueryLogOption = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="HiveServer2's log, or a CSV of statements. Repeatable."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def names(text: str | None) -> list[str] | None:
    return [name.strip() for name in text.split(",") if name.strip()] if text else None


def assignments(given: list[str] | None) -> dict[str, str]:
    if wrong := [each for each in given or [] if "=" not in each]:
        raise InputError(f"--param takes NAME=VALUE, and {wrong[0]!r} has no equals sign.")
    return {name: value for name, _, value in (each.partition("=") for each in given or [])}
