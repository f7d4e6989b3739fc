"""From `survey` to `undo` at the command line, on real tables."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest

from companies import Company
from contents import table_of
from harness.cluster import workspace
from harness.connect import describe
from harness.connect.hdfs import Protection
from harness.connect.hive import Hive, QueryError
from harness.workload.table import ClusterTable
from perf import rig
from perf.maintenance import make_masks
from support import clear, harness, shared
from warehouse import NUMBERS, Table, answers, repeated

HERE = Path(__file__).parent


def test_a_survey_leads_to_a_compaction_that_is_undone_after_a_load(database):
    shop = database.sales()
    folder, before = f"{shop.folder}/day=1", shop.contents()
    shop.hdfs.protect(
        folder, rights := Protection("ann", "sales", "770", ("user:bob:r-x", "group::r-x"))
    )
    (found,) = json.loads(harness("survey", "--database", database.name, "--json").stdout)["tables"]
    assert (found["name"], found["partitions"], found["files"]) == (shop.name, 2, 6)
    assert "Add --yes" in harness(*found["next"].split()[1:], status=2).stderr
    assert (shop.contents(), database.entries()) == (before, ["sales"])

    with repeated(shop.cluster, shop.numbers) as seen:
        shop.as_a_user("compact", "--yes")
    assert answers(seen) == {tuple(NUMBERS)}
    assert (len(shop.contents()), shop.hdfs.protection(folder)) == (2, rights)
    described = shop.hive.rows(f"DESCRIBE FORMATTED {shop.name} PARTITION (day='1')")
    assert ["", "numFiles", "1"] in [[(x or "").strip() for x in row] for row in described]
    shop.repair()
    assert "Nothing to do" in shop.run("compact")

    shop.put("day=1/7", late := b"7\x01n7\n")
    shop.run("undo")
    shop.run("clean")
    assert (shop.contents(), database.entries()) == (before | {"day=1/7": late}, ["sales"])


def mend(cluster, home, table, queries, layout):
    """From the server's own log to the advice applied, and back. Yields after each step."""
    with Hive(replace(cluster.hive, tags_statements=False)) as hive:  # as a user's client is
        for query in queries:
            hive.run(query)
    log = home / "nodes/local/logs/hiveserver2.log*"  # it may just have been rotated
    database = table.partition(".")[0]
    survey = harness("survey", "--database", database, "--query-log", log, "--out", "survey.html")
    assert f"Start with {table}" in survey.stdout and "<svg" in Path("survey.html").read_text()
    yield "survey"
    assert "Kept" in harness("init", "--table", table, "--query-log", log, "--out", "own").stdout
    harness(
        "bench", "--dataset", "own", "--layouts", f"current,{layout}", "--runs", 1, "--out", "run"
    )
    assert "--layout" in harness("apply", "run", "--yes", status=2).stderr  # too few samples
    yield "bench"
    assert "Expected" in harness("apply", "run", "--layout", layout, "--yes").stdout
    yield "apply"
    harness("undo", "--table", table, "--yes")
    yield "undo"
    assert "Add --yes" in harness("clean", "--table", table, status=2).stderr
    harness("clean", "--table", table, "--yes")
    clear(cluster, [table.partition(".")[2]])
    yield "clean"


@pytest.mark.slow
def test_the_advice_is_applied_under_the_tables_own_name_and_undone(database, home):
    shop = database.sales()
    own, before = ClusterTable(name=shop.name), shop.contents()
    original, query = describe.describe(shop.hive, own), f"SELECT item FROM {shop.name} WHERE n = 2"
    for step in mend(shop.cluster, home, shop.name, [query], "orc"):
        shop.repair()
        spec = describe.describe(shop.hive, own)
        assert (shop.numbers(), spec.format) == (
            NUMBERS,
            "orc" if step == "apply" else "text",
        )
        assert (spec.column_comments, spec.properties["team"]) == (original.column_comments, "a")
        if step == "apply":
            refusal = harness("apply", "run", "--layout", "orc", "--yes", status=2).stderr
            assert "has changed since it was measured" in refusal
    assert (shop.contents(), database.entries()) == (before, ["sales"])
    assert database.tables() == ["sales"]


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["compacted", "parquet"])
def test_the_events_are_mended_with_the_same_rows_after_every_step(cluster, home, layout):
    harness("sql", "-f", HERE / "events.sql")
    queries = (HERE / "events-queries.sql").read_text().split(";")[:-1]
    digest = "SELECT count(*), sum(hash(*)) FROM app.events"
    try:
        before = harness("sql", "-e", digest).stdout
        for step in mend(cluster, home, "app.events", queries, layout):
            assert harness("sql", "-e", digest).stdout == before, step
    finally:
        harness("sql", "-e", "DROP DATABASE app CASCADE")
        cluster.hdfs().delete("/user/hive/warehouse/app.db")


