"""`plan`, `apply`, `status` and `clean --expired` over a warehouse."""

import gzip
import json
import os
import re
import subprocess
import sys
import threading
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pandas
import pytest

from companies import Company
from harness import api
from harness.cluster import lock
from harness.connect import catalog
from harness.connect.hdfs import Hdfs
from harness.maintain import changes, state_folder
from harness.maintain.compaction.merging import Merger
from harness.maintain.conversion.steps import ConversionSteps
from harness.maintain.conversion.writing import RowWriter
from harness.maintain.work import program
from harness.run import trial
from harness.sources.table import TRANSACTIONS
from nights import aged, as_json, by_name, content, forgotten, held, old_table, write_log
from support import CHECKOUT, harness, in_process, killed_at
from warehouse import CSV, around

GUIDE = (CHECKOUT / "docs/guides/nightly.md").read_text()
EXAMPLES = dict(re.findall(r"^```(\w+)\n(.*?)^```", GUIDE, re.M | re.S))
SPARKS = {"spark_sql_sources_provider": "parquet"}


@pytest.fixture
def app(database):
    with forgotten(database):
        yield database


def own(example, app):
    return re.sub(r"\bapp\b", app.name, EXAMPLES[example])


def plan(app, *options, policy="", out="tonight"):
    Path("policy.yaml").write_text(policy)
    return as_json(
        "plan", "--database", app.name, "--policy", "policy.yaml", "--out", out, *options
    )


def in_status(app, part):
    """The cluster's status also lists the tables of other tests."""
    return [x for x in as_json("status")[part] if x["table"].startswith(app.name)]


def kept(app):
    return in_status(app, "kept")


def test_the_guides_script_and_task_fix_a_table_and_name_a_change_that_made_it_slower(app):
    table, excluded = old_table(app, "events"), old_table(app, "tmp_events", days=0)
    before, query = table.contents(), f"SELECT sum(n) FROM {table.name}"
    Path("policy.yaml").write_text(own("yaml", app) + "batch_size: 1MB\n")
    Path("nightly.sh").write_text(own("sh", app))
    write_log("logs/monday.log", {query: [2] * 5})
    path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    subprocess.run(["sh", "nightly.sh"], env=os.environ | path, check=True)
    assert (len(table.contents()), len(excluded.contents())) == (2, 6)
    assert [(x["files"], x["can_be_undone"]) for x in kept(app)] == [(12, True)]  # of two batches

    exec(own("python", app), task := {})
    assert task["maintain"]("tuesday") == {}
    write_log("logs/tuesday.log", {query: [9] * 3}, datetime.now(UTC) + timedelta(minutes=5))
    with pytest.raises(RuntimeError, match=f"is slower: harness undo --table {table.name}"):
        task["maintain"]("wednesday")
    (earlier,) = json.loads(Path("plans/wednesday/plan.json").read_text())["earlier"]
    assert (earlier["seconds_before"], earlier["seconds_now"]) == (2, 9)
    assert 1 < earlier["seconds_promised"] < 2

    table.run("undo")
    assert table.contents() == before
    assert "was rolled back" in by_name(plan(app), "reason")["events"]


def test_a_plan_and_a_survey_propose_nothing_that_would_be_refused(app):
    for name in ("small", "shared", "delta", f"small__old_{int(time.time())}"):
        old_table(app, name, days=0)
    app.hdfs.make_folder(f"{app.folder}/delta/_delta_log")
    app.hive.run(f"CREATE EXTERNAL TABLE {app.name}.twin (n INT) LOCATION '{app.folder}/shared'")
    aged(app.table("(n INT) STORED AS RCFILE", {f"{n}": b"RCF" for n in range(9)}, "rc"))
    old_table(app, "fresh", days=0).put("new", b"1\n")
    actions = by_name(found := plan(app, "--predict-only"), "action")
    assert [name for name, action in actions.items() if action != "none"] == ["small"]
    reasons = " ".join(by_name(found, "reason").values())
    for cause in ("Delta Lake", "shared with the table", "RCFile", "harness made", "min_age"):
        assert cause in reasons
    surveyed = by_name(as_json("survey", "--database", app.name), "next")
    assert {x for x, command in surveyed.items() if "compact" in str(command)} == {"small", "fresh"}

    app.hive.run(f"ALTER TABLE {app.name}.small ADD COLUMNS (extra INT)")
    outcomes = as_json("apply", "tonight", "--yes", status=1)
    assert by_name(outcomes, "outcome") == {"small": "skipped"}
    assert "definition has changed" in by_name(outcomes, "reason")["small"]


