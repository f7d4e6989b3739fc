"""Gives each table one action, the most valuable first, within the bytes that a run may rewrite."""

import math
from dataclasses import dataclass

from harness.maintain.files.storage import MOST_OF_FREE_SPACE
from harness.maintain.plans.prospects import Mergeable, NewLayout, Prospect
from harness.maintain.plans.savings import Stored, Valuation
from harness.predict.verdict import WORTH_MEASURING_SECONDS
from harness.results.model import LayoutDefinition
from harness.results.plan import PlannedTable, Saving

OVER_THE_LIMIT = "More valuable changes take the policy's `max_rewrite`, or the free space in HDFS."
TOO_LARGE = "The rewrite would exceed the policy's `max_rewrite`, or the free space in HDFS."


@dataclass
class Allowance:
    rewrite: float
    disk: float

    def take(self, old_bytes: int, disk_bytes: int) -> bool:
        if fits := old_bytes <= self.rewrite and disk_bytes <= self.disk:
            self.rewrite -= old_bytes
            self.disk -= disk_bytes
        return fits


def decided(
    prospects: list[Prospect], valuation: Valuation, max_rewrite: int | None, free_bytes: int | None
) -> list[PlannedTable]:
    """The old files are kept, so all the new files must fit into the free space together."""

    def budget() -> Allowance:
        disk = math.inf if free_bytes is None else free_bytes * MOST_OF_FREE_SPACE
        return Allowance(max_rewrite or math.inf, disk)

    alone = {x.facts.name: _best(x, valuation, budget(), TOO_LARGE) for x in prospects}
    shared, found = budget(), []
    for each in sorted(prospects, key=lambda x: _order(alone[x.facts.name])):
        own = alone[each.facts.name]
        found.append(
            own if own.action == "none" else _best(each, valuation, shared, OVER_THE_LIMIT)
        )
    return sorted(found, key=_order)


def worth_measuring(prospects: list[Prospect], valuation: Valuation) -> list[Prospect]:
    """Return the tables whose logged queries could gain enough to be timed, by that gain."""

    def most(each: Prospect) -> Saving:
        # A conversion's gain is not known yet. It cannot exceed the whole time of the scan.
        now = each.stored
        best = now._replace(bytes=0, files=1) if each.allowed else _compacted(now, each.mergeable)
        return valuation.saving(valuation.predicted(now, best), each.demand, now, best, 1)

    gains = [(most(x), x) for x in prospects if x.demand.runs and not x.facts.is_transactional]
    worthy = [x for x in gains if x[0].seconds_per_query >= WORTH_MEASURING_SECONDS]
    return [each for _, each in sorted(worthy, key=lambda x: -(x[0].query_hours or 0))]


def _order(table: PlannedTable) -> tuple[object, ...]:
    saving = table.saving or Saving()
    gains = saving.query_hours or 0, saving.seconds_per_query, saving.namenode_objects
    return table.action == "none", *(-each for each in gains), table.name


def _best(each: Prospect, valuation: Valuation, budget: Allowance, no_room: str) -> PlannedTable:
    facts = each.facts
    table = PlannedTable(
        name=facts.name,
        evidence=each.evidence,
        format=facts.format,
        files=facts.files,
        bytes=facts.bytes,
        logged_runs=each.demand.runs if valuation.months else None,
    )
    if (new := each.conversion) and budget.take(facts.bytes, new.stored.bytes * each.copies):
        _convert(table, each, new, valuation)
    else:
        by_gain = sorted(each.mergeable, key=lambda x: x.bytes / max(1, x.files - x.merged))
        chosen = [x for x in by_gain if budget.take(x.bytes, x.bytes * each.copies)]
        if chosen:
            _compact(table, each, chosen, valuation)
        else:
            table.reason = no_room if each.mergeable else each.no_compaction
        why_not = f"It is not converted. {no_room}" if new else each.no_conversion
        table.reason += f" {why_not}" if why_not and why_not != table.reason else ""
    if each.spec and table.action != "none":
        table.definition, table.baseline = each.spec.digest, each.demand.baseline
    return table


def _convert(table: PlannedTable, each: Prospect, new: NewLayout, valuation: Valuation) -> None:
    # The cost model takes a row format and ORC to have the same size, which understates the gain.
    gain = new.gain or valuation.predicted(each.stored, new.stored._replace(bytes=table.bytes))
    table.action, table.basis = "convert", new.basis
    table.layout = LayoutDefinition.model_validate(new.storage.choices)
    table.files_afterwards = new.stored.files
    table.saving = valuation.saving(gain, each.demand, each.stored, new.stored, each.copies)
    table.cost = valuation.cost(each.stored, new.stored, each.copies)
    table.cost.seconds = new.seconds or table.cost.seconds
    table.reason = (
        f"In the new layout, the logged queries took {gain.after:.2g} s in place of "
        f"{gain.before:.2g} s."
        if new.gain
        else f"The table is stored as {table.format}, so every query reads all its columns."
    )


def _compact(
    table: PlannedTable, each: Prospect, chosen: list[Mergeable], valuation: Valuation
) -> None:
    now, after = each.stored, _compacted(each.stored, chosen)
    gain, table.basis = valuation.predicted(now, after), "predicted"
    if (timed := each.measured_compaction) and timed.gain:
        share = min(1, (now.files - after.files) / max(1, now.files - timed.stored.files))
        before, whole, cpu_saved, runs = timed.gain
        gain = timed.gain._replace(
            after=before - share * (before - whole), cpu_saved=share * cpu_saved, runs=runs
        )
        table.basis = timed.basis
    old = Stored(now.format, sum(x.bytes for x in chosen), sum(x.files for x in chosen))
    new = old._replace(files=sum(x.merged for x in chosen))
    table.action, table.partitions = "compact", sorted(x.partition for x in chosen)
    table.files_afterwards = after.files
    table.saving = valuation.saving(gain, each.demand, now, after, each.copies)
    table.cost = valuation.cost(old, new, each.copies)
    table.reason = f"Compaction would merge {old.files:,} small files into {new.files:,}."
    if left := each.left + len(each.mergeable) - len(chosen):
        waiting = "1 more partition waits" if left == 1 else f"{left:,} more partitions wait"
        table.reason += f" {waiting} for a later plan."


def _compacted(now: Stored, chosen: list[Mergeable]) -> Stored:
    return now._replace(files=now.files - sum(x.files - x.merged for x in chosen))
