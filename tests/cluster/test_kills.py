"""After a kill at each step, today's or a release's, the next command finishes or rolls back."""

import signal
import subprocess
import sys
from contextlib import suppress

import pyarrow as pa
import pytest

import releases
from contents import parquet
from harness.connect.hive import QueryError
from support import KILLED_AFTER, killed_at
from warehouse import NUMBERS

pytestmark = [pytest.mark.slow, pytest.mark.fault]
# These take the place of `harness apply`, which would need a benchmark first.
CONVERTING = """
from harness.cluster import manifest
from harness.maintain import changes
from harness.workload.layout import Storage
with changes.open_table(manifest.require(), sys.argv[1], "apply") as found:
    storage = Storage(format="parquet", source_mb_per_file=256, partition_by=["day"])
    found.run(found.plan_layout(found.table.spec.digest, storage, False))
"""
CONVERTING_IN_FORMAT_2 = """
from types import SimpleNamespace
from harness.change import changes
from harness.cli import change
from harness.cluster import manifest
from harness.workload.layout import Storage
with changes.of(manifest.require(), sys.argv[1]) as found:
    storage = Storage(format="parquet", source_mb_per_file=256, partition_by=["day"])
    change._apply(found, SimpleNamespace(definition=found.table.spec.digest), storage, True)
"""
KILLING = KILLED_AFTER.removesuffix("main()\n")
NINE = parquet(pa.table({"n": pa.array([9], pa.int32())}))


def check(table, numbers=NUMBERS):
    with suppress(QueryError):
        assert table.numbers() == numbers


def check_undone(database, table, before, numbers=NUMBERS):
    table.run("compact", "--where", "day = 'none'")  # which only finishes or rolls back
    for _ in range(2):  # each partition may have been compacted by a command of its own
        if len(database.tables()) > 1 or not before.items() <= table.contents().items():
            table.run("undo")
    table.run("clean")
    table.repair()
    assert before.items() <= table.contents().items() and table.numbers() == numbers
    assert (database.tables(), database.entries()) == (["sales"], ["sales"])


@pytest.mark.parametrize(
    "step",
    [
        "merging:Merger._write",
        "steps:CompactionSteps._begin",
        "exchange:Swap._bring_in",
        "exchange:Swap._take_out",
        "merging:HiveCheck.analyze",
    ],
)
def test_a_compaction(database, step):
    before = (table := database.sales()).contents()
    killed_at(f"maintain.compaction.{step}", "compact", "--table", table.name, "--yes")
    check(table)
    table.run("compact")
    assert (len(table.contents()), table.numbers()) == (2, NUMBERS)
    killed_at("maintain.compaction.exchange:Swap._bring_in", "undo", "--table", table.name, "--yes")
    check(table)
    check_undone(database, table, before)


@pytest.mark.parametrize(
    "step",
    [
        "writing:RowWriter._insert",
        "metastore:HiveMetastore.create",
        "metastore:HiveMetastore.rename",
        "steps:ConversionSteps._switch",
        "steps:ConversionSteps._give_name",
        "metastore:HiveMetastore.drop",
    ],
)
def test_a_conversion_and_its_undo(database, step):
    before = (table := database.sales(external_table_purge="true")).contents()
    script = [sys.executable, "-c", KILLING + CONVERTING, f"maintain.conversion.{step}", table.name]
    assert subprocess.run(script).returncode == -signal.SIGKILL
    check(table)
    assert "earlier change" in table.run("compact", "--where", "day = 'none'")
    assert table.numbers() == NUMBERS
    if table.contents() == before:
        table.convert()
    table.put("day=1/late", NINE)
    killed_at(f"maintain.conversion.{step}", "undo", "--table", table.name, "--yes")
    check(table, [*NUMBERS, 9])
    check_undone(database, table, before, [*NUMBERS, 9])
    assert ("external.table.purge", "true") in table.hive.rows(f"SHOW TBLPROPERTIES {table.name}")


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return releases.unpacked("a084c70", tmp_path_factory.mktemp("release"))


@pytest.mark.parametrize(
    "step",
    [
        "change.compact:CompactionWriter.compare",
        "connect.catalog:HiveCatalog.point",
        "maintain.transfer:Transfer._look_again",
        "maintain.compaction:Compaction._carry_others",
        "change.compact:CompactionWriter.analyze",
        "change.changes:Changes.run",
    ],
)
def test_a_compaction_in_format_2(database, release, step):
    before = (table := database.sales()).contents()
    releases.python(
        release, "-c", KILLED_AFTER, step, "compact", "--table", table.name, "--yes", status=-9
    )
    table.load(b"9\x01late\n", "PARTITION (day='0')")
    check_undone(database, table, before, [*NUMBERS, 9])


def test_an_undo_of_a_compaction_in_format_2(database, release):
    before, named = (table := database.sales()).contents(), ("--table", table.name, "--yes")
    releases.python(release, "-m", "harness", "compact", *named)
    step = "maintain.compaction:Compaction._carry_others"
    releases.python(release, "-c", KILLED_AFTER, step, "undo", *named, status=-9)
    check_undone(database, table, before)


@pytest.mark.parametrize(
    "step",
    [
        "change.apply:ConversionWriter.write",
        "change.apply:HiveNames.rename",
        "maintain.transfer:Transfer._switch",
        "change.changes:Changes.run",
    ],
)
def test_a_conversion_in_format_2(database, release, step):
    before, numbers = (table := database.sales()).contents(), NUMBERS
    releases.python(release, "-c", KILLING + CONVERTING_IN_FORMAT_2, step, table.name, status=-9)
    if step.endswith("run"):
        table.load(NINE, "PARTITION (day='2')")
        numbers = [*NUMBERS, 9]
    check_undone(database, table, before, numbers)
