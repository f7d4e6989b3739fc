"""The baselines: what a person would do with Hadoop's own tools and a few lines of Python."""

import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hdfs import InsecureClient

from harness import paths
from harness.cluster import manifest
from harness.connect import web
from harness.connect.hive import Row
from harness.measure.questions import Question
from harness.workload import catalog
from perf import data, rig

UPLOAD_THREADS = 6
ORDER_OF_START = [
    *("namenode", "datanode", "resourcemanager", "nodemanager", "historyserver", "hiveserver2")
]


def experiment(masks: data.Masks, questions: list[Question], runs: int) -> None:
    rig.harness("fs", "-put", masks.files, "/by_hand")
    for statement in _builds():
        _on_mapreduce(statement)
    for _ in range(runs):
        for question in questions:
            for layout in data.LAYOUTS:
                sql = question.on({masks.name: f"hand_{layout}"})
                rig.require_right(question, _on_mapreduce(sql))


def upload(files: Path) -> None:
    cluster = manifest.require()
    client = InsecureClient(cluster.service("namenode").web, cluster.user, session=web.session())

    def send(file: Path) -> None:
        client.write(f"/bare/{file.name}", file.read_bytes(), overwrite=True)

    with ThreadPoolExecutor(UPLOAD_THREADS) as pool:
        list(pool.map(send, files.iterdir()))


def start() -> None:
    """Start the services one after another and run a query, without Ansible or health checks."""
    cluster, node = manifest.require(), paths.home() / "nodes/local"

    def supervisor(program: str, *arguments: str) -> None:
        settings = str(node / "conf/supervisord.conf")
        subprocess.run(
            [sys.executable, "-m", f"supervisor.{program}", "-c", settings, *arguments],
            cwd=node / "run",
            env={"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HARNESS_NODE": str(node)},
            check=True,
        )

    supervisor("supervisord")
    for service in map(cluster.service, ORDER_OF_START):
        supervisor("supervisorctl", "start", service.name)
        _await_port(service.host, service.port)
    with rig.connect() as hive:
        rig.timed_run(hive, data.ONE_ROW, data.ONE_ROW.sql)


def _await_port(host: str, port: int) -> None:
    for _ in range(3000):
        with socket.socket() as probe:
            if probe.connect_ex((host, port)) == 0:
                return
        time.sleep(0.1)
    raise TimeoutError(f"Nothing listens on port {port}.")


def _builds() -> list[str]:
    definition = catalog.find("twmask").definition.tables[0]
    typed = ", ".join(f"`{each.name}` {each.type}" for each in definition.columns)
    day, month = (f"{each.expression} AS `{each.name}`" for each in definition.derived)
    rows = "FROM hand_raw WHERE adult IS NOT NULL"  # the header has no number there
    parquet = "STORED AS PARQUET TBLPROPERTIES ('parquet.compression'='SNAPPY')"
    return [
        f"CREATE EXTERNAL TABLE hand_raw ({typed}) "
        "ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '/by_hand'",
        f"CREATE TABLE hand_c AS SELECT * {rows}",
        f"CREATE TABLE hand_p {parquet} AS SELECT * {rows}",
        f"CREATE TABLE hand_d ({typed}) PARTITIONED BY (`day` STRING) {parquet}",
        f"INSERT OVERWRITE TABLE hand_d SELECT *, {day} {rows}",
        f"CREATE VIEW hand_text AS SELECT *, {day}, {month} {rows}",
        f"CREATE VIEW hand_compacted AS SELECT *, {day}, {month} FROM hand_c",
        f"CREATE VIEW hand_parquet AS SELECT *, {day}, {month} FROM hand_p",
        f"CREATE VIEW hand_partitioned AS SELECT *, {month} FROM hand_d",
    ]


def _on_mapreduce(sql: str) -> list[Row]:
    with rig.connect({"hive.execution.engine": "mr"}) as hive:
        return hive.rows(sql)
