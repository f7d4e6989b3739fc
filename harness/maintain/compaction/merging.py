"""Writes the merged files into a work folder, and proves them. The table is only read."""

from collections import Counter
from dataclasses import dataclass

from harness import progress
from harness.maintain import checksums
from harness.maintain.compaction import names
from harness.maintain.compaction.plan import Batch, CompactionPlan, has_sparks_buckets, order_of
from harness.maintain.files import protections
from harness.maintain.files.base import in_parallel
from harness.maintain.files.listing import Listing, joined, relative, urls
from harness.maintain.files.web import path_of
from harness.maintain.journal import Compaction, Exchange, File, Merge
from harness.maintain.outcome import Outcome
from harness.maintain.table import UserTable
from harness.maintain.work.tasks import Runner, Task
from harness.sql.partitions import within


@dataclass
class _MergedBatch:
    batch: Batch
    exchange: Exchange
    merge: Merge


class Merger:
    def __init__(self, table: UserTable, runner: Runner, plan: CompactionPlan) -> None:
        self._table, self._runner, self._plan = table, runner, plan
        self._failed: list[tuple[str, Listing]] = []  # files, with their folder

    def merge(self, change: Compaction, outcome: Outcome) -> list[Exchange]:
        """Return the exchanges that passed the proof, and add the failures to the outcome."""
        exchanges = self._make_folders(change)
        with progress.step(f"Merging the files of {self._table.name}"):
            made = self._write(change, exchanges, outcome)
        with progress.step("Proving that the new files hold the same rows"):
            for each in self._prove(made, outcome):
                each.exchange.merges.append(each.merge)
        in_parallel(self._delete_unused, exchanges.values())
        self._note_faults(outcome)
        return [exchange for exchange in exchanges.values() if exchange.merges]

    def _note_faults(self, outcome: Outcome) -> None:
        """A failure is a fault, unless a writer has changed the files meanwhile."""
        now = self._table.files.listings((folder for folder, _ in self._failed), finds_open=False)
        for (folder, files), live in zip(self._failed, now, strict=True):
            if files.items() <= live.items():
                outcome.has_fault = True
                outcome.apart += urls(folder, files)

    def _make_folders(self, change: Compaction) -> dict[str, Exchange]:
        table, exchanges = self._table, dict[str, Exchange]()
        for batch in self._plan.batches:
            if batch.folder not in exchanges:
                inside = relative(batch.folder, table.folder)
                below = f"outside/{len(exchanges)}" if inside is None else joined("files", inside)
                exchanges[batch.folder] = Exchange(
                    partition=batch.partition.name,
                    values=batch.partition.values,
                    folder=batch.folder if inside is None else inside,
                    aside=f"{change.work}/{below}",
                )
        protections.like(table.hdfs, table.folder, change.work)
        within_table = [x.folder for x in exchanges.values() if "://" not in x.folder]
        protections.mirror(table.hdfs, table.folder, f"{change.work}/files", within_table)
        for folder, exchange in exchanges.items():
            if "://" in exchange.folder:
                protections.like(table.hdfs, folder, exchange.aside)
        return exchanges

    def _write(
        self, change: Compaction, exchanges: dict[str, Exchange], outcome: Outcome
    ) -> list[_MergedBatch]:
        spec, batches = self._table.spec, self._plan.batches
        by_spark, work = has_sparks_buckets(spec), {x: y.aside for x, y in exchanges.items()}
        details: dict[str, object] = {"order": order_of(spec)}
        tasks = [
            Task("merge", urls(x.folder, x.files), spec, work[x.folder], details) for x in batches
        ]
        answers = self._runner.run(tasks)
        found = self._table.files.listings(work.values(), finds_open=False)
        listings = dict(zip(work, found, strict=True))
        made, counts = [], Counter[tuple[str, int | None]]()
        for batch, answer in zip(batches, answers, strict=True):
            exchange, inputs = exchanges[batch.folder], list(batch.files)
            results = [answer] if "problem" in answer else answer["merges"]
            tried = {x for result in results for x in result.get("files", range(len(inputs)))}
            outcome.apart += [
                f"{batch.folder}/{x}" for at, x in enumerate(inputs) if at not in tried
            ]
            for result in results:
                old = {inputs[x]: batch.files[inputs[x]] for x in result.get("files", [0])}
                if "problem" in result:
                    others = f" and {len(old) - 1:,} others" if len(old) > 1 else ""
                    outcome.left[batch.partition.name] = (
                        f"{min(old)}{others} could not be merged. {result['problem']}"
                    )
                    self._failed.append((batch.folder, old if "files" in result else batch.files))
                    continue
                index = counts[batch.folder, batch.bucket]
                counts[batch.folder, batch.bucket] += 1
                filled = (name for name, entry in old.items() if entry.size)
                name = names.merged(change.number, index, batch.bucket, by_spark, filled)
                finals = [name, f"_footers_of_{name}.txt"]
                new = [
                    File(name=final, name_aside=written, entry=listings[batch.folder][written])
                    for final, written in zip(finals, result["made"], strict=False)
                ]
                files = [File(name=x, name_aside=x, entry=entry) for x, entry in old.items()]
                made.append(_MergedBatch(batch, exchange, Merge(old=files, new=new)))
        return made

    def _prove(self, made: list[_MergedBatch], outcome: Outcome) -> list[_MergedBatch]:
        in_parallel(self._protect, made)
        tasks = [
            Task(
                "prove",
                {f"{x.batch.folder}/{file.name}": file.entry for file in x.merge.old}
                | {f"{x.exchange.aside}/{file.name_aside}": file.entry for file in x.merge.new},
                self._table.spec,
                details={"old_files": len(x.merge.old)},
            )
            for x in made
        ]
        proved = []
        for each, answer in zip(made, self._runner.run(tasks), strict=True):
            if "problem" in answer:
                outcome.left[each.batch.partition.name] = f"The proof failed. {answer['problem']}"
                self._failed.append((each.batch.folder, {x.name: x.entry for x in each.merge.old}))
            else:
                each.merge.old += self._summaries(each)
                proved.append(each)
        return proved

    def _protect(self, made: _MergedBatch) -> None:
        for file in made.merge.new:
            url = f"{made.exchange.aside}/{file.name_aside}"
            protections.protect_file(self._table.hdfs, url, made.batch.protection)

    def _summaries(self, made: _MergedBatch) -> list[File]:
        """Return the checksum and `_metadata` files, which describe the old files and move too."""
        partition, own = made.batch.partition, {f".{file.name}.crc" for file in made.merge.old}
        listing = self._plan.listings[partition.name]
        below = relative(made.batch.folder, partition.location)
        found = {x: listing.pop(joined(below or "", x), None) for x in [*sorted(own), "_metadata"]}
        return [File(name=x, name_aside=x, entry=entry) for x, entry in found.items() if entry]

    def _delete_unused(self, exchange: Exchange) -> None:
        """Delete what failed its proof, and what a task wrote before it was tried again."""
        wanted = {file.name_aside for merge in exchange.merges for file in merge.new}
        for name, status in self._table.hdfs.statuses(path_of(exchange.aside)).items():
            if name not in wanted and status["type"] == "FILE":
                self._table.files.remove(f"{exchange.aside}/{name}")


class HiveCheck:
    def __init__(self, table: UserTable, is_whole: bool = False) -> None:
        self._table, self._is_whole = table, is_whole

    def read(self, exchanges: list[Exchange]) -> dict[str, list[int]]:
        table, spec = self._table, self._table.spec
        chosen = {x.partition: x.values for x in exchanges}.values()
        where = within(spec.keys, chosen) if spec.keys and not self._is_whole else "true"
        with progress.step(f"Reading {table.name} through Hive"):
            return checksums.by_file(table.hive, table.quoted, spec, where)

    def analyze(self, exchanges: list[Exchange]) -> None:
        present = self._table.catalog.keys_where(None)
        chosen = {x.partition: x.values for x in exchanges}
        names = {tuple(values.items()) for values in present}
        self._table.catalog.analyze([x for x in chosen.values() if tuple(x.items()) in names])
