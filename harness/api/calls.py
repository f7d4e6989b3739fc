"""What every function of the API does with its arguments and its errors."""

import os
import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from harness import progress
from harness.errors import InputError, explain_os_error
from harness.progress import Progress
from harness.sql import dialect

if TYPE_CHECKING:
    from harness.cluster import Cluster
    from harness.cluster.target import Target

AnyPath = str | os.PathLike[str]


class CallersError(Exception):
    """Carries an `OSError` of the caller's own code through `job`, which would explain it."""


@contextmanager
def job(receiver: Progress | None) -> Iterator[None]:
    with progress.sent_to(receiver), dialect.for_one_job(), explaining_os_errors():
        yield


@contextmanager
def explaining_os_errors() -> Iterator[None]:
    try:
        yield
    except CallersError as passing:
        raise passing.args[0] from None
    except OSError as error:
        raise InputError(explain_os_error(error)) from error


def path(given: AnyPath | None) -> Path | None:
    return None if given is None else Path(given)


def cluster_option(cluster: AnyPath | None) -> str:
    """Return the end of a command that a report suggests."""
    return f" --cluster {shlex.quote(str(cluster))}" if cluster else ""


def with_files(target: "Target", file: AnyPath | None) -> "Cluster":
    if not (found := target.found()).file_systems():
        raise InputError(f"This command lists the tables' files. Add `webhdfs` to {file}.")
    return found


def require_same_cluster(what: str, address: str | None, target: "Target") -> None:
    if (found := target.found().environment.address) != address:
        own = "the local cluster"
        raise InputError(
            f"{what} on {address or own}, and not on {found or own}. Give the same --cluster again."
        )


def listed(given: AnyPath | Iterable[AnyPath] | None) -> list[str]:
    """Accept one name or path in place of a list of them."""
    several = [given] if isinstance(given, str | os.PathLike) else given or []
    return [os.fspath(each) for each in several]


def require_share(max_rejects: float) -> None:
    if not 0 <= max_rejects <= 1:
        raise InputError(f"`max_rejects` must be a share from 0 to 1, but it is {max_rejects!r}.")


def require_positive(**arguments: float | None) -> None:
    for name, value in arguments.items():
        if value is not None and not (isinstance(value, int | float) and value > 0):
            raise InputError(f"`{name}` must be a number above 0, but it is {value!r}.")
