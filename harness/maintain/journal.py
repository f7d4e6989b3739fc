"""The journal of a table's compactions and conversions, both unfinished and finished.

Each step is recorded before it begins. The journal lies in the table's state folder, so every
user's command finds it. This is format 3, and `migration.py` reads format 2. The names of the
fields are the stored keys.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from harness.maintain.files.listing import Entry, Listing, joined, parent
from harness.sql.spec import Spec


class File(BaseModel):
    """A file that moves between a table's folder and a work folder, where it is `name_aside`."""

    name: str
    name_aside: str
    entry: Entry


class Merge(BaseModel):
    old: list[File]
    new: list[File]
    figures: list[int] = []  # the count and the hashes of the rows that Hive read in the old files


class Exchange(BaseModel):
    """The merges of one folder, which holds either all their old files or all their new files."""

    partition: str
    values: dict[str, str]
    folder: str  # within the table's folder, which a rename can move; a URL if it lies outside
    aside: str  # the work folder for the set of files that is not in the table
    merges: list[Merge] = []
    is_undoing: bool = False

    def url(self, table_folder: str) -> str:
        return self.folder if "://" in self.folder else joined(table_folder, self.folder)


class Change(BaseModel):
    number: int  # the time at which the change began
    table: str  # the table's name at that time
    owner: str = ""  # distinguishes the table from a later table at the same location
    work: str  # the folder for the change's files while they are not in the table
    plan: str | None = None  # the id of the warehouse's plan that the change belongs to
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
    """A table at one moment. An unpartitioned table has one entry in `places`, with no values."""

    spec: Spec
    places: list[PartitionFolder] = []
    files: Listing = {}


class ConvertedBatch(BaseModel):
    """Some partitions that are converted and proved, and wait in `folder` for the others."""

    folder: str
    places: list[PartitionFolder]
    source: Listing  # their files in the table
    written: Version


class Conversion(Change):
    kind: Literal["apply"] = "apply"
    folder: str  # the table's location before the switch
    destination: str  # its location afterwards; only journal format 2 made the two differ
    incoming: str  # the folder that takes the table's place
    retired: str  # where the table's old folder is moved to
    before: Version
    after: Version
    undoes: int | None = None
    assembly: list[tuple[str, str]] = []  # the renames that complete `incoming`
    spare_table: str | None = None  # a definition that is still to be dropped
    batches: list[ConvertedBatch] = []
    recipe: str = ""  # a digest of all that decides what the batches hold


class Journal(BaseModel):
    format: Literal[3] = 3
    changes: list[Annotated[Compaction | Conversion, Field(discriminator="kind")]] = []

    @property
    def unfinished(self) -> list[Compaction | Conversion]:
        return [change for change in self.changes if change.phase != "kept"]

    def join_batches(self) -> bool:
        """Make each finished batch a part of its compaction, so that one `undo` covers them all.

        A later batch has its work folder inside that of the first. Return whether any was joined.
        """
        kept = {x.work: x for x in self.changes if isinstance(x, Compaction) and x.phase == "kept"}
        pairs = [(kept[parent(work)], x) for work, x in kept.items() if parent(work) in kept]
        for first, batch in pairs:
            first.exchanges += batch.exchanges
            first.disposable |= batch.disposable
            first.until = max(first.until, batch.until)
            first.can_be_undone |= batch.can_be_undone
            self.forget(batch)
        return bool(pairs)

    def forget(self, change: Change) -> None:
        self.changes = [each for each in self.changes if each is not change]
