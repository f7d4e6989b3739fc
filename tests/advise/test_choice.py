import pytest

import made_up
from harness.report import benchmark, formats, terminal
from harness.results.choice import recommend
from harness.results.model import DefinitionChange, LayoutDefinition

SORTED = LayoutDefinition(format="orc", sort_by=["code"])


def result(layouts, **more):
    made = made_up.result(layouts=layouts, queries=["q1", "q2"], **more)
    for layout in made.layouts:
        layout.build_seconds, layout.script = 20, f"CREATE TABLE {layout.name}"
        layout.definition = (
            SORTED if layout.name == "sorted" else LayoutDefinition(format="parquet")
        )
    return made


def slow_down(made, layout, query, factor):
    cell = next(m for m in made.measurements if (m.layout, m.query) == (layout, query))
    made_up.slow_down(cell, factor)
    return cell


def whole(made):
    return formats.render(benchmark.report(made), "markdown")


def opening(made):
    return whole(made).partition("## Times")[0]


def test_it_gives_the_gain_the_pay_off_the_scope_and_the_script():
    text = opening(made := result({"text": 8, "parquet": 4, "sorted": 1}, noise=1e-6))
    for part in (
        "Use the sorted layout: ",
        "8.0× as fast",
        "after 3 queries",
        "Slower queries: None",
        "100 rows",
    ):
        assert part in text
    assert whole(made).index("## Layouts") < whole(made).index("```\nCREATE TABLE sorted\n```")


def test_the_headline_says_all_that_the_layout_is_and_the_terminal_has_one_table(capsys):
    made = result({"text": 8, "sorted": 1})
    keys = {"partition_by": ["day"], "sort_by": ["a", "b"], "descending": ["b"]}
    made.layouts[1].definition = LayoutDefinition(format="orc", codec="zstd", **keys)
    terminal.show_summary(benchmark.report(made))
    shown = capsys.readouterr().out
    assert "layout: ORC with zstd, partitioned by day, sorted by a and b descending.\n" in shown
    assert shown.count("\n──") == 1 and "CREATE TABLE" not in shown


def test_the_recommended_bar_has_its_reason_if_it_is_not_the_shortest():
    bars = benchmark.report(
        result({"text": 8, "parquet": 1.05, "sorted": 1}, noise=0)
    ).decision.chart.bars
    assert [x.remark for x in bars] == [
        "",
        "recommended: simpler, and within 10% of the fastest",
        "",
    ]


def test_of_layouts_that_cannot_be_told_apart_the_simplest_is_advised():
    advice = recommend(result({"text": 8, "sorted": 2, "parquet": 2.1}))
    assert (advice.fastest.layout.name, advice.chosen.layout.name) == ("sorted", "parquet")


@pytest.mark.parametrize("layouts", [{"text": 1, "parquet": 2}, {"text": 0.5, "parquet": 0.4}])
def test_where_none_helps_it_says_to_leave_it(layouts):
    text = opening(result(layouts))
    assert "Keep the starting layout" in text
    assert "CREATE" not in text


def test_weights_decide_and_the_loser_is_named():
    made = result({"text": 4, "sorted": 1})
    slow_down(made, "sorted", "q2", 10)
    assert recommend(made).keeps_base
    made.queries[0].weight = 20
    made.layouts[1].rewrites = {"q2": "Add a condition on day."}
    assert "Slower queries: q2 (2.5× as slow)" in opening(made)
    assert "q2 must be rewritten" in opening(made)


def test_a_query_without_rows_can_lose_too():
    made = result({"text": 4, "sorted": 1})
    slow_down(made, "sorted", "q2", 10)
    made.queries[1].rows = 0
    assert "Use the sorted" in opening(made) and "Slower queries: q2" in opening(made)


def test_a_layout_with_one_wrong_answer_is_never_advised():
    made = result({"text": 8, "parquet": 4, "sorted": 1})
    slow_down(made, "sorted", "q2", 1).answer = "mismatch"
    assert recommend(made).chosen.layout.name == "parquet"


def test_for_a_table_it_says_what_changes_and_prefers_the_least_change():
    made = result({"current": 8, "orc": 2.1, "unpartitioned": 2})
    made.dataset.table = "app.events"
    files = DefinitionChange(what="number of files", before="144", after="36", shapes_files=True)
    header = DefinitionChange(what="property skip.header.line.count", before="'1'", after="none")
    keys = DefinitionChange(what="partition keys", before="dt", after="none", shapes_files=True)
    made.layouts[1].definition = LayoutDefinition(format="orc", partition_by=["dt"])
    made.layouts[1].changes, made.layouts[2].changes = [files, header], [files, keys]
    text = opening(made)
    assert "Rewrite app.events: change the number of files from 144 to 36." in text
    assert "Use the orc" not in text
    assert "skip.header.line.count | '1' | none" in whole(made)


def test_too_few_samples_give_no_advice():
    assert "too few" in opening(result({"text": 8, "parquet": 1}, runs=2))


def test_rounds_are_paired_so_the_machines_pace_hides_no_difference():
    made = result({"text": 8, "parquet": 2.6, "sorted": 2}, runs=3, noise=0.005)
    for cell in made.measurements:
        for sample, pace in zip(cell.samples, [1, 2, 4], strict=True):
            sample.seconds *= pace
    assert "Use the sorted layout: " in opening(made)


def test_a_layout_that_stopped_after_two_rounds_has_lost_but_gives_no_interval():
    made = result({"text": 28, "parquet": 1}, runs=5)
    for cell in made.measurements[::2]:
        del cell.samples[2:]
    assert "Use the parquet layout: " in opening(made) and "95%" not in opening(made)


def test_a_machine_that_slows_down_after_the_start_has_stopped_changes_no_figure():
    made = result({"text": 4, "parquet": 2, "sorted": 2}, noise=1e-6)
    for cell in made.measurements:
        for sample in cell.samples[3:]:
            sample.seconds *= 4
        del cell.samples[3 if cell.layout == "text" else 10 :]
    for part in ("Use the parquet layout: ", "2.00× as fast", "Slower queries: None", "after 1"):
        assert part in opening(made).replace("2.0×", "2.00×")


def test_no_advice_is_given_while_flags_leave_a_layout_without_whole_rounds():
    made = result({"text": 8, "parquet": 4, "sorted": 1}, runs=3)
    for sample in made.measurements[2].samples:
        sample.flags = ["a task failed and ran again"]
    assert "No recommendation" in opening(made)


def test_a_stored_run_whose_filter_was_not_on_partition_keys_gives_no_advice():
    made = result({"text": 8, "parquet": 1})
    made.dataset.filter_takes_whole_files = False
    assert "No recommendation: the filter is not on partition keys" in opening(made)


def test_the_interval_holds_the_true_speed_up_19_times_in_20():
    held = 0
    for seed in range(200):
        advice = recommend(made_up.result(seed, 5, 0.15, layouts={"text": 8, "parquet": 2}))
        low, high = advice.chosen.speed_up_interval(advice.base)
        held += low <= 4 <= high
        assert high / low < 3
    assert held >= 190
