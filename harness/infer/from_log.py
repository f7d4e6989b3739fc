"""Chooses a workload's queries from a query log: those that take most of the time."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from harness.errors import InputError
from harness.history import shapes, writers
from harness.history.meaning import UnmeasurableError
from harness.history.query_log import Log
from harness.history.usage import LogUsage, TableUse
from harness.history.warehouse import Warehouse
from harness.infer import examples
from harness.infer.choosing import ChosenQueries, Objection
from harness.infer.examples import LearntQuery
from harness.infer.queries import UserQuery
from harness.results.history import History, LeftOutStatement
from harness.sources import locations
from harness.sql.names import replace_tables
from harness.workload.names import words

SHARE_WANTED = 0.99  # of the time of the queries that can be measured
MOST_QUERIES, MOST_TRIED = 20, 100
SHOWN_CHARACTERS = 200


class LogChooser:
    def __init__(self, log: Log, warehouse: Warehouse) -> None:
        self._usage, self._warehouse = LogUsage(log, warehouse), warehouse
        self._tables: list[str] = []
        self._uses: list[TableUse] = []
        self._tried: list[tuple[LearntQuery, list[tuple[UserQuery, float]]]] = []
        self._left_out: list[LeftOutStatement] = []

    def for_files(self, source: Path, name: str | None) -> list[UserQuery]:
        """Return the queries that read a table named after the source or one of its entries."""
        name = name and name.lower()
        wanted = {words((name or "").rpartition(".")[2] or source.name.partition(".")[0])}
        wanted |= locations.entries(source).keys() if source.is_dir() and not name else set()
        spellings = self._usage.spellings(wanted) | ({name} if name and "." in name else set())
        for spelling in spellings:
            self._warehouse.add(spelling)
        renamed = {}
        for bare in sorted({each.rpartition(".")[2] for each in spellings}):
            found = sorted(each for each in spellings if each.endswith(f".{bare}"))
            first, *others = [name] if name and name in found else found or [bare]
            if others:
                raise InputError(
                    f"The log has queries of {first} and of {others[0]}, and {source} could be "
                    f"either. Choose with --name, as in --name {first}."
                )
            renamed[first] = name or bare
        return self._gather(list(renamed) or sorted(wanted)[:5], renamed)

    def for_tables(self, tables: list[str], database: str) -> list[UserQuery]:
        return self._gather(tables, {})

    def choose(self, objection: Objection, tables: list[str]) -> ChosenQueries:
        queries, weights, shares = list[UserQuery](), dict[str, float](), {}
        covered, possible = 0.0, sum(learnt.seconds for learnt, _ in self._tried)
        for learnt, runs in self._tried:
            if len(weights) == MOST_QUERIES or covered >= SHARE_WANTED * possible > 0:
                self._leave_out(learnt.uses, "It takes little of the time.")
            elif reason := next(filter(None, (objection(query) for query, _ in runs)), None):
                self._leave_out(learnt.uses, _without_origin(reason, learnt))
                possible -= learnt.seconds
            else:
                name = f"q{len(weights) + 1:02d}"
                names = [name, *(f"{name}_{number}" for number in range(2, len(runs) + 1))]
                named = list(zip(names, runs, strict=True))
                queries += [replace(query, name=x) for x, (query, _) in named]
                if others := {x: round(share, 6) for x, (_, share) in named[1:]}:
                    shares[name] = others
                weights[name], covered = learnt.runs, covered + learnt.seconds
        self._require_any(bool(queries))
        history = self._history(covered)
        keys = {"weights": weights, "examples": shares}
        return ChosenQueries(queries, keys, self._notes(len(weights), history), history)

    def _gather(self, tables: list[str], renamed: dict[str, str]) -> list[UserQuery]:
        self._tables, self._uses, measurable = tables, self._usage.touching(tables), []
        for use in self._uses:
            if obstacle := self._obstacle(use):
                self._leave_out([use], f"It {obstacle}.")
            else:
                measurable.append(use)
        spelled = {old: ".".join(f"`{x}`" for x in new.split(".")) for old, new in renamed.items()}
        spelled = {old: new for old, new in spelled.items() if old != renamed[old]}
        for learnt in examples.joined(measurable, self._warehouse):
            if len(self._tried) == MOST_TRIED:
                self._leave_out(learnt.uses, "It takes little of the time.")
                continue
            try:
                runs = learnt.examples(self._warehouse)
            except UnmeasurableError as error:
                self._leave_out(learnt.uses, f"It {error}.")
                continue
            runs = [(x.with_text(replace_tables(x.text, spelled)), share) for x, share in runs]
            self._tried.append((learnt, runs))
        self._require_any(bool(self._tried))
        return [runs[0][0] for _, runs in self._tried]

    def _obstacle(self, use: TableUse) -> str | None:
        if use.is_ambiguous:
            return (
                "is ambiguous: its session shows no USE, and its tables could be in "
                f"{' or '.join(map(str, use.databases[:5]))}"
            )
        if use.reads.isdisjoint(self._tables):
            return f"writes {min(use.writes.intersection(self._tables))}, and does not read it"
        return use.obstacle

    def _leave_out(self, uses: list[TableUse], reason: str) -> None:
        logged = [use.logged for use in uses]
        self._left_out.append(
            LeftOutStatement(
                origin=logged[0].origin,
                statement=shapes.without_text(logged[0].shape)[:SHOWN_CHARACTERS],
                reason=reason,
                runs=sum(each.runs for each in logged),
                seconds=sum(each.seconds for each in logged),
            )
        )

    def _require_any(self, has_any: bool) -> None:
        tables = " or ".join(self._tables)
        if not self._uses:
            raise InputError(
                f"No query in the log reads {tables}. Use a log from another period or server, or "
                "give your queries with --queries."
            )
        if not has_any:
            listing = "".join(f"\n  {x.origin}: {x.reason}" for x in self._costliest()[:5])
            raise InputError(
                f"None of the log's statements on {tables} can be measured:{listing}\nGive your "
                "queries with --queries."
            )

    def _costliest(self) -> list[LeftOutStatement]:
        return sorted(self._left_out, key=lambda each: -each.seconds)

    def _history(self, covered: float) -> History:
        reads, engines = self._usage.reads(self._tables), Counter[str]()
        for use in reads:
            engines[use.logged.engine] += use.logged.seconds  # type: ignore[assignment]
        return History(
            days=self._usage.log.days,
            runs=sum(use.logged.runs for use in reads),
            seconds=sum(use.logged.seconds for use in self._uses),
            covered_seconds=covered,
            engines=dict(engines.most_common()),
            left_out=self._costliest(),
            tables={name: writers.table_history(self._usage, name) for name in self._tables},
        )

    def _notes(self, kept: int, history: History) -> list[str]:
        logged = [use.logged for use in self._uses]
        covered, total = history.covered_seconds, history.seconds
        # Rounding must not turn a part into the whole.
        share = min(covered / total, 0.99 if history.left_out else 1) if total else 1
        measure = "the runs"
        if is_timed := any(each.timed_runs for each in logged):
            measure = f"the time spent on {', '.join(self._tables)} "
            measure += f"({_seconds(covered)} of {_seconds(total)} s)"
        notes = [
            f"Kept {kept:,} of the log's {kept + len(history.left_out):,} different queries, which "
            f"cover {share:.0%} of {measure}. Each is weighted by how often it ran."
        ]
        if is_timed and (untimed := sum(x.runs - x.timed_runs for x in logged)):
            notes.append(
                f"Runs without a duration: {untimed:,.0f}. Each counts as its query's mean, or as "
                "1 s where the log times no run of the query."
            )
        passed_over = self._usage.log.passed_over.most_common()
        return notes + [f"Statements in the log that {x}: {n:,}." for x, n in passed_over]


def _without_origin(reason: str, learnt: LearntQuery) -> str:
    """Turn "ORIGIN: the …" or "ORIGIN does …" into a sentence that stands beside the origin."""
    for use in learnt.uses:
        reason = reason.replace(f"{use.logged.origin}: ", "").replace(use.logged.origin, "It")
    return reason[:1].upper() + reason[1:]


def _seconds(seconds: float) -> str:
    return f"{seconds:,.1f}".removesuffix(".0")
