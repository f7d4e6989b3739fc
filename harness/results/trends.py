"""When a cell changed, over many runs of one job."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from math import inf, log
from statistics import median, pvariance
from typing import Literal

from harness.results import differences, statistics
from harness.results.comparison import compare
from harness.results.model import Cell, Measurement, Result
from harness.results.timing import Speed, Timing


@dataclass(frozen=True)
class Shift:
    """A change that has lasted to the latest run."""

    cell: Cell
    what: Literal["answer", "seconds", "bytes"]
    ratio: float  # after to before
    since: Result

    @property
    def is_worse(self) -> bool:
        return self.ratio > 1

    @property
    def urgency(self) -> tuple[bool, bool, float]:
        return self.is_worse, self.what != "bytes", abs(log(self.ratio))


@dataclass(frozen=True)
class Trend:
    runs: list[Result]  # oldest first
    shifts: list[Shift]
    unclear: list[Cell]  # whose seconds may have changed, for all that the samples say


def by_job(results: list[Result]) -> list[Trend]:
    """Runs on other rows or with other parameters are another job."""
    jobs: list[list[Result]] = []
    for result in sorted(results, key=lambda each: each.run.started):
        for job in jobs:
            if not any(differences.of_job(earlier, result) for earlier in job):
                job.append(result)
                break
        else:
            jobs.append([result])
    return list(map(_trend, jobs))


def _trend(runs: list[Result]) -> Trend:
    timings: dict[Cell, list[tuple[Result, Timing]]] = {}
    for run in runs[:-1]:
        for change in compare(run, runs[-1]).cells:
            if change.timing:
                timings.setdefault(change.cell, []).append((run, change.timing))
    shifts, unclear = [], []
    for latest in runs[-1].measurements:
        own = [(run, x) for run in runs for x in run.measurements if x.cell == latest.cell]
        against = timings.get(latest.cell, [])
        in_seconds = list(_in_seconds(latest.cell, against, runs[-1]))
        shifts += [*_in_answer(own), *in_seconds, *_in_bytes(own)]
        stayed = [timing.speed in (Speed.SAME, Speed.FASTER) for _, timing in against]
        if latest.is_right and not in_seconds and sum(stayed) <= len(stayed) / 2:
            unclear.append(latest.cell)
    return Trend(runs, shifts, unclear)


def _in_answer(own: list[tuple[Result, Measurement]]) -> Iterator[Shift]:
    if wrong := list(takewhile(lambda each: not each[1].is_right, reversed(own))):
        run, measurement = wrong[-1]
        yield Shift(measurement.cell, "answer", inf, run)


def _in_seconds(
    cell: Cell, against: list[tuple[Result, Timing]], latest: Result
) -> Iterator[Shift]:
    """It counts if the gate calls it against at least half of the runs before it."""
    if against:
        at, ratio = _step([*(1 / timing.ratio for _, timing in against), 1])
        speed = Speed.SLOWER if ratio > 1 else Speed.FASTER
        is_called = sum(timing.speed == speed for _, timing in against[:at]) >= at / 2
        if is_called and statistics.far_apart(ratio, 1):
            yield Shift(cell, "seconds", ratio, [*(run for run, _ in against), latest][at])


def _in_bytes(own: list[tuple[Result, Measurement]]) -> Iterator[Shift]:
    counts = [(run, each.bytes_read) for run, each in own if each.is_timed and each.bytes_read]
    if len(counts) > 1 and own[-1][1].is_timed:
        at, ratio = _step([count for _, count in counts])
        has_lasted = statistics.far_apart(counts[at - 1][1], counts[-1][1])
        if has_lasted and statistics.far_apart(ratio, 1):
            yield Shift(own[-1][1].cell, "bytes", ratio, counts[at][0])


def _step(levels: list[float]) -> tuple[int, float]:
    """Where one step fits the levels best, and how high it is."""
    logs = list(map(log, levels))

    def misfit(at: int) -> float:
        return sum(len(part) * pvariance(part) for part in (logs[:at], logs[at:]))

    at = min(range(1, len(levels)), key=misfit)
    return at, median(levels[at:]) / median(levels[:at])
