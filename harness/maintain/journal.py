"""The record of a table's compactions and conversions, both unfinished and kept.

Each step is written here before it begins. The record lies in the state folder, so
every user's command finds it. This is format 3. `migration.py` reads format 2.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from harness.maintain.files.listing import Entry, Listing, joined
from harness.sql.spec import Spec


class File(BaseModel):
    """A file that moves between a table's folder and the folder aside."""

    name: str
    name_aside: str
    entry: Entry


class Merge(BaseModel):
    old: list[File]
    new: list[File]
    figures: list[int] = []  # the count and the hashes of the rows that Hive read in the old files


class Exchange(BaseModel):
    """The merges of one folder. Either all their old files are in it, or all their new ones."""

    partition: str
    values: dict[str, str]
    folder: str  # within the table's folder, which a rename can move; a URL if it lies outside
    aside: str
    merges: list[Merge] = []
    is_undoing: bool = False

    def url(self, table_folder: str) -> str:
        return self.folder if "://" in self.folder else joined(table_folder, self.folder)


class Change(BaseModel):
    number: int  # the time at which it began
    table: str  # its name at that time
    owner: str = ""  # tells the table from a later one in a folder of the same name
    work: str  # the folder that holds all that is not in the table
    phase: Literal["writing", "switching", "kept"] = "writing"
    until: float = 0  # when the kept files expire
    can_be_undone: bool = False
    disposable: Listing = {}  # other files in `work` that may be deleted, by their URLs


class Compaction(Change):
    kind: Literal["compact"] = "compact"
    exchanges: list[Exchange] = []
    is_undoing: bool = False


class PartitionFolder(BaseModel):
    values: dict[str, str]
    folder: str  # within the table's folder


class Version(BaseModel):
    """A table at one moment. A table with no partition keys has one place, with no values."""

    spec: Spec
    places: list[PartitionFolder] = []
    files: Listing = {}


class Conversion(Change):
    kind: Literal["apply"] = "apply"
    folder: str  # the table's, before the switch
    destination: str  # and after it; they differ only around a conversion from format 2
    incoming: str  # the folder that takes the table's place
    retired: str  # where the table's folder goes
    before: Version
    after: Version
    undoes: int | None = None
    assembly: list[tuple[str, str]] = []  # the renames that complete `incoming`
    spare_table: str | None = None  # a definition that is still to be dropped


class Journal(BaseModel):
    format: Literal[3] = 3
    changes: list[Annotated[Compaction | Conversion, Field(discriminator="kind")]] = []

    @property
    def unfinished(self) -> list[Compaction | Conversion]:
        return [change for change in self.changes if change.phase != "kept"]

    def forget(self, change: Change) -> None:
        self.changes = [each for each in self.changes if each is not change]
