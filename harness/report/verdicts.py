"""How far a run's answers were checked, and the rows that differ from the reference answer."""

from collections import Counter
from collections.abc import Iterator

from harness.report.document import Block, Fact, Heading, Paragraph, Table
from harness.report.wording import listed, value
from harness.results.model import Measurement, Result

UNCHECKED = "unchecked"
MEANINGS = {
    "mismatch": "wrong",
    "failed": "failed",
    "disputed": "disputed",
    "consistent": "only consistent",
    UNCHECKED: "not checked, with nothing to compare",
}


def state(result: Result, cell: Measurement) -> str:
    """Return the answer's state, which is `unchecked` if there was nothing to compare it with."""
    is_alone = not any(
        other.query == cell.query and other.label != cell.label and other.answer != "failed"
        for other in result.measurements
    )
    is_checked = result.dataset.table and cell.layout != result.base
    return UNCHECKED if cell.answer == "consistent" and is_alone and not is_checked else cell.answer


def fact(result: Result) -> Fact:
    states = Counter(state(result, cell) for cell in result.measurements)
    total = len(result.measurements)
    so_far = "" if result.run.complete else " so far"
    if not total:
        return Fact("Answers", "None yet")
    is_whole = not any(query.unverified for query in result.queries)
    if states["consistent"] == total and result.dataset.table and is_whole:
        return Fact(
            "Answers", f"All {total} consistent{so_far}", "each agrees with the original table"
        )
    return tally(states, so_far)


def tally(states: Counter[str], so_far: str = "") -> Fact:
    if states["verified"] == (total := states.total()):
        return Fact("Answers", f"All {total:,} verified{so_far}", "against DuckDB")
    rest = [f"{states[name]:,} {meaning}" for name, meaning in MEANINGS.items() if states[name]]
    return Fact("Answers", f"{states['verified']:,} of {total:,} verified", listed(rest))


def problem(cell: Measurement) -> str:
    settings = " ".join(f"SET {name}={setting};" for name, setting in cell.cure.items())
    cure = f" This is a bug in Hive, which gives the right answer after {settings}"
    return (cell.error or "") + (cure if settings else "")


def blocks(result: Result) -> Iterator[Block]:
    if found := list(_findings(result)):
        yield Heading("Answers that are not verified")
        yield from found


def _findings(result: Result) -> Iterator[Block]:
    for query in result.queries:
        cells = [cell for cell in result.measurements if cell.query == query.name]
        if query.unverified and any(cell.answer == "consistent" for cell in cells):
            yield Paragraph(f"{query.name} cannot be verified because of {query.unverified}.")
        alike: dict[str, list[Measurement]] = {}
        for cell in (each for each in cells if each.difference):
            alike.setdefault(f"{cell.answer}{cell.difference}{cell.cure}", []).append(cell)
        for group in alike.values():
            yield from _difference(group, query.columns, len(result.run.engines) > 1)


def _difference(cells: list[Measurement], columns: list[str], by_engine: bool) -> Iterator[Block]:
    cell = cells[0]
    assert cell.difference
    where = listed(f"{x.label} ({x.engine})" if by_engine else x.label for x in cells)
    text = f"{cell.query} on {where}: {cell.answer}. {problem(cell)}"
    if cell.answer == "disputed":
        text += " All of the engine's answers agree, so the reference answer may be wrong."
    yield Paragraph(text)
    sides = (("the engine", cell.difference.found), ("the reference", cell.difference.expected))
    rows = [[side, *map(value, row)] for side, listing in sides for row in listing]
    if width := max(map(len, rows), default=0):
        names = [*columns, *(f"Column {n}" for n in range(len(columns) + 1, width))]
        yield Table(["From", *names][:width], [row + [""] * (width - len(row)) for row in rows])