def unreadable_table(app, shared):
    """Only the creating session had the jar of its SerDe. It uses another table's folder."""
    (sources := Path("serde")).mkdir()
    (sources / "GoneSerDe.java").write_text(Path(__file__).with_name("GoneSerDe.java").read_text())
    app.hdfs.write(jar := f"{app.folder}/.gone.jar", program.built(sources).jar.read_bytes())
    name = f"{app.name}.unreadable"
    with app.writer() as hive:
        hive.run(f"ADD JAR hdfs://{jar}")
        hive.run(
            f"CREATE EXTERNAL TABLE {name} (n INT) PARTITIONED BY (k INT) "
            "ROW FORMAT SERDE 'GoneSerDe'"
        )
        hive.run(f"ALTER TABLE {name} ADD PARTITION (k=1) LOCATION '{shared.folder}'")
    return jar


@pytest.mark.slow
def test_thirty_tables_are_fixed_through_two_kills_and_the_second_night_does_nothing(app):
    formats = ["text", "orc", "parquet"]
    healthy = [old_table(app, f"healthy_{n}", formats[n % 3], 1, n % 4) for n in range(11)]
    small = [old_table(app, f"small_{n}", formats[n % 3], 5, n % 4) for n in range(11)]
    small += [old_table(app, f"spark_{n}", "parquet", **SPARKS) for n in range(2)]
    mixed = {f"{n}": content("text", [n]) for n in range(5)}
    mixed |= {
        f"day={n}/{x}": y
        for n in range(5)
        for x, y in [("a", b"1\n"), ("b.gz", gzip.compress(b"2\n"))]
    }
    unlike = aged(app.table("(n INT) PARTITIONED BY (day STRING)", mixed, "unlike"))
    streamed, busy = old_table(app, "stream", "parquet", **SPARKS), old_table(app, "busy")
    app.hdfs.make_folder(f"{streamed.folder}/_spark_metadata")
    delta = old_table(app, "delta", "parquet", spark_sql_sources_provider="delta")
    jar = unreadable_table(app, shared := old_table(app, "shared", days=0))
    untouched, everything = [*healthy, unlike, streamed, delta, shared], [*healthy, *small, busy]
    files, rows = [x.contents() for x in untouched], [held(x) for x in everything]
    try:
        assert len(app.tables()) == 30
        actions = by_name(plan(app, policy="batch_size: 2MB"), "action")
        wanted = {x.name.partition(".")[2] for x in [*small, busy, unlike]}
        assert actions == {x: "compact" if x in wanted else "none" for x in app.tables()}
        assert set(by_name(as_json("apply", "tonight", "--dry-run"), "outcome").values()) == {
            "ready"
        }
        assert [held(x) for x in everything] == rows and not kept(app)

        busy.put("day=1/late", b"7\n")
        rows[-1]["day=1"] = sorted([*rows[-1]["day=1"], b"7"])
        killed_at("maintain.files.web.WebFiles.put_guard", "apply", "tonight", "--yes")
        (stuck,) = in_status(app, "in_progress")
        assert stuck["held_by"] is None
        killed_at("maintain.compaction.steps.CompactionSteps._finish", "apply", "tonight", "--yes")
        outcomes = json.loads(harness("apply", "tonight", "--yes", "--json", status=1).stdout)
        assert by_name(outcomes, "outcome") == dict.fromkeys(wanted, "done")
        assert {x: list(y) for x, y in by_name(outcomes, "left").items() if y} == {
            "busy": ["day=1"]
        }

        assert [x.contents() for x in untouched] == files
        assert [held(x) for x in everything] == rows
        assert all(len(x.contents()) == len(held(x)) for x in small) and len(busy.contents()) == 8
        afterwards = [x.contents() for x in everything]
        assert set(by_name(plan(app, out="tomorrow"), "action").values()) == {"none"}
        assert as_json("apply", "tomorrow")["tables"] == []
        as_json("apply", "tonight", "--yes", status=1)
        assert [x.contents() for x in everything] == afterwards
    finally:
        app.hive.run(f"ADD JAR hdfs://{jar}")  # to drop its table


