"""The shared cluster, as a cluster file names it."""

import threading
import uuid
from pathlib import Path

import pytest

from companies import Company
from harness.cluster import External, workspace
from harness.connect import describe, describe_text
from harness.sources.table import TRANSACTIONS
from harness.workload.table import ClusterTable
from servers import proxy
from support import clear


@pytest.fixture
def theirs(cluster):
    name = f"theirs_{uuid.uuid4().hex[:8]}"
    company = Company(
        jdbc=f"jdbc:hive2://localhost:1,{cluster.hive}/default;fetchSize=9",
        webhdfs=cluster.service("namenode").web,
        database=name,
        hdfs_folder=f"/user/{name}",
    )
    cluster.hdfs().make_folder("/user")
    return company


@pytest.fixture
def shop(theirs):
    name = f"shop_{uuid.uuid4().hex[:8]}"
    yield name
    theirs.run("clean")
    with theirs.hive() as hive:
        hive.set(TRANSACTIONS)
        hive.run(f"DROP DATABASE IF EXISTS {name} CASCADE")


def test_the_check_passes_and_leaves_nothing(theirs):
    outcomes = theirs.check()
    assert set(outcomes.values()) == {"ok"} and {"queue", "counters", "drop"} <= outcomes.keys()


def test_each_wrong_file_gets_its_own_message(theirs, cluster, monkeypatch):
    monkeypatch.setenv("HARNESS_PASSWORD", "hunter2")
    url, web = f"jdbc:hive2://{cluster.hive}/", cluster.service("hiveserver2").web
    wrong = {
        "Nothing answers there": {"jdbc": "jdbc:hive2://localhost:1"},
        "has no TLS on this port": {"jdbc": f"{url};ssl=true"},
        "has the binary transport": {"jdbc": f"{url};transportMode=http"},
        "Take auth=noSasl out": {"jdbc": f"{url};auth=noSasl"},
        "speaks HTTP on this port": {"jdbc": web.replace("http", "jdbc:hive2")},
        "take the password out of the URL": {"jdbc": f"{url};password=hunter2"},
        "Database nowhere does not exist": {"jdbc": f"{url}nowhere"},
        "8088 is YARN's": {"webhdfs": cluster.service("resourcemanager").web},
        "URL starts with http://": {"webhdfs": theirs.keys["webhdfs"].replace("http", "https")},
        "Name a `queue` that exists": {"queue": "nowhere"},
    }
    for message, changed in wrong.items():
        refusal = theirs.refusal(**changed)
        assert [each for each in wrong if each in refusal] == [message], refusal
        assert "hunter2" not in refusal and "TSocket" not in refusal


def test_webhdfs_follows_a_failover_behind_a_path(theirs):
    with proxy.before(theirs.keys["webhdfs"]) as one, proxy.before(theirs.keys["webhdfs"]) as two:
        cluster = External.reach(theirs.file(webhdfs=[one.url, f"{two.url}/webhdfs/v1"]))
        hdfs, path = cluster.hdfs(), f"{cluster.folder}/rows"
        hdfs.write(path, b"1")
        one.is_active = False
        hdfs.write(path, b"2")
        assert (hdfs.read(path), one.passed > 0, two.passed) == (b"2", True, 2)
        two.is_active = False
        threading.Timer(0.5, setattr, [one, "is_active", True]).start()
        hdfs.delete(cluster.folder)  # while neither is active
        one.is_active = False
        assert "standby NameNode" in theirs.refusal(webhdfs=[one.url, two.url])


def test_a_table_is_described_alike_as_text_and_as_json(hive):
    hive.run(
        "CREATE EXTERNAL TABLE default.described (id INT NOT NULL DISABLE COMMENT 'one\\ntwo 中', "
        "shop STRUCT<townName:STRING, zip:ARRAY<DECIMAL(9,2)>>, n INT) COMMENT 'a\\\\b \"c\" 😀' "
        "PARTITIONED BY (day DATE COMMENT 'when') CLUSTERED BY (id, n) SORTED BY (id DESC, n) "
        "INTO 4 BUCKETS ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' ESCAPED BY '\\\\' "
        "COLLECTION ITEMS TERMINATED BY ' ' TBLPROPERTIES ('team'='a\\tb')"
    )
    try:
        as_text = describe.parse(describe_text.parse(hive.rows("DESC FORMATTED default.described")))
        assert as_text == describe.describe(hive, ClusterTable(name="default.described"))
    finally:
        hive.run("DROP TABLE default.described")


