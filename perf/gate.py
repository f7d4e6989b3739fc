"""How often a comparison of two runs is right, on noise resampled from real runs."""

import csv
import random
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from itertools import count, permutations
from math import exp
from pathlib import Path
from statistics import median

from harness.results import storage, timing
from harness.results.model import Cell, Series, TimedRun
from harness.results.timing import Speed

HEADER = ["Measure", "5 timed runs", "10 timed runs"]
NOISE = Path(__file__).with_name("noise.csv")
CONTROL = Cell("", "hive", "", "tez")
MOMENT = datetime.now(UTC)
DRIFT = 0.1  # the standard deviation of the logarithm; more than the real runs have
BURSTS, BURST_LENGTH, BURST_FACTOR = 0.5, (2, 20), (1.3, 3)  # half of the runs get one

Run = dict[Cell, list[float]]  # seconds by round


def rows(trials: int = 2000) -> Iterator[list[str]]:
    for name, pairs in (("Real pairs", real_pairs), ("Resampled pairs", resampled_pairs)):
        found = [[judged(*pair) for pair in pairs(rounds, trials)] for rounds in (5, 10)]
        yield [f"{name}: false alarms", *(_runs(x, Speed.SLOWER) for x in found)]
        yield [f"{name}: cannot tell", *(_runs(x, Speed.UNCLEAR) for x in found)]
        yield [f"{name}: unclear measurements", *(f"{unclear(x):.0%}" for x in found)]
    few = trials // 4
    yield ["Smallest slowdown caught 9 times in 10", *(_smallest(n, few) for n in (5, 10))]
    for factor in (timing.MARGIN, 2):
        missed = [share(Speed.SAME, factor, rounds, few) for rounds in (5, 10)]
        yield [f"A slowdown of {factor}× is reported as no change", *(f"{x:.1%}" for x in missed)]


def real_pairs(rounds: int, _trials: int = 0) -> Iterator[tuple[Run, Run]]:
    """Pair every two real runs in both orders, using their first rounds."""
    firsts = [{cell: times[:rounds] for cell, times in run.items()} for run in _real()]
    return permutations(firsts, 2)


def resampled_pairs(rounds: int, trials: int) -> Iterator[tuple[Run, Run]]:
    chance = random.Random(rounds)
    for _ in range(trials):
        base, new = (_resampled(run, rounds, chance) for run in chance.sample(_real(), 2))
        yield base, new


def noise(rounds: int, chance: random.Random) -> Run:
    """Return the ratio of each timed run to the usual time of its query and layout."""
    run = _resampled(chance.choice(_real()), rounds, chance)
    return {cell: [x / _usual()[cell] for x in times] for cell, times in run.items()}


def judged(base: Run, new: Run) -> dict[Cell, Speed]:
    pairs = {cell: (_series(base[cell]), _series(new[cell])) for cell in base}
    control = pairs.pop(CONTROL)
    return {cell: each.speed for cell, each in timing.judge(pairs, control)[1].items()}


def unclear(verdicts: list[dict[Cell, Speed]]) -> float:
    speeds = [speed for each in verdicts for speed in each.values()]
    return speeds.count(Speed.UNCLEAR) / len(speeds)


def share(speed: Speed, factor: float, rounds: int, trials: int) -> float:
    """Return how often a measurement gets this verdict when it is slowed by `factor`."""
    chance, hits = random.Random(0), 0
    for base, new in resampled_pairs(rounds, trials):
        cell = chance.choice([each for each in new if each != CONTROL])
        hits += judged(base, new | {cell: [factor * x for x in new[cell]]})[cell] == speed
    return hits / trials


def record(folders: list[Path]) -> None:
    """Replace noise.csv with the times of other runs of one unchanged workload."""
    with NOISE.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["run", "query", "layout", "seconds"])
        for number, result in enumerate(map(storage.read, folders), 1):
            named = [(x.query, x.layout, x.seconds) for x in result.measurements]
            for query, layout, times in [("", "", result.controls[0].seconds), *named]:
                writer.writerow([number, query, layout, " ".join(f"{x:.3f}" for x in times)])


def _runs(verdicts: list[dict[Cell, Speed]], speed: Speed) -> str:
    return f"{sum(speed in each.values() for each in verdicts):,} of {len(verdicts):,}"


def _smallest(rounds: int, trials: int) -> str:
    factors = (1 + step / 20 for step in count(4))
    return f"{next(x for x in factors if share(Speed.SLOWER, x, rounds, trials) >= 0.9):.2f}×"


def _resampled(run: Run, rounds: int, chance: random.Random) -> Run:
    """Shuffle a real run's noise between rounds and measurements, and add drift and bursts."""
    usual = _usual()
    queries = list(dict.fromkeys(cell.query for cell in run if cell != CONTROL))
    moved = {CONTROL: CONTROL}
    for query, other in zip(queries, chance.sample(queries, len(queries)), strict=True):
        own, others = ([cell for cell in run if cell.query == name] for name in (query, other))
        moved |= dict(zip(own, chance.sample(others, len(others)), strict=True))
    picked, drift = chance.sample(range(len(run[CONTROL])), rounds), exp(chance.gauss(0, DRIFT))
    made = {
        cell: [drift * usual[cell] * run[source][number] / usual[source] for number in picked]
        for cell, source in moved.items()
    }
    if chance.random() < BURSTS:
        in_turn = [(cell, number) for number in range(rounds) for cell in made]
        start, factor = chance.randrange(len(in_turn)), chance.uniform(*BURST_FACTOR)
        for cell, number in in_turn[start : start + chance.randint(*BURST_LENGTH)]:
            made[cell][number] *= factor
    return made


@cache
def _real() -> list[Run]:
    runs: dict[str, Run] = defaultdict(dict)
    for row in csv.DictReader(NOISE.read_text("utf-8").splitlines()):
        cell = CONTROL._replace(query=row["query"], layout=row["layout"])
        runs[row["run"]][cell] = [float(each) for each in row["seconds"].split()]
    return list(runs.values())


@cache
def _usual() -> dict[Cell, float]:
    runs = _real()
    return {cell: median(x for run in runs for x in run[cell]) for cell in runs[0]}


def _series(times: list[float]) -> Series:
    timed = [TimedRun(round=at, started=MOMENT, seconds=x) for at, x in enumerate(times, 1)]
    return Series(engine=CONTROL.engine, samples=timed)
