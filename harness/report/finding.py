"""The sentences that sum up the table of times."""

from collections import defaultdict
from collections.abc import Iterator

from harness.report.wording import count, listed, seconds, size, some, times
from harness.results import ranking, statistics
from harness.results.model import Result
from harness.results.ranking import QueryRanking

TINY_FILE_BYTES = 2**20


def finding(result: Result) -> str:
    return " ".join([*_no_gain(result), _fastest(result), *_tiny_files(result)])


def _no_gain(result: Result) -> Iterator[str]:
    medians = [
        (ranks.baseline.median, ranks.ranked[0].median)
        for ranks in ranking.by_query(result)
        if ranks.baseline and len(ranks.ranked) > 1
    ]
    if medians and not any(ranking.is_worthwhile(*pair) for pair in medians):
        most = max(text - best for text, best in medians)
        gain = f"saves more than {seconds(most)} per query" if most else "has a lower median"
        yield f"No layout helps at this size ({size(result.dataset.bytes)}): none {gain}."


def _tiny_files(result: Result) -> Iterator[str]:
    """Describe the cost of each layout that has small files, and more files than the source."""
    for layout in result.layouts:
        if layout.files <= result.dataset.files or layout.bytes > layout.files * TINY_FILE_BYTES:
            continue
        losses = [
            (ranking.slowness(cell, ranks.ranked[0]), ranks.ranked[0].label, ranks.name)
            for ranks in ranking.by_query(result)
            if (cell := ranks.ranked_layout(layout.label))
            and ranking.is_worthwhile(cell.median, ranks.ranked[0].median)
        ]
        if losses:
            ratio, best, query = max(losses)
            yield (
                f"{layout.label} has {count(layout.files, 'file')} of "
                f"{size(layout.bytes / layout.files)} on average, takes "
                f"{seconds(layout.build_seconds)} to build, and is {times(ratio)} as slow as "
                f"{best} for {query}."
            )


def _fastest(result: Result) -> str:
    by_winners: dict[tuple[str, ...], list[QueryRanking]] = defaultdict(list)
    undecided, too_few = [], False
    for ranks in ranking.by_query(result):
        if len(ranks.ranked) < 2:
            continue
        fastest = ranks.fastest
        if len(fastest) == len(ranks.ranked):
            undecided.append(ranks.name)
            too_few |= max(len(cell.seconds) for cell in fastest) < statistics.FEWEST_ROUNDS
        else:
            by_winners[tuple(c.label for c in ranks.cells if c in fastest)].append(ranks)
    clauses = [
        f"{listed(winners)} {'is fastest' if len(winners) == 1 else 'tie as fastest'} for "
        + listed(map(_margin, rankings))
        for winners, rankings in by_winners.items()
    ]
    origin = "generated data" if result.dataset.origin == "generated" else "this data"
    sentences = [f"On {origin}, {'; '.join(clauses)}."] if clauses else []
    if undecided:
        cause = "There are too few timed runs" if too_few else "The times are too close"
        sentences.append(f"{cause} to rank the layouts for {some(undecided, 5)}.")
    return " ".join(sentences) or "No query has two layouts that can be ranked."


def _margin(ranks: QueryRanking) -> str:
    best = ranks.fastest[0]
    if ranks.baseline and ranks.baseline not in ranks.fastest:
        rival = ranks.baseline
    else:
        rival = next(cell for cell in reversed(ranks.ranked) if cell not in ranks.fastest)
    return f"{ranks.name} ({times(ranking.slowness(rival, best))} as fast as {rival.label})"
