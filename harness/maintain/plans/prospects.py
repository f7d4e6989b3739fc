"""Finds what could be done to one table, with the checks that the commands themselves make."""

import time
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from harness.errors import TableRefusedError
from harness.formats.hive import codecs, ddl, inheritance
from harness.history import writers
from harness.history.usage import LogUsage
from harness.maintain import owners, refusals, state_folder
from harness.maintain.compaction import plan as compaction
from harness.maintain.conversion import plan as conversion
from harness.maintain.conversion import versions
from harness.maintain.conversion.writers import BY_ACTION
from harness.maintain.files import storage
from harness.maintain.files.listing import Listing, data_of, size_of
from harness.maintain.files.web import path_of
from harness.maintain.inventory import TableContents
from harness.maintain.owners import Owners
from harness.maintain.plans import records, savings
from harness.maintain.plans.records import TableRecord
from harness.maintain.plans.savings import Demand, QueryGain, Stored
from harness.maintain.survey import LEAST_SAVING_SECONDS
from harness.maintain.table import spec_of
from harness.predict.costs import COLUMNAR, Work
from harness.predict.verdict import WORTH_MEASURING_SECONDS
from harness.results.history import Writer
from harness.results.plan import Basis, PlanAction
from harness.results.policy import AllowedAction, Policy
from harness.results.survey import TableFacts
from harness.sources import table_files
from harness.sql.spec import Spec
from harness.workload.layout import Storage

TEXT_PER_ORC_BYTE = 4  # assumed for a conversion that is only predicted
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
        present = inheritance.arranged_like(self.spec, "table")
        if layout.model_copy(update={"source_mb_per_file": present.source_mb_per_file}) == present:
            return "compact"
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


@dataclass(frozen=True)
class Prospector:
    policy: Policy
    usage: LogUsage | None
    allows_predicted: bool

    def of(
        self, facts: TableFacts, contents: TableContents | None, record: TableRecord
    ) -> Prospect:
        reads = self.usage.reads([facts.name]) if self.usage else []
        found = Prospect(facts, savings.demand_of(reads))
        if facts.error or not contents:
            found.no_compaction = f"The table cannot be read: {facts.error}"
        elif facts.refusal or not facts.bytes:
            found.no_compaction = facts.refusal or "The table has no data."
        else:
            _Inspection(self, found, contents, record).run()
        return found


