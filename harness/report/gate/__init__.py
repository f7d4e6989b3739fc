"""The report of a comparison."""

from collections.abc import Iterator
from pathlib import Path

from harness.report.document import JunitCase, Report
from harness.report.gate import alarms, evidence
from harness.report.gate.decision import decision, verdict
from harness.report.notes import about_flags, about_machine, about_other_work
from harness.report.wording import change, count, some
from harness.results.comparison import LARGE_DRIFT, CellChange, Comparison
from harness.results.model import Measurement
from harness.results.timing import Speed


def report(
    comparison: Comparison,
    places: tuple[Path, Path] = (Path("base"), Path("new")),
    strict: bool = False,
) -> Report:
    """Build the report. `places` are the runs' folders. `strict` fails inconclusive JUnit cases."""
    dataset, notes = comparison.new.dataset, list(_notes(comparison))
    origin = " (generated data)" if dataset.origin == "generated" else ""
    return Report(
        title=f"{dataset.name}{origin}: {verdict(comparison)}",
        decision=decision(comparison, places, notes),
        notes=notes,
        summary=list(evidence.blocks(comparison, places)),
        records=[_record(comparison, each) for each in comparison.cells],
        checks=list(_checks(comparison, strict)),
    )


def _notes(comparison: Comparison) -> Iterator[str]:
    if comparison.unlike:
        yield (
            f"The environments differ ({'; '.join(comparison.unlike)}), so times are not checked. "
            f"The report shows each layout's speed-up over {comparison.new.base} in its own run "
            "instead. Bytes read, file count and size are still checked."
        )
    for engine, drift in comparison.drifts.items():
        if max(drift.control, 1 / drift.control) > LARGE_DRIFT:
            yield (
                f"The control query on {engine} was {change(drift.control)} as in the base run. "
                "Where the other queries changed with it, the change is attributed to the machine. "
                "A real change that affects every query would look the same."
            )
    for name, run in (("base", comparison.base), ("new", comparison.new)):
        doubts = [*about_other_work(run.run.other_work), *about_flags(run), *about_machine(run)]
        yield from (f"In the {name} run: {text}" for text in doubts)
    right = [(c, c.new) for c in comparison.cells if c.new and c.new.is_timed]
    if added := [str(c.cell) for c, _ in right if not c.speed]:
        yield f"The base run has no time to compare for {some(added)}."
    was_verified = ((c, new) for c, new in right if c.base and c.base.answer == "verified")
    if weaker := [str(c.cell) for c, new in was_verified if new.answer != "verified"]:
        yield f"The answer is no longer verified for {some(weaker)}. See the new run's report."
    if unmeasured := sum(None in (each.bytes_read or ()) for each in comparison.cells):
        yield f"Bytes read are missing, and not checked, in {count(unmeasured, 'measurement')}."


def _checks(comparison: Comparison, strict: bool) -> Iterator[JunitCase]:
    found = alarms.alarms(comparison)
    cause, remedy = alarms.doubt(comparison) or ("", "")
    unsure = f"{cause.capitalize()}. {remedy}." if cause else ""

    def check(subject: str, doubt: str = "") -> JunitCase:
        group = comparison.new.dataset.name
        if texts := [alarm.text for alarm in found if alarm.subject == subject]:
            return JunitCase(group, subject, "failure", "; ".join(texts))
        if doubt:
            return JunitCase(group, subject, "failure" if strict else "skipped", doubt)
        return JunitCase(group, subject, "passed")

    for each in comparison.cells:
        looks = f" It looks {change(each.timing.ratio)}." if each.timing else ""
        yield check(str(each.cell), unsure + looks if each.speed == Speed.UNCLEAR else "")
    yield from (check(f"layout {each.new.label}") for each in comparison.layouts)
    yield check(alarms.WHOLE_RUN, unsure)


def _record(comparison: Comparison, each: CellChange) -> dict[str, object]:
    cell = each.cell
    layout = next((c for c in comparison.layouts if c.new.label == cell.label), None)
    found = [*alarms.of_cell(each), *(alarms.of_layout(layout) if layout else [])]

    def side(name: str, measured: Measurement | None) -> dict[str, object]:
        timed = measured if measured and measured.is_timed else None
        stored = getattr(layout, name, None)
        return {
            f"{name}_answer": measured and measured.answer,
            f"{name}_seconds": timed and timed.median,
            f"{name}_bytes_read": timed and timed.bytes_read,
            f"{name}_files": stored and stored.files,
            f"{name}_size": stored and stored.bytes,
        }

    return {
        "origin": comparison.new.dataset.origin,
        **cell._asdict(),
        **side("base", each.base),
        **side("new", each.new),
        "ratio": each.timing and round(each.timing.ratio, 4),
        "speed": each.speed or Speed.UNCLEAR,
        "alarms": "; ".join(alarm.text for alarm in found),
    }
