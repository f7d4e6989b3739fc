"""Compares what earlier plans promised with the times that a newer query log shows."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, tzinfo
from functools import cache

from harness.history.logs.entry import LogEntry
from harness.history.query_log import Logged
from harness.maintain.plans.records import AppliedChange, TableRecord
from harness.maintain.plans.savings import key_of
from harness.results.plan import EarlierChange, LoggedTime, PlanAction
from harness.results.status import KeptCopy

FEWEST_RUNS = 3  # before the change, and after it
NOTICEABLE = 1.25  # a shared cluster's times vary more than a benchmark's
Followed = tuple[str, PlanAction]


class Review:
    """Watches the runs of a log as it is read, since the log itself keeps only their totals."""

    def __init__(self, records: Mapping[str, TableRecord], server_zone: tzinfo) -> None:
        self._zone, self._key_of = server_zone, cache(key_of)
        self._changes = {
            (table, action): change
            for table, record in sorted(records.items())
            for action, change in record.applied.items()
            if not change.is_undone
        }
        self._by_query = defaultdict[str, list[Followed]](list)
        for followed, change in self._changes.items():
            for query in change.baseline:
                self._by_query[query].append(followed)
        self._since = {x: defaultdict[str, LoggedTime](LoggedTime) for x in self._changes}

    def watch(self, logged: Logged, entry: LogEntry) -> None:
        if not (self._by_query and entry.started) or entry.seconds is None:
            return
        # HiveServer2 logs its local time, and the other engines log UTC.
        started = entry.started.replace(tzinfo=self._zone if entry.engine == "hive" else UTC)
        for followed in self._by_query.get(query := self._key_of(logged), ()):
            if started > self._changes[followed].at:
                self._since[followed][query].runs += entry.runs
                self._since[followed][query].seconds += entry.seconds

    def changes(self, kept: list[KeptCopy], options: str) -> Iterator[EarlierChange]:
        """`options`, such as `--cluster FILE`, end each command."""
        undoable = defaultdict[str, list[str | None]](list)
        for copy in (each for each in kept if each.can_be_undone):
            undoable[copy.table].append(copy.plan)
        for (table, action), change in self._changes.items():
            if change.is_pending and change.plan not in undoable[table]:
                continue
            found = EarlierChange(name=table, action=action, applied=change.at, verdict="unknown")
            _compare(found, change, self._since[table, action])
            if change.plan in (plans := undoable[table]):
                found.undo = f"harness undo --table {table}{options}"
                found.later_changes = len(plans) - 1 - plans.index(change.plan)
            yield found


def _compare(found: EarlierChange, change: AppliedChange, since: dict[str, LoggedTime]) -> None:
    """Weight each query by its runs since the change, so that another mix is not seen as a gain."""
    found.runs, before = sum(x.runs for x in since.values()), change.baseline
    if not before:
        found.reason = "Its plan had no logged times of the table's queries."
    elif min(found.runs, sum(before[query].runs for query in since)) < FEWEST_RUNS:
        found.reason = (
            f"It takes {FEWEST_RUNS} dated and timed runs of the same queries on each side of the "
            "change, and the logs have fewer."
        )
    else:
        then = (
            sum(x.runs * before[q].seconds / before[q].runs for q, x in since.items()) / found.runs
        )
        now = sum(x.seconds for x in since.values()) / found.runs
        found.seconds_before, found.seconds_now = then, now
        # The promise was for the mean query of that log, so it counts as a share of the time.
        mean = sum(x.seconds for x in before.values()) / sum(x.runs for x in before.values())
        found.seconds_promised = then * max(0, 1 - change.seconds_per_query / mean) if mean else 0
        is_worse, is_better = now > then * NOTICEABLE, then > now * NOTICEABLE
        found.verdict = "worse" if is_worse else "better" if is_better else "unchanged"
