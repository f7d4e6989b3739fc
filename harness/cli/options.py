"""How options are declared and parsed, and the options that several commands share."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any, Literal

import typer

from harness import units
from harness.errors import InputError

Scale = Literal["small", "full"]
CommandFunction = Callable[..., None]
BuilderName = Literal["hive", "pig"]


def option(metavar: str, help: str, *names: str, default: Any = None, **more: Any) -> Any:
    """Declare an option that takes a value. With `...` as its default, the option is required."""
    return typer.Option(default, *names, metavar=metavar, help=help, **more)


def flag(name: str, help: str) -> Any:
    """Declare an option without a value. A pair such as `--a/--b` is None unless one is given."""
    return typer.Option(None if "/" in name else False, *name.split(), help=help)


def argument(metavar: str, help: str, default: Any = ...) -> Any:
    return typer.Argument(default, metavar=metavar, help=help)


def including(shared: Callable[..., object]) -> Callable[[CommandFunction], CommandFunction]:
    """Give a command the options of `shared`, whose result is its first argument."""

    def extended(command: CommandFunction) -> CommandFunction:
        _, *own = inspect.signature(command).parameters.values()
        others = inspect.signature(shared).parameters

        @wraps(command)
        def whole(**given: object) -> None:
            command(shared(**{name: given.pop(name) for name in others}), **given)

        vars(whole)["__signature__"] = inspect.Signature([*own, *others.values()])
        return whole

    return extended


def _share(text: str) -> float:
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise typer.BadParameter(f"{text!r} is not a share. Give one such as 0.05 or 5%.")
    return share


def _duration(text: str) -> float:
    try:
        return units.seconds(text)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


def duration(help: str, default: str | None = None) -> Any:
    return option("TIME", help, default=default, parser=_duration)


def parse_size(text: str) -> int:
    try:
        return units.size(text)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


def parse_share_or_size(text: str) -> float:
    with suppress(typer.BadParameter):
        if not text.endswith("%"):
            return parse_size(text)
        if 0 < (share := _share(text)) <= 0.5:
            return share
    raise typer.BadParameter(f"{text!r} is neither a share up to 50% nor a size, such as 1GB.")


DATASET = option(
    "NAME|DIR", "The workload: a folder from `init`, or a built-in one such as twmask."
)
SOURCE = option("PATH", "Read this file, folder, glob or archive instead of the workload's source.")
SCALE = option("small|full", "Generate this much data for a built-in workload (default: small).")
LAYOUTS = option("A,B", "Use only these layouts, such as text,orc. workload.yaml lists them.")
QUERIES = option("A,B", "Run only these queries. Each is named after its file in queries/.")
BUILDER = option("hive|pig", "With pig, add text and Parquet copies built by Pig.", default="hive")
PARAM = option("NAME=VALUE", "Set a query parameter. By default, its value comes from the data.")
OUT_FOLDER = option("DIR", "Write the results into this folder (default: a new one in reports/).")
CLUSTER = option("FILE", "Use the cluster in this file (see `harness cluster check --help`).")
QUERY_LOG = option("FILE", "Read past queries from the history of Hive, Trino, Athena or Spark.")
JSON = flag("--json", "Print JSON instead of a table.")
DRY_RUN = flag("--dry-run", "Check and show what would be done, and change nothing.")
WAIT = duration("Wait this long if another command holds the cluster or the table.")
YES = flag("--yes", "Do not ask for confirmation.")
MAX_REJECTS = option(
    "SHARE",
    "Stop if more than this share of the rows in the source files is rejected as malformed.",
    default="1%",
    parser=_share,
)


def names(text: str | None) -> list[str] | None:
    return [name.strip() for name in text.split(",") if name.strip()] if text else None


def assignments(option_name: str, given: list[str] | None) -> dict[str, str]:
    pairs = {}
    for each in given or []:
        name, equals, value = each.partition("=")
        if not (name.strip() and equals):
            raise InputError(f"{option_name} takes NAME=VALUE, not {each!r}.")
        pairs[name.strip()] = value
    return pairs


def logs(query_log: list[Path] | None, arguments: list[Path] | None) -> list[Path]:
    """Join --query-log with the further files that the shell has expanded from its pattern."""
    if arguments and not query_log:
        raise InputError("Name a database with --database, or a log with --query-log.")
    return [*(query_log or []), *(arguments or [])]
