"""Whether stopping early makes more wrong calls, on noise resampled from real runs."""

import random
from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from statistics import median

from harness.advise.choice import advise
from harness.measure.stopping import settled
from harness.paths import assets
from harness.results import ranking, statistics, storage
from harness.results.model import Result, Sample
from perf import gate

HEADER = [
    "True times",
    "Rule",
    "Advice 10% off the best",
    "Wrong differences",
    "Interval misses",
    "Time",
]
ROUNDS = 5
FASTEST_SECONDS = 10  # so that every gain is worthwhile
# For text, compacted, parquet and partitioned. Twice as slow is the edge of the rule.
TRUTHS = [(1, 1, 1, 1), (1.5, 1.5, 1, 1), (2, 2, 1, 1), (3, 2.2, 1.3, 1), (28, 20, 3, 1)]


def rows(trials: int = 500) -> Iterator[list[str]]:
    for truth in TRUTHS:
        fixed, early = (tally(truth, trials, stops_early) for stops_early in (False, True))
        for rule, x in (("5 samples", fixed), ("stopping early", early)):
            yield [
                *(" : ".join(map(str, truth)), rule, f"{x['advice']} of {trials}"),
                *(f"{x['differences']} of {x['pairs']:,}", f"{x['misses']} of {trials}"),
                f"{x['time'] / fixed['time']:.0%}",
            ]


def tally(truth: tuple[float, ...], trials: int, stops_early: bool) -> Counter[str]:
    """Both rules meet the same noise."""
    chance, found = random.Random(0), Counter[str]()
    example = storage.read(assets() / "reports/example")
    true = dict(zip((layout.name for layout in example.layouts), truth, strict=True))
    for _ in range(trials):
        result = _sampled(example, true, gate.noise(ROUNDS, chance), stops_early)
        advice = advise(result)
        assert advice and advice.base
        found["advice"] += true[advice.chosen.layout.name] > min(truth) * statistics.THRESHOLD
        best = advice.options[-1]
        low, high = best.speed_up_interval(advice.base)
        found["misses"] += not low <= truth[0] / truth[-1] <= high
        for contest in ranking.contests(result):
            for faster, slower in combinations(contest.ranked, 2):
                is_called = statistics.differ(faster.seconds, slower.seconds)
                found["differences"] += is_called and true[faster.layout] >= true[slower.layout]
                found["pairs"] += 1
        found["time"] += round(sum(median(x.seconds) + sum(x.seconds) for x in result.measurements))
    return found


def _sampled(example: Result, true: dict[str, float], noise: gate.Run, stops_early: bool) -> Result:
    cells = [each.model_copy(update={"samples": []}) for each in example.measurements]
    result = example.model_copy(update={"measurements": cells})
    for number in [*range(ROUNDS)] * 2:  # the second pass is the sampler's, too
        stopped = settled(result, "tez") if stops_early else set()
        for cell in cells:
            if (cell.query, cell.label) not in stopped and len(cell.samples) == number:
                seconds = FASTEST_SECONDS * true[cell.layout] * noise[cell.cell][number]
                cell.samples.append(Sample(round=number + 1, started=gate.MOMENT, seconds=seconds))
    return result
