"""The page of `harness plan`: the total, the changes that give most of it, and their evidence."""

from collections.abc import Iterator
from itertools import accumulate

from harness.report import layout_words
from harness.report.document import (
    Bar,
    Bars,
    Block,
    Decision,
    Fact,
    Heading,
    Paragraph,
    Report,
    Table,
    Tone,
)
from harness.report.wording import ABSENT, anchor, count, day, hours, minute, seconds, size, some
from harness.results.plan import EarlierChange, PlannedTable, RewriteCost, Saving, WarehousePlan

MOST_BARS, MOST_SHOWN = 4, 20
MOST_OF_IT = 0.8
COLOURS = {"compact": 2, "convert": 3}
FIGURES = ["Query time a month", "CPU time a month", "Bytes", "NameNode objects", "Rewrite"]
SAVINGS = Paragraph("The figures are what each change saves, beside the size of its rewrite.")


def report(plan: WarehousePlan) -> Report:
    changes, others = plan.changes, [x for x in plan.tables if x.action == "none"]
    summary: list[Block] = (
        [Heading("Changes"), SAVINGS, overview(changes[:MOST_SHOWN])] if changes else []
    )
    summary += _earlier(plan.earlier)
    details: list[Block] = []
    if changes[MOST_SHOWN:]:
        details += [Heading("Further changes"), overview(changes[MOST_SHOWN:])]
    if changes:
        details += [Heading("Evidence"), *(x for table in changes for x in _evidence(plan, table))]
    if others:
        rows = [[table.name, table.reason] for table in others]
        links = {x.name: f"{x.evidence}/report.html" for x in others if x.evidence}
        details += [
            Heading("Tables that stay as they are"),
            Table(["Table", "Reason"], rows, sentences=["Reason"], links=links),
        ]
    details += [Heading("Method"), *map(Paragraph, _method(plan))]
    records = [
        table.model_dump(include={"name", "action", "reason", "basis", "files", "bytes"})
        | {f"saving_{key}": value for key, value in table.saving or Saving()}
        | {f"cost_{key}": value for key, value in table.cost or RewriteCost()}
        for table in plan.tables
    ]
    title = f"Maintenance plan of {day(plan.created)}"
    return Report(title, _decision(plan), list(_notes(plan)), summary, details, records)


def overview(changes: list[PlannedTable]) -> Table:
    def row(table: PlannedTable) -> list[str]:
        saving, cost = table.saving or Saving(), table.cost or RewriteCost()
        figures = hours(saving.query_hours), hours(saving.cpu_hours), _bytes(saving.bytes)
        more = f"{saving.namenode_objects:,}", size(cost.bytes)
        return [table.name, table.action, str(table.basis), *figures, *more]

    links = {table.name: f"#{anchor(table.name)}" for table in changes}
    header = ["Table", "Action", "Basis", *FIGURES]
    return Table(header, list(map(row, changes)), FIGURES, links=links)


def _decision(plan: WarehousePlan) -> Decision:
    changes, saving, cost = plan.changes, plan.saving, plan.cost
    worse = [each.name for each in plan.earlier if each.verdict == "worse"]
    alarm = f" An earlier change made {some(worse)} slower." if worse else ""
    tone: Tone = "bad" if worse else "good"
    if not changes:
        facts = [Fact("Tables", f"{len(plan.tables):,}", "each with its reason below")]
        return Decision(f"No table is to be changed.{alarm}", tone, facts)
    gain = f"{saving.namenode_objects:,} NameNode objects"
    facts = []
    if saving.query_hours:
        gain = f"{hours(saving.query_hours)} of query time a month"
        facts.append(Fact("CPU time saved", hours(saving.cpu_hours), "a month, at the log's rate"))
    objects = f"and {saving.namenode_objects:,} NameNode objects"
    facts.append(Fact("Storage saved", _bytes(saving.bytes), objects))
    if saving.money is not None:
        once = f"for {_money(plan, cost.money)} once"
        facts.append(Fact("Money saved", f"{_money(plan, saving.money)} a month", once))
    effort = f"takes {hours(cost.cpu_hours)} of CPU time, and {size(cost.disk_bytes)} of disk space"
    facts.append(Fact("Rewrite", size(cost.bytes), effort))
    headline = f"Changing {len(changes):,} of {count(len(plan.tables), 'table')} would save {gain}."
    return Decision(headline + alarm, tone, facts, _chart(plan), _reservation(plan))


def _ranked(plan: WarehousePlan) -> list[tuple[PlannedTable, float]]:
    """Return the changes with their savings, largest first: in hours, if any time is saved."""
    saves_time = bool(plan.saving.query_hours)

    def value(saving: Saving) -> float:
        return (saving.query_hours or 0) if saves_time else saving.namenode_objects

    valued = [(table, value(table.saving or Saving())) for table in plan.changes]
    return sorted(valued, key=lambda pair: -pair[1])


def _chart(plan: WarehousePlan) -> Bars:
    leaders = _ranked(plan)[:MOST_BARS]
    bars = [Bar(f"{x.action} {x.name}", value, COLOURS[x.action]) for x, value in leaders]
    if plan.saving.query_hours:
        return Bars("Query time saved in a month", "hours", bars)
    return Bars("NameNode objects saved", "count", bars)


