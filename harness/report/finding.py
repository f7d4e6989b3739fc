"""What the table of times says, in a few plain sentences."""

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
        (contest.baseline.median, contest.ranked[0].median)
        for contest in ranking.by_query(result)
        if contest.baseline and len(contest.ranked) > 1
    ]
    if medians and not any(ranking.is_worthwhile(*pair) for pair in medians):
        most = max(text - best for text, best in medians)
        gain = f"saves a query more than {seconds(most)}" if most else "has a lower median"
        yield f"No layout helps at this size ({size(result.dataset.bytes)}): none {gain}."


def _tiny_files(result: Result) -> Iterator[str]:
    """What a layout pays for being cut into more files than the source was."""
    for layout in result.layouts:
        if layout.files <= result.dataset.files or layout.bytes > layout.files * TINY_FILE_BYTES:
            continue
        losses = [
            (ranking.slowness(cell, contest.ranked[0]), contest.ranked[0].label, contest.name)
            for contest in ranking.by_query(result)
            if (cell := contest.ranked_layout(layout.label))
            and ranking.is_worthwhile(cell.median, contest.ranked[0].median)
        ]
        if losses:
            ratio, best, query = max(losses)
            yield (
                f"{layout.label} makes {count(layout.files, 'file')} of "
                f"{size(layout.bytes / layout.files)} on average, takes "
                f"{seconds(layout.build_seconds)} to build, and is {times(ratio)} as slow as "
                f"{best} for {query}."
            )


def _fastest(result: Result) -> str:
    by_winners: dict[tuple[str, ...], list[QueryRanking]] = defaultdict(list)
    undecided, too_few = [], False
    for contest in ranking.by_query(result):
        if len(contest.ranked) < 2:
            continue
        fastest = contest.fastest
        if len(fastest) == len(contest.ranked):
            undecided.append(contest.name)
            too_few |= max(len(cell.seconds) for cell in fastest) < statistics.FEWEST_ROUNDS
        else:
            by_winners[tuple(c.label for c in contest.cells if c in fastest)].append(contest)
    clauses = [
        f"{listed(winners)} {'is fastest' if len(winners) == 1 else 'tie as fastest'} for "
        + listed(map(_margin, contests))
        for winners, contests in by_winners.items()
    ]
    origin = "generated data" if result.dataset.origin == "generated" else "this data"
    sentences = [f"On {origin}, {'; '.join(clauses)}."] if clauses else []
    if undecided:
        cause = "There are too few samples to tell" if too_few else "The samples do not tell"
        sentences.append(f"{cause} the layouts apart for {some(undecided, 5)}.")
    return " ".join(sentences) or "No query has two layouts that can be ranked."


def _margin(contest: QueryRanking) -> str:
    best = contest.ranked[0]
    if contest.baseline and contest.baseline not in contest.fastest:
        rival = contest.baseline
    else:
        rival = next(cell for cell in reversed(contest.ranked) if cell not in contest.fastest)
    return f"{contest.name} ({times(ranking.slowness(rival, best))} as fast as {rival.label})"
