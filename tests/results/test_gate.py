from pathlib import Path
from statistics import median
from xml.etree import ElementTree

import pytest

import made_up
from harness.errors import InputError
from harness.report import formats, gate
from harness.report.gate import alarms as worded
from harness.results import storage
from harness.results.comparison import GateOutcome, compare
from harness.results.timing import Speed
from perf import gate as noise
from support import CHECKOUT, in_process

CANNOT_TELL = "too few timed runs or too much noise to tell"


def markdown(base, new):
    return formats.render(gate.report(compare(base, new)), "markdown")


def alarms(base, new):
    return list(map(str, worded.alarms(compare(base, new))))


@pytest.mark.parametrize(("samples", "caught"), [(5, 2.1), (10, 1.7)])
@pytest.mark.thorough
def test_on_real_noise_it_is_quiet_tells_most_cells_and_catches_a_slowdown(samples, caught):
    verdicts = [noise.judged(*pair) for pair in noise.resampled_pairs(samples, 200)]
    assert sum(Speed.SLOWER in each.values() for each in verdicts) <= 2
    assert noise.unclear([noise.judged(*pair) for pair in noise.real_pairs(samples)]) < 0.25
    assert noise.share(Speed.SLOWER, caught, samples, 60) >= 0.9


@pytest.mark.parametrize("scatter", [0.02, 0.6])
def test_twice_as_slow_in_each_of_five_timed_runs_fails_however_noisy(scatter):
    for at in range(16):
        base, new = (made_up.result(at, 5, scatter) for _ in range(2))
        made_up.slow_down(new.measurements[at], 2.05)
        (alarm,) = alarms(base, new)
        assert alarm.startswith(f"{new.measurements[at].cell}: it is 2.")


@pytest.mark.parametrize("runs", [1, 2, 3, 4, 5, 10])
@pytest.mark.parametrize("slowed", [1, 4, 16])
def test_a_slowdown_is_never_no_regression(runs, slowed):
    for seed in range(5):
        base, new = made_up.result(seed, runs, 0.1), made_up.result(seed + 5, runs, 0.1)
        for cell in new.measurements[:slowed]:
            made_up.slow_down(cell, 1.6)
        assert compare(base, new).outcome != GateOutcome.NONE


def test_the_timed_runs_that_it_asks_for_settle_it():
    def outcome(seed, runs):
        base, new = (made_up.result(2 * seed + side, runs, 0.15) for side in (0, 1))
        made_up.slow_down(new.measurements[0], 1.25)
        return compare(base, new)

    asked = {seed: x.runs_to_settle for seed in range(20) if (x := outcome(seed, 5)).unclear}
    assert len(asked) > 10 and min(asked.values()) > 5
    settled = [outcome(seed, runs).outcome != GateOutcome.UNDECIDED for seed, runs in asked.items()]
    assert sum(settled) > len(settled) / 2


def test_what_slows_even_the_control_is_not_taken_for_the_machine():
    base, new = made_up.result(1), made_up.result(2, machine=1.5)
    new.environment.settings["a.setting"] = 2
    for slower in (new, made_up.result(2, machine=10)):
        assert "too much noise to tell, as even the control query is" in markdown(base, slower)


@pytest.mark.parametrize("factor", [0.6, 1.5])
def test_a_control_that_strays_alone_calls_nothing_and_hides_nothing(factor):
    base, new = made_up.result(1), made_up.result(2)
    made_up.slow_down(new.controls[0], factor)
    assert {each.speed for each in compare(base, new).cells} <= {Speed.SAME, Speed.UNCLEAR}
    made_up.slow_down(new.measurements[0], 1.5)
    assert compare(base, new).outcome != GateOutcome.NONE


def test_a_cell_that_the_base_did_not_reach_cannot_be_told_and_a_new_one_is_noted():
    base, new = made_up.result(1), made_up.result(2)
    base.measurements.pop()
    assert compare(base, new).outcome == GateOutcome.NONE
    assert "no time to compare for q4 on partitioned" in markdown(base, new)
    base.run.complete = False
    assert compare(base, new).outcome == GateOutcome.UNDECIDED
    base = made_up.result(1)
    for sample in base.measurements[0].samples:
        sample.flags = ["a task failed and ran again"]
    assert "Too few timed runs in the base run to tell" in markdown(base, new)
    assert "In the base run: Discarded 10 timed runs" in markdown(base, new)


