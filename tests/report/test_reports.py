import csv
import io
import re
import warnings
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib
import pytest
from markdown_it import MarkdownIt

import made_up
from harness.report import benchmark, charts, engines, formats, terminal
from harness.report.document import Bar, Bars, Gallery
from harness.report.finding import finding
from harness.report.notes import notes
from harness.results import storage
from harness.results.model import Difference, LayoutDefinition, Unsupported
from support import in_process


def render(result, format):
    return formats.render(benchmark.report(result), format)


@pytest.mark.parametrize(
    ("layouts", "runs", "expected"),
    [
        ({"text": 8, "a": 2}, 5, "On this data, a is fastest for q1 (4.0× as fast as text)."),
        ({"text": 8, "a": 2.1, "b": 2}, 5, "a and b tie as fastest for q1 (4.0× as fast as text)."),
        ({"text": 1, "a": 3}, 5, "text is fastest for q1 (3.0× as fast as a)."),
        ({"text": 1, "a": 1.05}, 5, "The times are too close to rank the layouts for q1."),
        ({"text": 3, "a": 2}, 2, "There are too few timed runs to rank the layouts for q1."),
    ],
)
def test_the_finding(layouts, runs, expected):
    said = finding(made_up.result(runs=runs, noise=0.0001, layouts=layouts, queries=["q1"]))
    assert expected in said


def test_a_wrong_or_empty_answer_is_never_ranked():
    result = made_up.result(noise=0.0001, queries=["q1", "q2"])
    result.measurements[3].answer, result.queries[1].rows = "mismatch", 0
    assert finding(result) == "On this data, parquet is fastest for q1 (4.0× as fast as text)."
    assert "- Answers: 7 of 8 verified (1 wrong)" in render(result, "markdown")
    suite = ElementTree.fromstring(render(result, "junit"))
    assert [case.get("name") for case in suite.findall(".//failure/..")] == [
        "q1 on partitioned (tez)"
    ]


def test_each_doubt_is_said_with_its_remedy():
    assert list(notes(made_up.result())) == []
    result = made_up.result(runs=2)
    result.dataset.origin, result.dataset.rejected_rows = "generated", 7
    result.controls[0].samples[0].seconds = 0.3
    remedies = ["--source", "rejects.csv", "--runs 3", "Stop other work"]
    assert all(remedy in text for remedy, text in zip(remedies, notes(result), strict=True))
    assert all("generated" in render(result, format) for format in formats.RENDERERS)


def gains(result):
    galleries = [block for block in benchmark.report(result).blocks if isinstance(block, Gallery)]
    return {bar.label: bar.value for bar in galleries[-1].charts[0].bars}


def test_each_gain_is_credited_to_its_cause():
    result = made_up.result(noise=0, queries=["q"])
    assert gains(result) == {"compaction": 4, "format": 2, "partitioning": 1}
    partitioned = result.measurements[-1]
    result.unpruned = [partitioned.model_copy(deep=True)]
    made_up.slow_down(result.unpruned[0], 1.25)
    for sample in partitioned.samples:
        sample.files_read, sample.bytes_read = 1, 100
    assert gains(result) == {
        "compaction": 4,
        "format": 2,
        "stored key": 0.75,
        "partition pruning": 0.25,
    }
    result.unpruned = []
    assert gains(result)["partition pruning"] == 1


def test_a_key_that_was_computed_is_found_in_new_and_older_results(tmp_path):
    result = made_up.result(noise=0, queries=["q"])
    result.queries[0].sql = "SELECT day FROM t"
    result.layouts[3].definition = LayoutDefinition(partition_by=["day"])
    result.layouts[2].ddl = "CREATE VIEW t AS SELECT CAST(dt AS DATE) AS `day` FROM rows"
    assert "stored key" not in gains(storage.read(made_up.store(result, tmp_path)))
    older = result.model_dump_json(exclude={"layouts": {"__all__": {"computed_columns"}}})
    (tmp_path / "older.json").write_text(older)
    assert "stored key" in gains(storage.read(tmp_path / "older.json"))


@pytest.mark.filterwarnings("error")
def test_charts_are_drawn_in_threads_and_change_no_setting():
    drawn = [Bars(f"chart {n}", "bytes", [Bar("藥局", 10**n, n)]) for n in range(6)]
    before = matplotlib.rcParams.copy(), list(warnings.filters)
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(charts.svg, drawn)) == list(map(charts.svg, drawn))
    assert (matplotlib.rcParams.copy(), warnings.filters) == before


def test_each_answer_that_is_not_verified_is_explained():
    result = made_up.result(layouts={"text": 2, "orc": 1}, queries=["q1", "q2", "q3"])
    rows = Difference(found=[["1970-01-01"]], expected=[["2024-02-01"]])
    wrong, _, *disputed, _, alone = result.measurements
    wrong.answer, wrong.difference, wrong.cure = "mismatch", rows, {"a.setting": "false"}
    for cell in disputed:
        cell.answer, cell.difference = "disputed", rows
    alone.answer, result.queries[2].unverified = "consistent", "soundex()"
    del result.measurements[4]
    text = render(result, "markdown")
    assert "1 of 5 verified (1 wrong, 2 disputed and 1 not checked" in text
    assert "right answer after SET a.setting=false;" in text
    assert "harness clean" not in text
    assert text.count("| the engine | 1970-01-01 |\n| the reference | 2024-02-01 |") == 2
    assert "q3 cannot be verified because of soundex()." in text
    assert "orc is fastest for q2" in text


HOSTILE = "=1+1 <img src=x onerror=alert(1)> | **b** [a](http://x) ``` $x^$ \x1b[2J 藥局"
SHOWN = HOSTILE.replace("\x1b", "\\x1b")


