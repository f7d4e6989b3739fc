"""The flow of `harness plan`: predict for every table, and then measure the most valuable."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from harness import interruption, progress
from harness.cluster.target import Target
from harness.connect.hive import Hive, QueryError, UnreachableError
from harness.errors import NoRoomError, TableRefusedError, TimeLimitError, UnavailableError
from harness.history import query_log
from harness.history.usage import LogUsage
from harness.history.warehouse import Warehouse
from harness.interruption import TimeUp
from harness.maintain import changes, inventory, refusals, status
from harness.maintain.plans import records, savings, selection
from harness.maintain.plans.inspection import Prospector
from harness.maintain.plans.prospects import NewLayout, Prospect
from harness.maintain.plans.records import FruitlessTrial, TableRecord
from harness.maintain.plans.review import Review
from harness.maintain.session import MaintenanceSession
from harness.predict.costs import CostModel
from harness.results.model import Result
from harness.results.plan import WarehousePlan
from harness.results.policy import Policy, is_matched
from harness.results.survey import TableFacts
from harness.run import trial

EVIDENCE_FOLDER = "evidence"
LEAST_TRIAL_SECONDS = 90
TRIAL_SHARE = 0.85  # of the time that is left. The rest is for checking the table's files
IN_PROGRESS = "A change of the table is in progress, or was interrupted. `apply` then finishes it."
OUT_OF_TIME = "The time limit ended before a conversion was measured."


@dataclass(frozen=True)
class PlanRequest:
    databases: list[str]
    logs: list[Path]
    policy: Policy
    allows_predicted: bool
    deadline: float  # on the monotonic clock
    options: str  # such as ` --cluster FILE`, for the commands that the plan names


class Planner:
    def __init__(self, request: PlanRequest, target: Target, session: MaintenanceSession) -> None:
        """Survey the tables, and predict what each change would save."""
        self._request, self._target, self._session = request, target, session
        cluster, policy = session.cluster, request.policy
        known, pending = records.read_all(cluster), status.of(cluster)
        review = Review({x: y for x, y in known.items() if self._covers(x)}, _zone(session.hive))
        self._log = log = query_log.read(request.logs, review.watch) if request.logs else None
        self._valuation = savings.Valuation(
            CostModel(cores=cluster.environment.cores or CostModel.cores),
            savings.months_of(log.days) if log else None,
            policy.prices,
        )
        self._prospects = self._surveyed(known, {x.table for x in pending.in_progress})
        self._plan = WarehousePlan(
            id=uuid.uuid4().hex,
            created=datetime.now(UTC),
            address=cluster.environment.address,
            policy=policy,
            has_log=bool(log),
            days=log.days if log else None,
            free_bytes=cluster.hdfs().free_bytes(),
            tables=[],
            earlier=list(review.changes(pending.kept, request.options)),
        )

    def plan(self) -> WarehousePlan:
        """Return the plan as far as it is known."""
        limits = self._request.policy.max_rewrite, self._plan.free_bytes
        tables = selection.decided(self._prospects, self._valuation, *limits)
        return self._plan.model_copy(update={"tables": tables})

    def measure(self, folder: Path) -> Iterator[tuple[Path, Result]]:
        """Use the time that is left. Yield each measurement, once the plan has taken it in."""
        for each in selection.worth_measuring(self._prospects, self._valuation):
            if self._seconds_left < max(LEAST_TRIAL_SECONDS, each.needs_seconds):
                each.no_conversion = OUT_OF_TIME if each.allowed else each.no_conversion
            elif result := self._tried(
                each, evidence := folder / EVIDENCE_FOLDER / each.facts.name
            ):
                each.evidence = evidence.relative_to(folder).as_posix()
                yield evidence, result
        for each in self._prospects:
            if (new := each.conversion) and not new.gain and self._seconds_left > 0:
                with self._setbacks(each, is_trial=False):
                    self._check(each, new)

    def _surveyed(self, known: dict[str, TableRecord], busy: set[str]) -> list[Prospect]:
        request, session, found = self._request, self._session, {}
        usage = LogUsage(self._log, Warehouse.on(session.hive)) if self._log else None
        prospector, seen = Prospector(request.policy, usage, request.allows_predicted), set()

        def is_wanted(name: str) -> bool:
            seen.add(name)
            return request.policy.covers(name) and name not in busy

        for facts, contents in inventory.walk(session, request.databases, is_wanted):
            record = known.get(facts.name) or TableRecord()
            try:
                found[facts.name] = prospector.of(facts, contents, record)
            except UnreachableError:
                raise
            except Exception as error:  # no table may cost the others their plan
                facts.error = refusals.in_one_line(error)
                found[facts.name] = prospector.of(facts, None, record)
        for name in (seen | set(filter(self._covers, busy))) - found.keys():
            if name in busy or not request.policy.covers(name):  # the others are views
                reason = IN_PROGRESS if self._covers(name) else "The policy leaves the table out."
                found[name] = Prospect(TableFacts(name=name), no_compaction=reason)
        for pattern in {*request.policy.include, *request.policy.exclude} - {"*"}:
            if not any(is_matched(name, [pattern]) for name in seen):
                progress.warn(f"The policy's pattern {pattern} matches none of the tables.")
        if changing := [x for x in found.values() if x.mergeable or x.allowed]:
            with progress.step("Looking for shared folders"):
                tables = session.owners.current(session.hive)
            for each in changing:
                each.check_other_tables(tables)
        return list(found.values())

    def _tried(self, each: Prospect, folder: Path) -> Result | None:
        assert self._log
        progress.say(f"Measuring {each.facts.name}")
        self._session.disconnect()  # the measurement needs its containers
        deadline, result = time.monotonic() + TRIAL_SHARE * self._seconds_left, None
        with self._setbacks(each, is_trial=True):
            result = trial.measured(each, self._log, self._target, folder, deadline)
            new = trial.recommended(result, each.stored.format)
            if each.kind_of(new.storage) == "compact":
                each.measured_compaction = new
                raise TableRefusedError(
                    "No conversion was measured to gain more than a compaction."
                )
            self._check(each, new)
            each.conversion = new
        return result

    def _check(self, each: Prospect, new: NewLayout) -> None:
        """Make the checks of `apply`, which read the files for values that would be lost."""
        assert each.spec
        with (
            interruption.after(self._seconds_left),
            changes.open_in(self._session, each.facts.name, "plan") as locked,
        ):
            locked.plan_layout(each.spec.digest, new.storage, False, new.stored.bytes)

    @contextmanager
    def _setbacks(self, each: Prospect, is_trial: bool) -> Iterator[None]:
        """Make any error the table's reason. Only a lasting cause is remembered."""
        started = time.monotonic()
        try:
            yield
        except UnreachableError:
            raise
        except (TimeUp, TimeLimitError):
            self._session.disconnect()
            if is_trial:
                self._remember(each, OUT_OF_TIME, 2 * (time.monotonic() - started))
                each.no_conversion = OUT_OF_TIME if each.allowed else each.no_conversion
        except Exception as error:
            reason = refusals.in_one_line(error)
            if not isinstance(error, TableRefusedError):
                reason = f"A conversion could not be checked. {reason}"
            if each.allowed:
                if not isinstance(error, UnavailableError | NoRoomError | QueryError):
                    self._remember(each, reason)
                each.refuse_conversion(reason)

    def _remember(self, each: Prospect, reason: str, needs_seconds: float | None = None) -> None:
        """Let the next plans spend their time on other tables."""
        with records.edited(self._session.cluster, each.facts.name) as record:
            record.trial = FruitlessTrial(
                question=each.question,
                bytes=each.facts.bytes,
                reason=reason,
                needs_seconds=needs_seconds,
            )

    def _covers(self, table: str) -> bool:
        databases = self._request.databases
        is_inside = not databases or table.partition(".")[0] in databases
        return is_inside and self._request.policy.covers(table)

    @property
    def _seconds_left(self) -> float:
        return self._request.deadline - time.monotonic()


def _zone(hive: Hive) -> tzinfo:
    """Return the time zone in which HiveServer2 writes its log."""
    with suppress(ZoneInfoNotFoundError, ValueError):
        return ZoneInfo(hive.setting("system:user.timezone") or "UTC")
    return UTC
