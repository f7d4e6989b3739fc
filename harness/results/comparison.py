"""What changed between a base run and a new run, and whether that is a regression."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple

from harness.errors import InputError
from harness.results import differences, timing
from harness.results.model import Cell, MeasuredLayout, Measurement, Result
from harness.results.statistics import THRESHOLD
from harness.results.timing import Drift, Speed, Timing

# Drift is the change in the machine's speed. A large drift is reported, and may hide a regression
# if a setting or a version changed too. A huge drift may hide one in any case.
LARGE_DRIFT, HUGE_DRIFT = 1.25, 1.75
Figure = Literal["bytes read", "file count", "size"]


class GateOutcome(StrEnum):
    REGRESSION = "regression"
    NONE = "no regression"
    UNDECIDED = "cannot tell"


class Growth(NamedTuple):
    what: Figure
    before: int
    after: int


@dataclass(frozen=True)
class CellChange:
    cell: Cell
    base: Measurement | None
    new: Measurement | None
    timing: Timing | None  # None if the times cannot be compared
    speed: Speed | None  # None if the measurement is new, or its answer is wrong

    @property
    def fault(self) -> str | None:
        if self.new and not self.new.is_right:
            return "the answer is wrong" if self.new.answer == "mismatch" else "the query failed"
        if self.base and not (self.new and self.new.seconds):
            was_run = self.new and self.new.samples
            return "all timed runs were discarded" if was_run else "it is missing from the new run"
        return None

    @property
    def bytes_read(self) -> tuple[int | None, int | None] | None:
        """The bytes read in the base run and in the new run, if both timed the query."""
        if self.base and self.base.is_timed and self.new and self.new.is_timed:
            return self.base.bytes_read, self.new.bytes_read
        return None

    @property
    def growths(self) -> list[Growth]:
        return _growths("bytes read", *read) if (read := self.bytes_read) else []

    @property
    def fails(self) -> bool:
        return bool(self.fault or self.growths or self.speed == Speed.SLOWER)


@dataclass(frozen=True)
class LayoutChange:
    base: MeasuredLayout
    new: MeasuredLayout

    @property
    def growths(self) -> list[Growth]:
        return [
            *_growths("file count", self.base.files, self.new.files),
            *_growths("size", self.base.bytes, self.new.bytes),
        ]


@dataclass(frozen=True)
class Comparison:
    base: Result
    new: Result
    cells: list[CellChange]
    layouts: list[LayoutChange]
    unlike: list[str]  # how the machines differ; times are compared only if this is empty
    drifts: dict[str, Drift]  # by engine
    # A change that slows every query also slows the control query, and looks like a slow machine.
    doubtful_drift: float | None

    @property
    def outcome(self) -> GateOutcome:
        has_grown = any(layout.growths for layout in self.layouts)
        if has_grown or any(cell.fails for cell in self.cells) or not self.new.run.complete:
            return GateOutcome.REGRESSION
        is_settled = any(cell.speed for cell in self.cells) and not self.unclear
        return GateOutcome.NONE if is_settled else GateOutcome.UNDECIDED

    @property
    def unclear(self) -> list[CellChange]:
        return [change for change in self.cells if change.speed == Speed.UNCLEAR]

    @property
    def runs_to_settle(self) -> int | None:
        timings = (x.timing for x in self.cells if x.timing and x.timing.speed == Speed.UNCLEAR)
        return max((each.runs_to_settle for each in timings), default=None)


def compare(base: Result, new: Result) -> Comparison:
    if difference := differences.of_job(base, new):
        raise InputError(difference)
    unlike = differences.of_machine(base.environment, new.environment)
    before, after = ({each.cell: each for each in run.measurements} for run in (base, new))
    timed = [c for c in before if c in after and before[c].is_timed and after[c].is_timed]
    drifts: dict[str, Drift] = {}
    timings: dict[Cell, Timing] = {}
    for control in [] if unlike else new.controls:
        old = base.control(control.engine)
        pairs = {c: (before[c], after[c]) for c in timed if c.engine == control.engine}
        if pairs and old and old.sql == control.sql and old.seconds and control.seconds:
            drifts[control.engine], judged = timing.judge(pairs, (old, control))
            timings |= judged
    most = max((drift.ratio for drift in drifts.values()), default=1)
    has_changed = differences.of_software(base.environment, new.environment)
    doubtful = most if most > (LARGE_DRIFT if has_changed else HUGE_DRIFT) else None

    def speed(cell: Cell) -> Speed | None:
        if judged := timings.get(cell):
            return Speed.UNCLEAR if doubtful and judged.speed != Speed.SLOWER else judged.speed
        was_due = before[cell].is_right if cell in before else not base.run.complete
        return Speed.UNCLEAR if was_due and cell in after and after[cell].is_timed else None

    cells = [
        CellChange(c, before.get(c), after.get(c), timings.get(c), speed(c)) for c in before | after
    ]
    layouts = [
        LayoutChange(old, current)
        for old in base.layouts
        for current in new.layouts
        if old.label == current.label
    ]
    return Comparison(base, new, cells, layouts, unlike, drifts, doubtful)


def _growths(what: Figure, before: int | None, after: int | None) -> list[Growth]:
    if before is None or after is None or after <= before * THRESHOLD:
        return []
    return [Growth(what, before, after)]