def _reservation(plan: WarehousePlan) -> str:
    changes = plan.changes
    measured = sum(table.basis != "predicted" for table in changes)
    basis = f"The saving is measured for {count(measured, 'table')}, and predicted for the rest."
    if measured in (0, len(changes)):
        basis = "The savings in time were measured." if measured else "The savings are predicted."
    values = [value for _, value in _ranked(plan)]
    if (total := sum(values)) <= 0 or len(changes) < 2:
        return basis
    shares = [each / total for each in accumulate(values[:MOST_BARS])]
    at = next((at for at, share in enumerate(shares) if share >= MOST_OF_IT), len(shares) - 1)
    first = f"The first {at + 1} changes give" if at else "The first change gives"
    return f"{first} {min(1, shares[at]):.0%} of the saving. {basis}"


def _notes(plan: WarehousePlan) -> Iterator[str]:
    for each in (x for x in plan.earlier if x.verdict == "worse"):
        yield (
            f"Since the change of {minute(each.applied)}, the queries on {each.name} take "
            f"{seconds(each.seconds_now or 0)} in place of {seconds(each.seconds_before or 0)}. "
            + _how_to_undo(each)
        )
    if not plan.has_log:
        yield "Without --query-log, the saving in query time is unknown, and nothing is measured."


def _how_to_undo(change: EarlierChange) -> str:
    if not change.undo:
        return "Its old files are gone, so it cannot be rolled back."
    if later := change.later_changes:
        return (
            f"To roll it back together with the {count(later, 'change')} made since, run "
            f"`{change.undo}` {later + 1} times."
        )
    return f"To roll it back, run `{change.undo}`."


def _earlier(changes: list[EarlierChange]) -> Iterator[Block]:
    def row(each: EarlierChange) -> list[str]:
        times = each.seconds_before, each.seconds_promised, each.seconds_now
        shown = (ABSENT if x is None else seconds(x) for x in times)
        verdict = f"{each.verdict}. {each.reason}" if each.reason else each.verdict
        return [
            each.name,
            f"{each.action}, {day(each.applied)}",
            f"{each.runs:,.0f}",
            *shown,
            verdict,
        ]

    if changes:
        header = ["Table", "Change", "Runs since", "Before", "Promised", "Now", "Verdict"]
        order = ["worse", "unchanged", "better", "unknown"]
        rows = list(map(row, sorted(changes, key=lambda each: order.index(each.verdict))))
        yield Heading("Earlier changes")
        yield Table(header, rows, header[2:6], sentences=["Verdict"])


def _evidence(plan: WarehousePlan, table: PlannedTable) -> Iterator[Block]:
    saving, cost = table.saving or Saving(), table.cost or RewriteCost()
    now = f"{size(table.bytes)} of {table.format} in {count(table.files, 'file')}"
    afterwards = (
        f"{size(table.bytes - saving.bytes)} in {count(table.files_afterwards or 0, 'file')}"
    )
    runs = "" if table.logged_runs is None else f", for {table.logged_runs:,.0f} logged runs"
    effort = f"{seconds(cost.seconds)}, and {size(cost.disk_bytes)} of disk space"
    rows = [
        ["Now", now],
        ["Afterwards", afterwards + (f": {layout_words.of(table.layout)}" if table.layout else "")],
        ["Saving per query", f"{seconds(saving.seconds_per_query)}, {table.basis}{runs}"],
        ["Predicted rewrite", f"{size(cost.bytes)} in about {effort}"],
    ]
    if saving.money is not None:
        rows.append(
            ["Money", f"{_money(plan, saving.money)} a month, for {_money(plan, cost.money)}"]
        )
    links = {}
    if table.evidence:
        rows.append([label := "Measurement", "The times and the checked answers of each query"])
        links[label] = f"{table.evidence}/report.html"
    yield Heading(table.name, 3, is_target=True)
    yield Paragraph(table.reason)
    yield Table(["What", "Figure"], rows, links=links)


def _method(plan: WarehousePlan) -> Iterator[str]:
    if plan.has_log:
        period = "The query log has no times, so it counts as one month."
        if plan.days is not None:
            period = f"The query log covers {plan.days:,.1f} days, and a month has 30."
        if plan.days is not None and plan.days < 1:
            period = "The query log covers less than a day, and counts as one day of a month of 30."
        yield period
    yield (
        "A predicted saving comes from the table's format, size and number of files, and is "
        "limited by the logged times. A measured saving comes from timing the queries on a copy."
    )
    free = f" HDFS has {size(plan.free_bytes)} free." if plan.free_bytes is not None else ""
    yield (
        f"The old files are kept for {hours(plan.policy.keep / 3600)}, so that `harness undo` can "
        f"restore them. Storage is saved only after that.{free}"
    )


def _bytes(saved: int) -> str:
    return size(saved) if saved >= 0 else f"−{size(-saved)}"


def _money(plan: WarehousePlan, amount: float | None) -> str:
    currency = plan.policy.prices.currency if plan.policy.prices else ""
    return f"{amount or 0:,.{0 if abs(amount or 0) >= 100 else 2}f} {currency}".strip()