@pytest.mark.slow
def test_a_failure_stops_no_other_table_and_each_table_is_described_once(app, monkeypatch):
    first, second = old_table(app, "first", files=9), old_table(app, "second")
    third, before, described = old_table(app, "third"), first.contents(), []
    plan(app, policy="keep: 1s")
    locations_of = catalog.locations_of
    monkeypatch.setattr(
        catalog, "locations_of", lambda *x: described.append(x[1]) or locations_of(*x)
    )
    around(monkeypatch, Merger, "merge", after=lambda: 1 / 0)
    outcomes = as_json("apply", "tonight", "--yes", status=1)
    assert by_name(outcomes, "outcome") == {"first": "failed", "second": "done", "third": "done"}
    assert first.contents() == before and len(described) == len(set(described)) >= 3

    late = as_json("apply", "tonight", "--yes", "--time-limit", "3s", status=1)
    assert "time limit" in by_name(late, "reason")["first"] and first.contents() == before
    with monkeypatch.context() as patch:
        patch.setattr(Hdfs, "free_bytes", lambda _: 10)
        assert (
            "free space"
            in by_name(as_json("apply", "tonight", "--yes", status=1), "reason")["first"]
        )
    assert app.hdfs.free_bytes() > 10**6

    assert [x["is_expired"] for x in kept(app)] == [True, True]
    app.hive.run(f"ALTER TABLE {third.name} SET LOCATION 'hdfs://{app.folder}/elsewhere'")
    assert "Add --yes" in in_process("clean", "--expired", status=2).stderr
    sizes = by_name(as_json("clean", "--expired", "--dry-run"), "bytes")
    assert sizes["second"] == sizes["third"] == 36 and len(kept(app)) == 2
    assert by_name(as_json("clean", "--expired", "--yes"), "bytes") == sizes and not kept(app)
    assert len(second.contents()) == len(third.contents()) == 2


@pytest.mark.slow
def test_files_that_cannot_be_merged_fail_once_and_are_then_left_alone(app):
    table = old_table(app, "damaged", "parquet", days=0)
    frame = pandas.DataFrame({"n": [1]}, pandas.RangeIndex(5, 6, name="id"), dtype="int32")
    for number in range(4):
        table.put(f"bad-{number}", frame.to_parquet())
    plan(app, policy="min_age: 0")
    assert by_name(as_json("apply", "tonight", "--yes", status=1), "outcome") == {
        "damaged": "failed"
    }
    assert sum(name.startswith("bad") for name in table.contents()) == 4
    assert "could not merge" in by_name(plan(app, policy="min_age: 0"), "reason")["damaged"]


@pytest.mark.slow
def test_one_table_has_a_dry_run_and_json_and_waits_for_the_lock(app):
    table = old_table(app, "one")
    before, named = table.contents(), ["--table", table.name]
    (ready,) = as_json("compact", *named, "--dry-run")["tables"]
    assert (ready["outcome"], ready["partitions"], table.contents()) == ("ready", 2, before)
    has_lock = threading.Event()

    def hold():
        with lock.exclusive("test"), changes.open_table(app.cluster, table.name, "test"):
            has_lock.set()
            time.sleep(8)

    threading.Thread(target=hold).start()
    has_lock.wait()
    assert "in use by" in in_process("compact", *named, "--yes", "--wait", "1s", status=2).stderr
    assert by_name(as_json("compact", *named, "--yes", "--wait", "1m"), "outcome") == {
        "one": "done"
    }
    for command in ("clean", "undo"):
        assert by_name(as_json(command, *named, "--dry-run"), "outcome") == {"one": "ready"}
    assert len(table.contents()) == 2
    assert by_name(as_json("undo", *named, "--yes"), "partitions") == {"one": 2}
    assert table.contents() == before


@pytest.mark.slow
def test_status_reports_a_damaged_journal_and_not_one_that_is_cleaned_meanwhile(app, monkeypatch):
    cleaned, damaged = old_table(app, "cleaned"), old_table(app, "damaged")
    for table in (cleaned, damaged):
        table.run("compact")
    app.hdfs.replace(f"{state_folder.beside(damaged.folder)}/journal.json", b"{")
    around(monkeypatch, state_folder, "changed_tables", after=lambda: cleaned.run("clean"))
    problems = as_json("status")["problems"]
    assert cleaned.name not in problems and "is damaged" in problems[damaged.name]


@pytest.mark.slow
def test_status_lists_a_change_whose_old_files_are_deleted_meanwhile(app, monkeypatch):
    table = old_table(app, "expiring")
    table.run("compact")
    measure, deleted = Hdfs.usage, []

    def delete_first(hdfs, folder):
        if folder.startswith(state_folder.beside(table.folder)):
            hdfs.delete(folder)
            deleted.append(folder)
        return measure(hdfs, folder)

    monkeypatch.setattr(Hdfs, "usage", delete_first)
    found = as_json("status")
    assert deleted and table.name not in found["problems"]
    assert [x["files"] for x in found["kept"] if x["table"] == table.name] == [0]


@pytest.mark.slow
def test_hive_is_asked_to_compact_a_transactional_table(app):
    name = f"{app.name}.acid"
    with app.writer() as hive:
        hive.set(TRANSACTIONS)
        hive.run(f"CREATE TRANSACTIONAL TABLE {name} (n INT) PARTITIONED BY (k INT) STORED AS ORC")
        for number in range(6):
            hive.run(f"INSERT INTO {name} PARTITION (k={number // 5}) VALUES ({number})")
    assert by_name(plan(app), "action") == {"acid": "none"}
    assert by_name(plan(app, policy="min_age: 0"), "partitions") == {"acid": ["k=0"]}
    assert by_name(as_json("apply", "tonight", "--yes"), "is_by_hive") == {"acid": True}
    assert any(app.name in row and "k=0" in row for row in app.hive.rows("SHOW COMPACTIONS"))


