"""What could be done to one table, before a plan chooses among the tables."""

from dataclasses import dataclass, field
from typing import NamedTuple

from harness.formats.hive import inheritance
from harness.maintain import owners, refusals
from harness.maintain.owners import Owners
from harness.maintain.plans import records
from harness.maintain.plans.savings import Demand, QueryGain, Stored
from harness.results.plan import Basis
from harness.results.policy import AllowedAction
from harness.results.survey import TableFacts
from harness.sql.spec import Spec
from harness.workload.layout import Storage

NO_SMALL_FILES = "The table has too few small files to gain from a compaction."


class Mergeable(NamedTuple):
    partition: str
    folder: str
    files: int  # these are the small files, which become `merged` files
    bytes: int
    merged: int


class NewLayout(NamedTuple):
    storage: Storage
    stored: Stored
    basis: Basis = "predicted"
    gain: QueryGain | None = None  # if it was measured
    seconds: float | None = None  # of `apply`, if the measurement allows an estimate


@dataclass
class Prospect:
    facts: TableFacts
    demand: Demand = field(default_factory=Demand)
    spec: Spec | None = None  # only of a table that may change
    folder: str = ""
    copies: int = 1
    mergeable: list[Mergeable] = field(default_factory=list)
    no_compaction: str = NO_SMALL_FILES  # why there is nothing `mergeable`
    left: int = 0  # the partitions with small files that must wait
    allowed: set[AllowedAction] = field(default_factory=set)  # of the two kinds of conversion
    no_conversion: str = ""  # why there is no `conversion`, if that is worth saying
    conversion: NewLayout | None = None
    measured_compaction: NewLayout | None = None
    evidence: str | None = None
    needs_seconds: float = 0  # more than an earlier measurement ran out of

    @property
    def stored(self) -> Stored:
        return Stored(str(self.facts.format), self.facts.bytes, self.facts.files)

    @property
    def question(self) -> str:
        return records.digest(self.spec and self.spec.digest, sorted(self.allowed))

    def kind_of(self, layout: Storage) -> AllowedAction:
        assert self.spec
        if inheritance.only_compacts(layout, self.spec):
            return "compact"
        present = inheritance.arranged_like(self.spec, "table")
        keys = ("partition_by", "bucket_by", "buckets")
        is_same = all(getattr(layout, key) == getattr(present, key) for key in keys)
        return "convert" if is_same else "repartition"

    def allows(self, layout: Storage) -> bool:
        if (kind := self.kind_of(layout)) == "compact":
            return bool(self.mergeable)
        return kind in self.allowed and not layout.is_iceberg and layout.keep_newest is None

    def refuse_conversion(self, reason: str) -> None:
        self.allowed, self.conversion, self.no_conversion = set(), None, reason

    def check_other_tables(self, tables: Owners) -> None:
        name, folders = self.facts.name, {x.partition: [x.folder] for x in self.mergeable}
        if reason := refusals.reason(lambda: owners.require_no_other_table(name, folders, tables)):
            self.mergeable, self.no_compaction = [], reason
        whole = {"": [self.folder]} if self.allowed else {}
        if reason := refusals.reason(lambda: owners.require_no_other_table(name, whole, tables)):
            self.refuse_conversion(reason)
