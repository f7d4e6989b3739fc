"""How often the recommendation and its interval are wrong, on noise resampled from real runs."""

import random
from collections import Counter
from collections.abc import Iterator
from itertools import permutations
from math import comb
from statistics import median

from harness.measure.stopping import contenders
from harness.paths import assets
from harness.results import ranking, statistics, storage
from harness.results.choice import recommend
from harness.results.model import Result, TimedRun
from perf import gate

HEADER = [
    "True times",
    "Rule",
    "Advice 10% off the best",
    "Wrong differences",
    "Interval misses",
    "Time",
]
FIXED_ROUNDS = 5
FASTEST_SECONDS = 10  # so that every gain is worthwhile
# For text, compacted, parquet and partitioned.
TRUTHS = [(1, 1, 1, 1), (1.5, 1.5, 1, 1), (2, 2, 1, 1), (3, 2.2, 1.3, 1), (28, 20, 3, 1)]


def rows(trials: int = 500) -> Iterator[list[str]]:
    for truth in TRUTHS:
        fixed, early = (tally(truth, trials, stops_early) for stops_early in (False, True))
        for rule, x in (("the default", early), (f"`--runs {FIXED_ROUNDS}`", fixed)):
            yield [
                *(" : ".join(map(str, truth)), rule, f"{x['advice']} of {trials}"),
                *(f"{x['differences']} of {x['pairs']:,}", f"{x['misses']} of {trials}"),
                f"{x['time'] / fixed['time']:.0%}",
            ]


def tally(truth: tuple[float, ...], trials: int, stops_early: bool) -> Counter[str]:
    """Count the errors of a stopping rule. The seed is fixed, so both rules get the same noise."""
    chance, found = random.Random(0), Counter[str]()
    example = storage.read(assets() / "reports/example")
    true = dict(zip((layout.name for layout in example.layouts), truth, strict=True))
    for _ in range(trials):
        result = _simulate(example, true, gate.noise(statistics.MOST_ROUNDS, chance), stops_early)
        advice = recommend(result)
        assert advice and advice.base
        found["advice"] += true[advice.chosen.layout.name] > min(truth) * statistics.THRESHOLD
        shown = advice.rival if advice.keeps_base else advice.chosen  # as in the headline
        interval = shown.speed_up_interval(advice.base)
        assert interval
        found["misses"] += not interval[0] <= truth[0] / true[shown.layout.name] <= interval[1]
        for contest in ranking.by_query(result):
            for one, other in permutations(contest.ranked, 2):
                is_called = statistics.is_slower(one.rounds, other.rounds)
                found["differences"] += is_called and true[one.layout] <= true[other.layout]
            found["pairs"] += comb(len(contest.ranked), 2)
        found["time"] += round(sum(median(x.seconds) + sum(x.seconds) for x in result.measurements))
    return found


def _simulate(
    example: Result, true: dict[str, float], noise: gate.Run, stops_early: bool
) -> Result:
    cells = [each.model_copy(update={"samples": []}) for each in example.measurements]
    run = example.run.model_copy(update={"stops_early": stops_early})
    result = example.model_copy(update={"measurements": cells, "run": run})
    for number in range(1, 1 + (statistics.MOST_ROUNDS if stops_early else FIXED_ROUNDS)):
        labels = contenders(result, "tez", number)
        for cell in (each for each in cells if each.label in labels):
            seconds = FASTEST_SECONDS * true[cell.layout] * noise[cell.cell][number - 1]
            cell.samples.append(TimedRun(round=number, started=gate.MOMENT, seconds=seconds))
    return result
