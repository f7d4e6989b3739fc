"""The event logs that real applications of Spark 3.5 and Spark 4 write."""

import getpass
import os
import shutil
import socket
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from pyhive import hive

from harness.history.dialects import to_hiveql
from harness.history.logs import read_entries
from support import CHECKOUT, eventually

pytestmark = pytest.mark.slow
SPARK4 = CHECKOUT / ".tools/spark4/bin/python"
ALL = "max(at), max(city), max(id), max(paid), max(price), max(sold), max(size(tags)), max(zip)"
SALES = "SELECT count(*), {} FROM shop.sales"
SERVED = [
    "SELECT city, count(*) FROM sales WHERE id > 50 GROUP BY city",
    "INSERT INTO notes PARTITION (dt='x') SELECT id, city FROM sales",
]
EXPECTED = [
    "INSERT OVERWRITE TABLE shop.sales PARTITION (dt = '2024-01-01') SELECT NULL",
    SALES.format("max(city), max(id)"),
    "INSERT INTO TABLE shop.notes PARTITION (dt) SELECT NULL",
    SALES.format("max(city), max(id), max(price)")
    + " WHERE dt = '2024-01-01' AND city = 'Rio, RJ' AND id > 10",
    SALES.format("max(paid), max(price), max(sold), max(size(tags)), max(zip)")
    + " WHERE zip = '007' AND price <= 5.50 AND sold >= DATE '2024-01-01' AND paid = true",
    SALES.format("max(at), max(city), max(id)")
    + " WHERE at < TIMESTAMP '2024-01-02 00:00:00.0' AND (city LIKE 'Os%' OR id IS NULL)",
    SALES.format("max(city), max(id)") + f" WHERE id IN {tuple(range(1000, 1060))}",
    SALES.format("max(city), max(id)")
    + " WHERE dt IN ('2024-01-01', '2024-01-02') AND city IS NOT NULL AND (NOT city = 'x')",
    SALES.format("max(id)") + " WHERE dt IS NOT NULL AND substr(dt, 1, 4) = '2024'",
    SALES.format("max(id), max(price)") + " WHERE id IS NOT NULL",
    "SELECT count(*), count(id), count(note) FROM shop.notes WHERE dt >= '2024' AND id IS NOT NULL",
    SALES.format(ALL) + " WHERE id < 5",
    "INSERT OVERWRITE TABLE shop.copy PARTITION (city) SELECT NULL",
    SALES.format(ALL) + " WHERE id < 6",
    "INSERT INTO TABLE shop.copy PARTITION (city) SELECT NULL",
    SALES.format("max(id)") + " WHERE id < 7",
    "INSERT INTO TABLE shop.texts SELECT NULL",
    SALES.format("max(city)"),
    f"SELECT count(*), {', '.join(sorted(f'count(c{n})' for n in range(30)))} FROM shop.wide "
    "WHERE c1 > '5'",
    SALES.format("max(id), max(zip)") + " WHERE id = 42",
    *SERVED,
]


@pytest.mark.parametrize(
    ("version", "codec", "is_rolled"),
    [("spark4", "zstd", True), ("spark4", "snappy", False), ("spark3", "lz4", False)],
)
def test_an_application_is_read_while_it_runs_and_afterwards(version, codec, is_rolled, tmp_path):
    python = SPARK4 if version == "spark4" else Path(sys.executable)
    if not (
        shutil.which("java") and python.exists() and (python == SPARK4 or find_spec("pyspark"))
    ):
        pytest.skip("This version of Spark, or Java, is missing.")
    (logs := tmp_path / "events").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {
        "ui.enabled": "false",
        "driver.bindAddress": "127.0.0.1",
        "driver.host": "127.0.0.1",
        "hadoop.hive.server2.thrift.bind.host": "127.0.0.1",
        "hadoop.hive.server2.thrift.port": port,
        "hadoop.hive.server2.enable.doAs": "false",
        "eventLog.enabled": "true",
        "eventLog.dir": logs.as_uri(),
        "eventLog.compress": "true",
        "eventLog.compression.codec": codec,
        "eventLog.rolling.enabled": is_rolled,
    }
    script = Path(__file__).with_name("spark_application.py")
    with subprocess.Popen(
        [python, script, *(f"spark.{key}={value}" for key, value in settings.items())],
        env=os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": str(python)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        assert "ready\n" in process.stdout
        eventually(lambda: is_listening(port))
        with hive.connect("127.0.0.1", port, username="ann", database="shop") as connection:
            for statement in SERVED:
                connection.cursor().execute(statement)
        assert texts(read_entries([logs]))[:5] == EXPECTED[:5]
        process.communicate(timeout=120)

    entries = list(read_entries([logs]))
    assert texts(entries) == EXPECTED
    by_text = dict(zip(EXPECTED, entries, strict=True))
    assert [text for text, x in by_text.items() if x.has_failed] == [SALES.format("max(city)")]
    assert [text for text, x in by_text.items() if x.obstacle] == [
        text for text in EXPECTED if text.endswith("SELECT NULL")
    ]
    assert [x.files_written for x in entries if x.text.startswith("INSERT")] == [1, 1, 2, 2, 1, 1]
    assert [(x.user, x.database) for x in entries[-2:]] == [("ann", "shop")] * 2
    filtered = entries[3]
    assert filtered.seconds > 0 and filtered.cpu_seconds > 0 and filtered.bytes_read > 0
    assert filtered.user == getpass.getuser()
    assert filtered.settings["spark.sql.shuffle.partitions"] == "3"
    assert "password" not in str(entries)
    assert all(to_hiveql(entry.text, "spark") for entry in entries)


def texts(entries):
    return [entry.text.replace("`", "") for entry in entries]


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
