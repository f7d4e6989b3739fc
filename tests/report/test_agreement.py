"""What a report says first agrees with its tables, whatever the run was like."""

import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import made_up
from harness.report import benchmark
from harness.report.advice import MEAN
from harness.report.document import Paragraph, ScriptFile, Table

pytestmark = pytest.mark.thorough


def run(seed, runs, noise, factors, weights, answers, complete):
    result = made_up.result(seed, runs, noise, queries=["q1", "q2", "q3"])
    result.run.complete = complete
    for cell, factor in zip(result.measurements, factors, strict=True):
        made_up.slow_down(cell, factor)
    for query, weight in zip(result.queries, weights, strict=True):
        query.weight = weight
    for at, answer in answers.items():
        result.measurements[at].answer = answer
    for layout in result.layouts:
        layout.script, layout.build_seconds = f"CREATE {layout.name}", 100
    return result


RESULTS = st.builds(
    run,
    st.integers(0, 99),
    st.sampled_from([5, 6, 2]),
    st.sampled_from([0.01, 0.1, 0.6]),
    st.lists(st.sampled_from([1, 0.5, 2, 4.1, 8.2, 20]), min_size=12, max_size=12),
    st.lists(st.sampled_from([1, 30]), min_size=3, max_size=3),
    st.dictionaries(
        st.integers(0, 11), st.sampled_from(["mismatch", "failed", "disputed"]), max_size=2
    ),
    st.sampled_from([True, True, False]),
)
BARELY_LOSES = run(0, 5, 0.001, [1, 1, 1, 8.2, *[1] * 8], [1, 30, 30], {}, True)


def table(report, *first):
    tables = (x for x in report.blocks if isinstance(x, Table))
    found = next((x for x in tables if x.header[: len(first)] == list(first)), None)
    return found and [dict(zip(found.header, row, strict=True)) for row in found.rows]


def number(text):
    return float(re.search(r"[\d.]+", text.replace(",", ""))[0])


@settings(derandomize=True, database=None, deadline=None, max_examples=120)
@given(RESULTS)
@example(BARELY_LOSES)
def test_every_sentence_agrees_with_its_table(result):
    report = benchmark.report(result)
    headline, facts = report.decision.headline, {x.label: x for x in report.decision.facts}
    times = table(report, "Query", "Layout")
    verified = sum(row["Answer"] == "verified" for row in times)
    assert facts["Answers"].value.startswith("All 12" if verified == 12 else f"{verified} of 12")
    assert headline.startswith("Provisional") == (not result.run.complete)
    check_the_fastest(report, times)
    chosen = re.search(r"Use the (\w+) layout\b", headline)
    scripts = [x.text for x in report.blocks if isinstance(x, ScriptFile)]
    assert scripts == ([f"CREATE {chosen[1]}"] if chosen else [])
    if chosen:
        own = [row for row in times if row["Layout"] == chosen[1]]
        assert not {"mismatch", "failed"} & {row["Answer"] for row in own}
        *gains, _ = table(report, "Query", "Weight")
        assert [row[f"On {chosen[1]}"] for row in gains] == [row["Median"] for row in own]
    if chosen and "Slower queries" in facts:
        check_the_gain(report, facts, chosen[1])
    if "no eligible layout is faster" in headline:
        base, *others = report.decision.chart.bars
        assert all(base.value <= each.value for each in others)


def check_the_gain(report, facts, chosen):
    *rows, mean = table(report, "Query", "Weight")
    losers = [row["Query"] for row in rows if "slow" in row["Change"]]
    assert (facts["Slower queries"].value == "None") == (not losers)
    assert not losers or facts["Slower queries"].value.split()[0] in losers
    speed = facts[f"{chosen} against text"]
    assert (mean["Query"], mean["Change"]) == (MEAN, speed.value)
    low, high = map(float, re.findall(r"([\d.]+)×", speed.detail))
    assert 1 <= low <= number(speed.value) <= high
    for column in ("On text", f"On {chosen}"):
        total = sum(number(row["Weight"]) * number(row[column]) for row in rows)
        assert abs(total / sum(number(row["Weight"]) for row in rows) - number(mean[column])) < 0.11
    saved = number(mean["On text"]) - number(mean[f"On {chosen}"])
    assert (saved + 0.11) * number(facts["Break-even"].value) >= 100


def check_the_fastest(report, times):
    said = " ".join(x.text for x in report.blocks if isinstance(x, Paragraph))
    for winner, queries in re.findall(r"(\w+) is fastest for (.*?\))(?:;|\.)", said):
        for query in re.findall(r"q\d", queries):
            timed = [x for x in times if x["Query"] == query and x["Median"] != "–"]
            assert min(timed, key=lambda row: number(row["Median"]))["Layout"] == winner