@dataclass
class _Inspection:
    rules: Prospector
    found: Prospect
    contents: TableContents
    record: TableRecord

    def __post_init__(self) -> None:
        self._table, self._policy = self.contents.table, self.rules.policy
        self._changed_before = time.time() - self._policy.min_age

    def run(self) -> None:
        found, table, facts = self.found, self._table, self.found.facts
        has_small_files = facts.deltas or facts.files > max(
            1, facts.partitions - facts.empty_partitions
        )
        if not (has_small_files or self._could_gain_from_conversion()):
            return
        found.spec = table.spec = spec_of(table.hive, table.name)  # as `apply` will read it
        found.folder = table.folder
        found.needs_seconds = (self.record.trial and self.record.trial.needs_seconds) or 0
        if not (self.contents.is_exact or facts.is_transactional):
            partitions = table.catalog.partitions()
            hot = [each.location for each in partitions if each.is_hot]
            listings = dict(zip(hot, table.files.listings(hot, finds_open=False), strict=True))
            self.contents = replace(self.contents, partitions=partitions, listings=listings)
        if has_small_files and (reason := refusals.reason(self._find_compaction)):
            found.mergeable, found.no_compaction = [], reason
        if self._could_gain_from_conversion() and (
            reason := refusals.reason(self._find_conversion)
        ):
            found.refuse_conversion(reason)

    def _find_compaction(self) -> None:
        found, table = self.found, self._table
        self._require_wanted("compact", "compaction", {"compact"})
        if found.facts.compaction_refusal:
            raise TableRefusedError(found.facts.compaction_refusal)
        skipped = self._find_deltas() if table.spec.is_transactional else self._find_small_files()
        found.left = len(skipped)
        if self._seconds_to_open(found.mergeable) < LEAST_SAVING_SECONDS:
            found.mergeable = []
            for name, reason in sorted(skipped.items())[:1]:
                raise TableRefusedError(
                    f"The partition {name} is left. {reason}" if name else reason
                )

    def _find_small_files(self) -> dict[str, str]:
        found, table, apart = self.found, self._table, set(self.record.apart)
        hot = [each for each in self.contents.partitions if each.is_hot]
        listings = [self._without(apart, each.location) for each in hot]
        if ignored := sum(len(self.contents.listings.get(x.location, {})) for x in hot) - sum(
            map(len, listings)
        ):
            found.no_compaction = f"An earlier run could not merge {ignored:,} of the small files."
        batches = compaction.mergeable(table, hot, listings, self._policy.target_size)
        listings = [self.contents.listings[own[0].partition.location] for own in batches]
        everything = self.contents.partitions
        plan = compaction.of_batches(table, everything, batches, listings, self._changed_before)
        files, sizes, merged = Counter[str](), Counter[str](), Counter[str]()
        for batch in plan.batches:
            files[batch.partition.name] += len(batch.files)
            sizes[batch.partition.name] += size_of(batch.files)
            merged[batch.partition.name] += 1
        found.copies = plan.replication
        found.mergeable = [
            Mergeable(x, folder, files[x], sizes[x], merged[x])
            for x, (folder,) in plan.folders.items()
        ]
        if plan.batches:
            size = min(plan.bytes, self._policy.max_rewrite or plan.bytes)
            self._require_storage({x.folder for x in plan.batches}, size)
        return plan.skipped

    def _find_deltas(self) -> dict[str, str]:
        skipped = {}
        for partition in self.contents.partitions:
            if table_files.needs_compaction(
                own := self.contents.listings.get(partition.location, {})
            ):
                if reason := compaction.recent_write(own, self._changed_before):
                    skipped[partition.name] = reason
                    continue
                figures = len(data_of(own)), size_of(own), self._table.spec.buckets or 1
                self.found.mergeable.append(Mergeable(partition.name, partition.location, *figures))
        return skipped

    def _could_gain_from_conversion(self) -> bool:
        """Tell whether reading the table takes long enough for another layout to matter."""
        found = self.found
        if not (found.demand.runs or (self.rules.allows_predicted and not self.rules.usage)):
            return False
        format, size, _ = found.stored
        files = found.facts.files_after_compaction * ("repartition" in self._policy.actions)
        least = savings.ONE_CORE.scan_seconds(format, 0, 0) + WORTH_MEASURING_SECONDS
        return savings.ONE_CORE.scan_seconds(format, size, files) >= least

    def _find_conversion(self) -> None:
        found, table, whole = self.found, self._table, self.contents.whole
        found.allowed = set(self._policy.actions) - {"compact"}
        self._require_wanted("convert", "conversion", found.allowed)
        if found.facts.bytes > (self._policy.max_rewrite or found.facts.bytes):
            raise TableRefusedError("A conversion would exceed the policy's `max_rewrite`.")
        refusals.require_files(table)
        refusals.require_rewritable(table)
        if table.spec.properties.get(refusals.SPARK_PROVIDER, "hive").lower() != "hive":
            raise TableRefusedError("Spark defines the table, and its jobs expect that format.")
        if reason := compaction.recent_write(whole, self._changed_before):
            raise TableRefusedError(f"A conversion would rewrite every partition. {reason}")
        self._require_unaffected(
            writers.of(usage, table.name) if (usage := self.rules.usage) else []
        )
        before = versions.of(table, self.contents.partitions, lambda: whole)
        conversion.require_files(table, before)
        first = path_of(f"{table.folder}/{min(data_of(whole))}")
        found.copies = max(found.copies, table.hdfs.protection(first).replication)
        self._require_storage({table.folder}, 0)
        trial = self.record.trial
        is_settled = trial and not trial.needs_seconds and trial.question in (None, found.question)
        if trial and is_settled and found.facts.bytes < 2 * trial.bytes:
            raise TableRefusedError(
                f"A conversion was ruled out on {trial.at:%Y-%m-%d}. {trial.reason}"
            )
        found.no_conversion = "A conversion was not measured."
        if (
            self.rules.allows_predicted
            and table.spec.format not in COLUMNAR
            and "convert" in found.allowed
        ):
            layout = inheritance.arranged_like(table.spec, "orc")
            new = ddl.spec_of(conversion.layout_of(table, layout, table.spec))
            conversion.require_keepable_protections(table, before, new)
            shrinking = (
                TEXT_PER_ORC_BYTE if codecs.assumed(first, table.spec.format) == "none" else 1
            )
            size, files = found.facts.bytes // shrinking, found.facts.files_after_compaction
            found.conversion = NewLayout(layout, Stored("orc", size, files))

    def _require_unaffected(self, known: list[Writer]) -> None:
        """Leave to a person the changes that a logged writer would have to follow."""
        blocking = [x for x in known if x.action in BY_ACTION or not x.is_whole]
        self.found.allowed -= {"repartition"} if known else set()
        for writer in blocking or ([] if self.found.allowed else known):
            raise TableRefusedError(
                f"The writer at {writer.origin} would have to change with the layout. Convert the "
                "table with `harness advise` and `harness apply`, which shows how."
            )

    def _require_wanted(self, action: PlanAction, noun: str, kinds: set[AllowedAction]) -> None:
        if kinds.isdisjoint(self._policy.actions):
            raise TableRefusedError(f"The policy allows no {noun}.")
        if (change := self.record.applied.get(action)) and change.is_undone:
            raise TableRefusedError(
                f"A {noun} was rolled back on {change.at:%Y-%m-%d}, so none is planned for "
                f"{records.LIFE.days} days."
            )

    def _require_storage(self, folders: set[str], size: int) -> None:
        table, state = self._table, state_folder.beside(self._table.folder)
        storage.require_usable(
            table.hdfs, table.name, state, folders, len(folders), size, self.found.copies
        )

    def _without(self, digests: set[str], folder: str) -> Listing:
        listing = self.contents.listings.get(folder, {})
        if not digests:
            return listing
        return {x: y for x, y in listing.items() if records.digest(f"{folder}/{x}") not in digests}

    def _seconds_to_open(self, mergeable: list[Mergeable]) -> float:
        files = sum(each.files - each.merged for each in mergeable)
        return savings.ONE_CORE.work_seconds(Work(self._table.spec.format, "none", files, 0, 0))
