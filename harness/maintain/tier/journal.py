"""The journal of a table's moves. It is stored in HDFS, so it lasts as long as the data."""

from typing import Literal

from pydantic import BaseModel, ValidationError

from harness.connect.filesystem import FileSystem
from harness.errors import TableRefusedError
from harness.maintain.files.listing import Listing

FOLDER = "/harness-tiering"

# Each phase is recorded before its work begins.
Phase = Literal["copying", "switching", "waiting", "releasing", "withdrawing"]


# In format 2, this file also held compactions and conversions. Their keys are carried along unread,
# until `migration.py` takes them out.
class Move(BaseModel, extra="allow"):
    name: str
    values: dict[str, str]
    source: str
    destination: str
    listing: Listing  # of the source, before the copy
    phase: Phase = "copying"
    digests: dict[str, str] = {}  # SHA-256, by file
    rows: dict[str, list[int]] = {}  # what Hive read at the source, by file
    last_used: float = 0  # when a query may last have been sent to the copy that is to go


class TierJournal(BaseModel, extra="allow"):
    format: Literal[1, 2] = 1
    table: str
    moves: list[Move] = []
    homes: dict[str, str] = {}  # the original HDFS folder of each folder in the object store

    def save(self, hdfs: FileSystem, folder: str = FOLDER) -> None:
        hdfs.replace(path(self.table, folder), self.model_dump_json().encode())


def path(table: str, folder: str = FOLDER) -> str:
    return f"{folder}/{table}.json"


def load(hdfs: FileSystem, table: str, folder: str = FOLDER) -> TierJournal:
    if not hdfs.exists(file := path(table, folder)):
        return TierJournal(table=table)
    try:
        return TierJournal.model_validate_json(hdfs.read(file))
    except ValidationError:
        raise TableRefusedError(
            f"The journal {file} in HDFS is damaged or from a newer release. Upgrade, or "
            "move the journal away and check the table with `harness tier status`."
        ) from None