def test_a_database_with_what_is_not_this_folders_is_refused(theirs, hive):
    name, cluster = theirs.keys["database"], External.reach(theirs.file())
    workspace.claim(cluster)
    assert "belongs to another folder" in theirs.refusal(hdfs_folder=f"{cluster.folder}_too")
    clear(cluster, None)
    hive.run(f"CREATE DATABASE {name}")
    hive.run(f"CREATE VIEW {name}.orders__current AS SELECT 1 AS n")
    assert "did not create it" in theirs.run("clean", webhdfs=None, status=2).stderr
    hive.run(f"DROP DATABASE {name} CASCADE")


@pytest.mark.slow
def test_a_table_is_measured_through_sql_alone(theirs, shop):
    assert theirs.check(webhdfs=None)["folder"] == "limited"
    result = theirs.bench_table(theirs.make_sales(shop), webhdfs=None)
    assert [layout["files"] for layout in result["layouts"]] == [2, 1]
    assert "has no `webhdfs`" in result["report"]
    refusal = theirs.run("load", "--dataset", "twpop", webhdfs=None, status=2).stderr
    assert "needs `webhdfs`" in refusal
    theirs.run("clean", webhdfs=None)
    assert (theirs.keys["database"],) not in theirs.holdings()[0]


@pytest.mark.slow
def test_a_transactional_table_is_a_source_and_hive_compacts_it(theirs, shop):
    with theirs.hive() as hive:
        hive.set(TRANSACTIONS | {"hive.stats.autogather": "false"})
        hive.run(f"CREATE DATABASE {shop}")
        hive.run(
            f"CREATE MANAGED TABLE {shop}.sales (item STRING, price INT) "
            "PARTITIONED BY (day STRING) STORED AS ORC TBLPROPERTIES ('transactional'='true')"
        )
        hive.run(f"INSERT INTO {shop}.sales PARTITION (day='a:b') VALUES ('nut', 1), ('bolt', 2)")
        hive.run(f"UPDATE {shop}.sales SET price = 3 WHERE item = 'nut'")
    result = theirs.bench_table(f"{shop}.sales")
    assert (result["dataset"]["deltas"], result["answers"]["q"]) == (3, [["bolt", 2], ["nut", 3]])
    compact = f"ALTER TABLE `{shop}`.`sales` PARTITION (`day`='a:b') COMPACT 'major'"
    assert result["layouts"][1]["script"].endswith(f"{compact};\n")
    with theirs.hive() as hive:
        hive.set(TRANSACTIONS)
        hive.run(compact)
        assert any(shop in row for row in hive.rows("SHOW COMPACTIONS"))


@pytest.mark.slow
def test_a_table_in_s3_is_a_source(theirs, shop, cluster, monkeypatch):
    with theirs.hive() as hive:
        hive.run(f"CREATE DATABASE {shop}")
        hive.run(
            f"CREATE EXTERNAL TABLE {shop}.sales STORED AS ORC LOCATION '{cluster.bucket}/{shop}' "
            "TBLPROPERTIES ('external.table.purge'='true', 'orc.compress'='SNAPPY') "
            "AS SELECT 'nut' AS item, 1 AS price"
        )
    unseen = theirs.bench_table(f"{shop}.sales", "current")["dataset"]
    assert "name its endpoint as `s3`" in unseen["unseen"][0]
    store = {"endpoint": f"http://localhost:{cluster.service('s3').port}"}
    assert "Set HARNESS_S3_ACCESS_KEY" in theirs.refusal(s3=store)
    keys = dict(zip(["ACCESS", "SECRET"], cluster.generated_keys(), strict=True))
    for name, key in keys.items():
        monkeypatch.setenv(f"HARNESS_S3_{name}_KEY", key)
    Path("again").mkdir()
    monkeypatch.chdir("again")
    result = theirs.bench_table(f"{shop}.sales", s3=store)
    assert (result["dataset"]["unseen"], result["dataset"]["bytes"]) == ([], unseen["bytes"])
    assert keys["SECRET"] not in str(result)
