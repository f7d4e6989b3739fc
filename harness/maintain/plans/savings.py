"""Turns a change's effect on one query into what it saves in a month, and prices the rewrite."""

from dataclasses import dataclass, field
from typing import NamedTuple

from harness.connect.hdfs import FolderUsage
from harness.history.query_log import Logged
from harness.history.usage import TableUse
from harness.maintain.plans.records import digest
from harness.predict.costs import CostModel
from harness.results import payoff
from harness.results.plan import LoggedTime, RewriteCost, Saving
from harness.results.policy import Prices

ONE_CORE = CostModel(cores=1)
MONTH_DAYS, HOUR_SECONDS, TERABYTE = 30, 3600, 10**12
MOST_FOLLOWED = 50  # queries of a table, whose times a later plan compares


class Stored(NamedTuple):
    format: str
    bytes: int
    files: int

    @property
    def objects(self) -> int:
        return FolderUsage(self.files, self.bytes, 0).objects


class QueryGain(NamedTuple):
    """The mean query on a table, before and after a change."""

    before: float
    after: float
    cpu_saved: float
    runs: float | None = None  # the logged runs that it holds for; by default all of them


@dataclass(frozen=True)
class Demand:
    """The logged reads of a table. A join's time is divided equally among its tables."""

    runs: float = 0
    seconds: float | None = None  # these two are means, of the runs for which the log gives them
    cpu_seconds: float | None = None
    baseline: dict[str, LoggedTime] = field(default_factory=dict)


def demand_of(reads: list[TableUse]) -> Demand:
    timed = [x for x in reads if x.logged.timed_runs]
    counted = [x for x in reads if x.logged.cpu_seconds]
    seconds = sum(x.logged.timed_seconds / len(x.reads) for x in timed)
    cpu = sum((x.logged.cpu_seconds or 0) / len(x.reads) for x in counted)
    return Demand(
        sum(x.logged.runs for x in reads),
        seconds / sum(x.logged.timed_runs for x in timed) if timed else None,
        cpu / sum(x.logged.runs for x in counted) if counted else None,
        {
            key_of(x.logged): LoggedTime(runs=x.logged.timed_runs, seconds=x.logged.timed_seconds)
            for x in timed[:MOST_FOLLOWED]
        },
    )


def key_of(logged: Logged) -> str:
    """Identify a query across logs, without storing its text."""
    return digest(logged.engine, logged.database, logged.shape)


def months_of(days: float | None) -> float:
    """A log of less than a day counts as a whole day, and a log without times as a month."""
    return 1 if days is None else max(days, 1) / MONTH_DAYS


@dataclass(frozen=True)
class Valuation:
    model: CostModel
    months: float | None  # that the log covers; None without a log
    prices: Prices | None

    def predicted(self, before: Stored, after: Stored) -> QueryGain:
        cpu_saved = ONE_CORE.scan_seconds(*before) - ONE_CORE.scan_seconds(*after)
        return QueryGain(
            self.model.scan_seconds(*before), self.model.scan_seconds(*after), cpu_saved
        )

    def saving(
        self, gain: QueryGain, demand: Demand, before: Stored, after: Stored, copies: int
    ) -> Saving:
        """Limit the gain by the logged times, as real queries often read only a part of a table."""
        share, unlimited = 1 - gain.after / gain.before, gain.before - gain.after
        seconds = min(unlimited, share * demand.seconds, key=abs) if demand.seconds else unlimited
        cpu = gain.cpu_saved * seconds / unlimited if unlimited else 0
        cpu = min(cpu, share * demand.cpu_seconds, key=abs) if demand.cpu_seconds else cpu
        covered = min(1, gain.runs / demand.runs) if gain.runs and demand.runs else 1
        found = Saving(
            seconds_per_query=seconds * covered,
            bytes=before.bytes - after.bytes,
            namenode_objects=before.objects - after.objects,
        )
        if self.months:
            rate = demand.runs * covered / self.months / HOUR_SECONDS
            found.query_hours, found.cpu_hours = seconds * rate, cpu * rate
        if prices := self.prices:
            found.money = (
                (found.query_hours or 0) * prices.query_hour
                + (found.cpu_hours or 0) * prices.cpu_hour
                + found.bytes * copies / TERABYTE * prices.terabyte_month
            )
        return found

    def cost(self, old: Stored, new: Stored, copies: int) -> RewriteCost:
        """Predict rewriting the files `old` as `new`, with the reads that prove it."""

        def seconds(model: CostModel) -> float:
            reading = model.scan_seconds(*old) + model.scan_seconds(*new)
            writing = model.build_seconds(old.bytes, new.files, writers=new.files)
            return payoff.READS_OF_APPLY / 2 * reading + writing

        cpu_hours = seconds(ONE_CORE) / HOUR_SECONDS
        return RewriteCost(
            bytes=old.bytes,
            seconds=seconds(self.model) + payoff.SWITCH_SECONDS * (old.format != new.format),
            cpu_hours=cpu_hours,
            disk_bytes=new.bytes * copies,
            money=cpu_hours * self.prices.cpu_hour if self.prices else None,
        )