def wide_table(app, name, days=4, rows=150_000, odd=b""):
    """Generated text, of which a query needs one small column."""
    files = {
        f"day={day}/part": b"".join(
            b"%d,%s\n" % (n, b"filler %d " % (n % 7) * 30) for n in range(rows)
        )
        + odd
        for day in range(days)
    }
    return aged(app.table(f"(n INT, words STRING) PARTITIONED BY (day INT) {CSV}", files, name))


@pytest.mark.slow
def test_a_predicted_conversion_keeps_its_batches_through_a_kill(app, monkeypatch):
    table, lossy = (
        wide_table(app, "wide", rows=40_000),
        wide_table(app, "lossy", 1, 160_000, b"x,y\n"),
    )
    before, totals = table.contents(), table.rows("day, n")
    assert set(by_name(plan(app), "action").values()) == {"none"}
    found = plan(app, "--allow-predicted", policy="batch_size: 25MB")
    assert by_name(found, "action") == {"wide": "convert", "lossy": "none"}
    assert "become NULL" in by_name(found, "reason")["lossy"] and len(lossy.contents()) == 1

    killed_at("maintain.conversion.batches.BatchWriter._converted", "apply", "tonight", "--yes")
    written = []
    write = RowWriter.write

    def once(writer, change, folder):
        written.append(folder)
        if len(written) == 2:
            raise KeyboardInterrupt
        return write(writer, change, folder)

    monkeypatch.setattr(RowWriter, "write", once)
    with pytest.raises(KeyboardInterrupt):
        api.apply_plan("tonight")
    assert table.contents() == before and [x["can_be_undone"] for x in kept(app)] == [False]
    around(monkeypatch, ConversionSteps, "_switch", before=lambda: 1 / 0)
    assert by_name(as_json("apply", "tonight", "--yes", status=1), "outcome") == {"wide": "failed"}
    assert by_name(as_json("apply", "tonight", "--yes"), "outcome") == {"wide": "done"}
    assert len(written) == 3  # no finished batch was written again
    assert all(x.startswith(b"ORC") for x in table.contents().values())
    assert table.rows("day, n") == totals and len(kept(app)) == 1
    assert set(by_name(plan(app, "--allow-predicted"), "action").values()) == {"none"}
    table.run("undo")
    assert table.contents() == before


@pytest.mark.slow
@pytest.mark.parametrize("basis", ["measured", "measured on a sample"])
def test_a_conversion_is_measured_and_applied_through_a_cluster_file(app, basis, monkeypatch):
    cluster, table = app.cluster, wide_table(app, "wide", days=8)
    theirs = Company(
        jdbc=f"jdbc:hive2://localhost:{cluster.hive.port}/default",
        webhdfs=cluster.service("namenode").web,
        user=cluster.hive.user,
        database=f"{app.name}_work",
        hdfs_folder=f"{app.folder}/work",
    ).file()
    if basis != "measured":
        monkeypatch.setattr(trial, "SAMPLE_BYTES", 160 * 10**6)
    write_log("hs2.log", {f"SELECT sum(n) FROM {table.name} WHERE n > 7": [30] * 20})
    sums = table.hive.rows(count := f"SELECT day, n FROM {table.name} WHERE n = 7")
    try:
        saved = api.plan(
            app.name, query_log="hs2.log", time_limit=900, out="tonight", cluster=theirs
        )
        (planned,) = saved.tables
        assert (planned.action, planned.basis) == ("convert", basis), planned.reason
        assert planned.saving.query_hours > 0 and planned.saving.bytes > 0
        assert f'href="{planned.evidence}/report.html"' in Path("tonight/report.html").read_text()
        assert Path("tonight", planned.evidence, "report.html").exists()
        assert app.hive.rows(f"SHOW TABLES IN {app.name}_work") == []
        assert "same --cluster" in in_process("apply", "tonight", "--yes", status=2).stderr
        assert not api.apply_plan(saved, cluster=theirs).incomplete
        assert all(x.startswith((b"ORC", b"PAR1")) for x in table.contents().values())
        assert sorted(table.hive.rows(count)) == sorted(sums)
        assert [x.action for x in api.status(cluster=theirs).kept] == ["convert"]
    finally:
        app.hive.run(f"DROP DATABASE IF EXISTS {app.name}_work CASCADE")