def test_the_third_outcome_fails_only_when_strict():
    new = made_up.result(2, runs=2, noise=0)
    made_up.slow_down(new.measurements[0], 10)
    new.run.commit = "abc123"
    made_up.store(made_up.result(1, runs=2, noise=0), Path("before"))
    made_up.store(new, Path("after"))
    shown = in_process("compare", "before", "after/result.json").stdout
    assert "no regression" not in shown.lower()
    assert shown.splitlines()[-6:] == [
        f"{CANNOT_TELL.capitalize()}. q1 on text (tez) looks 10.0× as slow.",
        "  Base run: 1 January 2020, 00:00 UTC (before)",
        "  New run: 1 January 2020, 00:00 UTC (after, commit abc123)",
        "  What differs: No recorded change",
        "  Times of 16 measurements: 16 inconclusive",
        "  To be sure: Repeat both runs with --runs 5",
    ]
    for flags, status, kind in (([], 0, "skipped"), (["--strict"], 1, "failure")):
        done = in_process("compare", "before", "after", "--format", "junit", *flags, status=status)
        suite = ElementTree.fromstring(done.stdout).find("testsuite")
        assert suite.get("name") == f"made_up: {CANNOT_TELL}"
        message = suite.find(f"testcase/{kind}").get("message")
        assert "both runs with --runs 5. It looks 10.0×" in message


def test_a_default_run_compares_but_for_the_seconds_of_cells_that_stopped():
    base, new = (storage.read(CHECKOUT / "reports/example") for _ in range(2))
    for cell in [*base.measurements, *new.measurements]:
        if cell.layout in ("text", "compacted"):  # as `advise` does, and as a084c70 did
            del cell.samples[2:]
    stopped = [cell.cell for cell in new.measurements if len(cell.samples) < 3]
    assert [change.cell for change in compare(base, new).unclear] == stopped != []
    assert "with --runs 5, so that no layout stops early" in markdown(base, new).replace("\\", "")
    made_up.slow_down(new.measurements[7], 10)
    assert alarms(base, new) == [f"{new.measurements[7].cell}: it is 10.0× as slow"]


def test_the_first_screen_names_a_gain_beside_the_losses():
    base, new = made_up.result(1), made_up.result(2)
    for at, factor in enumerate([0.5, 3, 4, 5]):
        made_up.slow_down(new.measurements[at], factor)
    decision, gain = gate.report(compare(base, new)).decision, str(new.measurements[0].cell)
    assert str(new.measurements[3].cell) in decision.headline
    assert gain in [x.detail for x in decision.facts] and decision.chart.bars[-1].label == gain


def test_a_slow_machine_is_not_a_slow_layout():
    base, new = made_up.result(1), made_up.result(2, machine=1.5)
    made_up.slow_down(new.measurements[0], 0.5)
    assert alarms(base, new) == []
    assert "1 faster and 15 unchanged" in markdown(base, new)


def test_a_fast_machine_hides_no_slowdown():
    new = made_up.result(2, machine=0.7)
    made_up.slow_down(new.measurements[1], 1.3)
    (alarm,) = alarms(made_up.result(1), new)
    assert alarm.startswith("q1 on compacted (tez): it is")