@pytest.mark.slow
def test_the_real_hourly_files_keep_every_row_through_a_nights_load(
    cluster, database, home, tmp_path
):
    """They are enough to fill the heap of Tez's usual sorter."""
    files = rig.unpacked(shared("twmask-hourly.tar.xz"), tmp_path / "files")
    workspace.claim(cluster)
    make_masks(files, name := f"{database.name}.masks")
    table = Table(database, "masks")
    table.folder, totals = f"/perf/{name}", [2_015_634, 243_080_584, 576_928_988]

    def found():
        """As pyarrow and Python read the files."""
        sums = [0, 0, 0]
        for content in table.contents().values():
            if content.startswith(b"PAR1"):
                counts = [table_of(content)[x].to_pylist() for x in ("adult", "child")]
            else:
                rows = [line.split(b",") for line in content.splitlines()]
                counts = [[int(row[x]) for row in rows] for x in (4, 5)]
            sums = [x + y for x, y in zip(sums, [len(counts[0]), *map(sum, counts)], strict=True)]
        return sums

    try:
        table.as_a_user("compact", "--yes")
        assert (found(), len(table.contents())) == (totals, 34)
        query = f"SELECT dt, sum(adult) FROM {name} WHERE day = '2020-02-17' GROUP BY dt"
        for step in mend(cluster, home, name, [query], "parquet"):
            if step == "apply":
                rows = ", ".join(
                    f"('1', 'a', 'b', 'c', 10, 100, 'd', '{x}')"
                    for x in ("2020-02-17", "2020-06-01")
                )
                with database.writer() as hive:
                    hive.run(f"INSERT INTO {name} PARTITION (day) VALUES {rows}")
                totals = [x + y for x, y in zip(totals, [2, 20, 200], strict=True)]
            assert found() == totals, step
            if step == "undo":
                table.as_a_user("undo", "--yes")
                assert (found(), len(table.contents())) == (totals, 347 + 2)
    finally:
        cluster.hdfs().delete("/perf")


@pytest.mark.slow
def test_all_works_through_a_cluster_file_and_tiering_need_not_wait(database, monkeypatch):
    cluster, shop = database.cluster, database.sales()
    for name, key in zip(["ACCESS", "SECRET"], cluster.generated_keys(), strict=True):
        monkeypatch.setenv(f"HARNESS_S3_{name}_KEY", key)
    theirs = Company(
        jdbc=cluster.hive.jdbc_url,
        user=cluster.user,  # only the files' owner can give the new ones their rights
        webhdfs=cluster.service("namenode").web,
        database=f"{database.name}_work",
        hdfs_folder=f"{database.folder}/work",
        s3={"endpoint": f"http://localhost:{cluster.service('s3').port}"},
    )
    assert "--cluster theirs.yaml" in theirs.run("survey", "--database", database.name).stdout
    theirs.run("compact", "--table", shop.name, "--yes")
    move = ["tier", "move", "--table", shop.name, "--keep-newest", 1, "--to", cluster.bucket]
    assert "old copy of 1 partition still exists" in theirs.run(*move, "--no-wait").stdout
    for form in ("", "SYNC PARTITIONS"):
        with suppress(QueryError):  # the old folder is in its way
            shop.hive.run(f"MSCK REPAIR TABLE {shop.name} {form}")
        assert shop.numbers() == NUMBERS
    assert "Moved 1 partition" in theirs.run(*move, "--grace", "1s").stdout
    shop.repair()
    assert (len(shop.contents()), shop.numbers()) == (1, NUMBERS)
    theirs.run("tier", "restore", "--table", shop.name, "--grace", "1s")
    assert (len(shop.contents()), shop.numbers()) == (2, NUMBERS)
    theirs.run("clean")