@pytest.fixture(scope="module")
def hostile():
    result = made_up.result(layouts={"text": 2, HOSTILE: 1}, queries=[HOSTILE])
    result.queries[0].sql = f"```\n</pre>{HOSTILE}"
    result.answers[HOSTILE] = [[HOSTILE]]
    return result


def test_users_text_stays_text_in_markdown(hostile):
    page = MarkdownIt("commonmark").enable("table").render(render(hostile, "markdown"))
    assert not any(tag in page for tag in ("<img", '<a href="http', "<strong>b", "\x1b"))
    assert f"<td>{SHOWN.replace('<', '&lt;').replace('>', '&gt;')}</td>" in page


def test_users_text_stays_text_in_html(hostile):
    page = render(hostile, "html")
    assert not any(tag in page for tag in ("<img", "</pre>=1", "\x1b"))
    assert "藥局" in page


def test_users_text_stays_text_in_csv_and_xml(hostile):
    rows = list(csv.DictReader(io.StringIO(render(hostile, "csv"))))
    assert (len(rows), rows[0]["query"]) == (20, f"'{SHOWN}")
    case = ElementTree.fromstring(render(hostile, "junit")).find(".//testcase")
    assert case.get("name") == f"{SHOWN} on text (tez)"


def test_the_command_takes_the_format_from_the_files_suffix(tmp_path):
    run = made_up.store(made_up.result(), tmp_path / "run")
    assert in_process("report", run).stdout.startswith("# made_up")
    in_process("report", run / "result.json", "--out", "new/checks.xml")
    assert ElementTree.parse(tmp_path / "new/checks.xml").getroot().get("tests") == "16"


def test_the_terminal_ends_with_the_decision_and_points_to_nothing_below(capsys):
    report = benchmark.report(made_up.result(runs=2))
    terminal.show_summary(report)
    before, after = capsys.readouterr().out.rsplit(report.decision.headline, 1)
    assert f"Note: {report.notes[-1]}" in before
    assert after.strip().endswith(report.decision.facts[-1].text)


def test_a_control_that_ranged_widely_or_was_slow_is_named():
    result = made_up.result(runs=5)
    for sample, time in zip(result.controls[0].samples, (1.4, 1.5, 3.0, 1.5, 1.6), strict=True):
        sample.seconds = time
    unsteady, slow = notes(result)
    assert "(any) was unsteady" in unsteady and "from 1.40 s to 3.00 s" in unsteady
    assert "(any) was slow" in slow


def test_one_place_says_why_a_query_is_slow():
    result = made_up.result(noise=0, layouts={"text": 8, "by_day": 1}, queries=["q"])
    result.layouts[1].partitions, result.measurements[1].partitions_read = 9, 2
    for sample in result.measurements[1].samples:
        sample.files_read, sample.tasks, sample.cpu_ms = 3, 4, 500
    section = render(result, "markdown").partition("### q\n")[2].partition("## Method")[0]
    assert "| by_day | 1.00 s | 0.50 s | 1 kB | 3 of 10 | 2 of 9 | 4 |" in section
    assert "Plan on by_day" in section


def test_the_script_is_linked_from_wherever_the_report_is(tmp_path):
    result = made_up.result()
    result.layouts[-1].script = "CREATE TABLE t;"
    run = made_up.store(result, tmp_path / "a run")
    assert 'href="data:application/sql' in in_process("report", run, "--format", "html").stdout
    (run / "advice.sql").write_text("CREATE TABLE t;")
    in_process("report", run, "--out", "pages/one.html")
    assert 'href="data:application/sql' in (tmp_path / "pages/one.html").read_text()
    in_process("report", run, "--out", "pages/one.md")
    assert "(../a%20run/advice.sql)" in (tmp_path / "pages/one.md").read_text()


def test_where_no_layout_saves_much_the_finding_says_so_first():
    small = made_up.result(noise=0, layouts={"text": 0.4, "parquet": 0.3})
    assert finding(small).startswith("No layout helps at this size (1 kB): none saves more than")
    assert "No layout helps" not in finding(made_up.result())


def test_the_finding_gives_the_cost_of_tiny_files():
    result = made_up.result(noise=0, layouts={"text": 1, "by_day": 8}, queries=["q"])
    result.layouts[1].files, result.layouts[1].bytes = 3000, 6_000_000
    assert "by_day has 3,000 files of 2 kB on average" in finding(result)
    assert "is 8.0× as slow as text for q." in finding(result)


def test_with_two_engines_the_engines_gain_stands_apart_from_the_layouts():
    result = made_up.result(noise=0.01, layouts={"text": 8, "parquet": 2})
    other = made_up.result(noise=0.01, layouts={"text": 4, "parquet": 2, "iceberg": 0.5})
    (iceberg,) = other.layouts[2:]
    iceberg.definition.format, iceberg.script = "iceberg", "CREATE TABLE new;"
    result.layouts.append(iceberg)
    result.run.engines.append("trino")
    result.measurements += [x.model_copy(update={"engine": "trino"}) for x in other.measurements]
    result.unsupported = [
        Unsupported(layout="iceberg", query=x, engine="tez", reason="No.") for x in made_up.QUERIES
    ]
    page = formats.render(benchmark.report(result), "markdown")
    assert "On tez: use parquet. On trino: use iceberg. No layout suits all engines" in page
    assert re.search(r"\| trino \| iceberg \| (2\.0|1\.99)× as fast \| [78]\.\d× as fast \|", page)
    assert "| iceberg | not supported | 0.50 s |" in page and "| Pig and HCatalog |" in page
    assert engines.other_scripts(result) == {"advice-trino.sql": "CREATE TABLE new;"}
