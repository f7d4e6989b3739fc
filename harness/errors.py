"""The errors that the harness raises, each typed by what its caller can do about it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class HarnessError(Exception):
    """The base of all errors. A message says what happened, to what, and what to do."""


class InputError(HarnessError):
    """An argument, a file or a setting is wrong. Correct it, and call again."""


class TimeLimitError(InputError):
    """The time limit was too short to give any result."""


class TableRefusedError(HarnessError):
    """This cannot be done safely to this table, which is unchanged. Skip the table."""


class NoRoomError(TableRefusedError):
    """The table's new files would not fit a quota or the free space, as things stand."""


class UnavailableError(HarnessError):
    """The cluster, a service or a lock cannot be used at the moment. Try again later."""


class LockedError(UnavailableError):
    """Another command holds the cluster or the table. Wait for it."""

    def __init__(self, what: str, holder: str, remedy: str) -> None:
        super().__init__(what, holder, remedy)
        self.holder = holder

    def __str__(self) -> str:
        return "{} is in use by {}. {}".format(*self.args)


class UnfinishedChangeError(HarnessError):
    """An earlier change of the table was interrupted. Call `recover`, and then call again."""


class CheckFailedError(HarnessError):
    """The work ran, and a query failed or a check found wrong data. A person must look at it."""


def explain(error: "ValidationError") -> str:
    """What is wrong with a document, as a few `key.path: cause` lines."""
    return "\n".join(
        f"  {'.'.join(map(str, problem['loc'])) or 'top level'}: "
        + problem["msg"].removeprefix("Value error, ")
        for problem in error.errors()[:5]
    )


def explain_os_error(error: OSError) -> str:
    where = f"{error.filename}: " if error.filename else ""
    return f"{where}{error.strerror or error}. Check the path, its permissions and the free space."


def exit_status(error: HarnessError) -> int:
    return 1 if isinstance(error, CheckFailedError) else 2