def reads(count):
    def change(new):
        for sample in new.measurements[2].samples:
            sample.bytes_read = count

    return change


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (reads(1100), []),
        (reads(1101), ["q1 on parquet (tez): bytes read grew from 1 kB to 1.1 kB"]),
        (
            lambda r: setattr(r.layouts[1], "files", 12),
            ["layout compacted: file count grew from 10 to 12"],
        ),
        (
            lambda r: setattr(r.layouts[0], "bytes", 2000),
            ["layout text: size grew from 1 kB to 2 kB"],
        ),
        (
            lambda r: setattr(r.measurements[0], "answer", "mismatch"),
            ["q1 on text (tez): the answer is wrong"],
        ),
        (
            lambda r: setattr(r.measurements[0], "answer", "failed"),
            ["q1 on text (tez): the query failed"],
        ),
        (
            lambda r: r.measurements.pop(),
            ["q4 on partitioned (tez): it is missing from the new run"],
        ),
        (lambda r: setattr(r.run, "complete", False), ["the new run: it did not finish"]),
    ],
)
def test_what_gates_on_any_machine(change, expected):
    new = made_up.result(2)
    new.environment.cores = 8
    change(new)
    assert alarms(made_up.result(1), new) == expected


def test_seconds_do_not_gate_between_unlike_machines():
    base, new = made_up.result(1, noise=0), made_up.result(2, noise=0)
    new.environment.processor = "another"
    made_up.slow_down(new.measurements[3], 2)
    assert alarms(base, new) == []
    assert compare(base, new).outcome == GateOutcome.UNDECIDED
    assert "processor any → another" in markdown(base, new)
    assert "8.0× → 4.0×" in markdown(base, new)


def test_seconds_do_not_gate_across_a_change_of_the_control():
    base, new = made_up.result(1), made_up.result(2)
    new.controls[0].sql = "SELECT 1"
    made_up.slow_down(new.controls[0], 0.5)
    assert alarms(base, new) == []
    assert "no control query in common" in markdown(base, new)


def test_other_rows_or_parameters_are_refused():
    new = made_up.result()
    new.parameters["day"] = "2020-02-18"
    with pytest.raises(InputError, match="day is '2020-02-17' in the base run and '2020-02-18'"):
        compare(made_up.result(), new)
    new.dataset.fingerprint, new.dataset.rows = "e" * 64, 99
    with pytest.raises(
        InputError, match=r"different source rows: the base run read 100 rows.* 99 rows"
    ):
        compare(made_up.result(), new)


def test_changed_sql_layouts_and_settings_are_compared_and_shown():
    new = made_up.result(2)
    new.queries[0].sql, new.layouts[0].ddl = "SELECT 2", "CREATE AGAIN"
    new.environment.settings["a.setting"] = 2
    base = made_up.result(1)
    base.layouts[1].ddl, new.layouts[1].ddl = "CREATE t_0123456789ab", "CREATE t_ba9876543210"
    shown = markdown(base, new)
    assert "DDL of compacted" not in shown
    for expected in ("-SELECT 1\n+SELECT 2", "+CREATE AGAIN", "a.setting 1 → 2", "16 unchanged"):
        assert expected in shown


@pytest.mark.parametrize("format", ["html", "markdown", "csv", "junit"])
def test_the_command_names_the_cell_in_every_format(format, tmp_path):
    new = made_up.result(2, noise=0.001)
    made_up.slow_down(new.measurements[0], 2)
    folders = (
        made_up.store(made_up.result(1, noise=0.001), tmp_path / "a"),
        made_up.store(new, tmp_path / "b"),
    )
    done = in_process("compare", *folders, "--format", format, status=1)
    assert "it is 2.0" in done.stdout
    assert "q1 on text (tez)" in done.stderr


def test_a_slowdown_of_every_query_is_not_blamed_on_the_machine():
    base, new = made_up.result(1, noise=0.1), made_up.result(2, noise=0.1)
    new.controls = base.controls
    for cell in new.measurements:
        made_up.slow_down(cell, 3)
    found = compare(base, new)
    assert found.drifts["tez"].ratio == pytest.approx(1, abs=0.03)
    assert median(x.timing.ratio for x in found.cells) == pytest.approx(3, rel=0.05)
    assert found.outcome == GateOutcome.REGRESSION


def test_the_change_of_a_cell_is_that_of_the_two_medians_beside_it():
    found = compare(made_up.result(noise=0), made_up.result(noise=0, machine=0.9))
    page = formats.render(gate.report(found), "markdown").replace("\\", "")
    assert "8.00 s → 7.20 s | -10% | " in page
