"""The result format, and what can be concluded from a result."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas

__all__ = ["load"]


def load(path: str | os.PathLike[str]) -> "pandas.DataFrame":
    """Return one row for each timed run in a `result.json`, given the file or its folder.

    Raises ValueError if the file is missing, damaged, not a result, or from a newer release.
    """
    import pandas  # imported late, because it is slow to import

    from harness.errors import HarnessError
    from harness.results import model, storage

    try:
        records = storage.read(Path(path)).records()
    except HarnessError as error:
        raise ValueError(str(error)) from None
    counters = dict.fromkeys(["bytes_read", "files_read", "tasks", "cpu_ms"], "Int64")
    frame = pandas.DataFrame(records, columns=model.RECORD_COLUMNS).astype(counters)
    return frame.assign(started=pandas.to_datetime(frame["started"], format="ISO8601", utc=True))
