"""Finds a table's prospect, with the checks that the commands themselves make."""

import time
from collections import Counter
from dataclasses import dataclass, replace

from harness.errors import TableRefusedError
from harness.formats.hive import codecs, ddl, inheritance
from harness.history import writers
from harness.history.usage import LogUsage
from harness.maintain import refusals, state_folder
from harness.maintain.compaction import plan as compaction
from harness.maintain.conversion import plan as conversion
from harness.maintain.conversion import versions
from harness.maintain.conversion.writers import BY_ACTION
from harness.maintain.files import storage
from harness.maintain.files.listing import Listing, data_of, size_of
from harness.maintain.files.web import path_of
from harness.maintain.inventory import TableContents
from harness.maintain.journal import Version
from harness.maintain.plans import records, savings
from harness.maintain.plans.prospects import Mergeable, NewLayout, Prospect
from harness.maintain.plans.records import TableRecord
from harness.maintain.plans.savings import Stored
from harness.maintain.survey import LEAST_SAVING_SECONDS
from harness.maintain.table import spec_of
from harness.predict.costs import COLUMNAR, Work
from harness.predict.verdict import WORTH_MEASURING_SECONDS
from harness.results.plan import PlanAction
from harness.results.policy import AllowedAction, Policy
from harness.results.survey import TableFacts
from harness.sources import table_files

TEXT_PER_ORC_BYTE = 4  # assumed for a conversion that is only predicted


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
        filled = max(1, facts.partitions - facts.empty_partitions)
        has_small_files, could_gain = facts.deltas or facts.files > filled, self._could_gain()
        if not (has_small_files or could_gain):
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
        if could_gain and (reason := refusals.reason(self._find_conversion)):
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
            if skipped:
                name, reason = min(skipped.items())
                found.no_compaction = f"The partition {name} is left. {reason}" if name else reason

    def _find_small_files(self) -> dict[str, str]:
        found, table, apart = self.found, self._table, set(self.record.apart)
        hot = [each for each in self.contents.partitions if each.is_hot]
        listings = [self._without(apart, each.location) for each in hot]
        every = sum(len(self.contents.listings.get(each.location, {})) for each in hot)
        if ignored := every - sum(map(len, listings)):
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
            own = self.contents.listings.get(partition.location, {})
            if table_files.needs_compaction(own):
                if reason := compaction.recent_write(own, self._changed_before):
                    skipped[partition.name] = reason
                    continue
                figures = len(data_of(own)), size_of(own), self._table.spec.buckets or 1
                self.found.mergeable.append(Mergeable(partition.name, partition.location, *figures))
        return skipped

    def _could_gain(self) -> bool:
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
        self._require_unaffected()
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
        is_row_format = table.spec.format not in COLUMNAR
        if self.rules.allows_predicted and is_row_format and "convert" in found.allowed:
            found.conversion = self._as_orc(before, first)

    def _as_orc(self, before: Version, a_file: str) -> NewLayout:
        table, facts = self._table, self.found.facts
        layout = inheritance.arranged_like(table.spec, "orc")
        new = ddl.spec_of(conversion.layout_of(table, layout, table.spec))
        conversion.require_keepable_protections(table, before, new)
        is_compressed = codecs.assumed(a_file, table.spec.format) != "none"
        size = facts.bytes if is_compressed else facts.bytes // TEXT_PER_ORC_BYTE
        return NewLayout(layout, Stored("orc", size, facts.files_after_compaction))

    def _require_unaffected(self) -> None:
        """Leave to a person the changes that a logged writer would have to follow."""
        known = writers.of(self.rules.usage, self._table.name) if self.rules.usage else []
        blocking = [x for x in known if x.action in BY_ACTION or not x.is_whole]
        self.found.allowed -= {"repartition"} if known else set()
        if blocking or not self.found.allowed:
            raise TableRefusedError(
                f"The writer at {(blocking or known)[0].origin} would have to change with the "
                "layout. Convert the table with `harness advise` and `harness apply`."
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
