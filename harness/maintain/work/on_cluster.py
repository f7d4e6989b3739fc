"""Runs the Java code as a Hive UDF, so that no file leaves the cluster."""

import heapq
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from harness.cluster import Cluster
from harness.connect.hive import Hive
from harness.errors import HarnessError
from harness.maintain.files.base import in_parallel
from harness.maintain.work.program import Program
from harness.maintain.work.tasks import Answer, Task
from harness.sql.spec import text

WORKER_BYTES = 128 * 2**20
MOST_WORKERS = 2000
SETTINGS = {
    "hive.llap.execution.mode": "none",  # its JVMs are shared, and a merge changes the time zone
    "hive.exec.mode.local.auto": "false",
    "hive.cbo.enable": "false",
    "tez.am.speculation.enabled": "false",
    "mapreduce.map.speculative": "false",
}
# Each file of requests becomes one task of Tez or MapReduce.
ONE_TASK_FOR_EACH_FILE = {
    "hive.fetch.task.conversion": "none",
    "hive.input.format": "org.apache.hadoop.hive.ql.io.HiveInputFormat",
    "mapreduce.input.fileinputformat.split.minsize": 2**40,
    "tez.grouping.min-size": 1,
    "tez.grouping.max-size": 1,
}
DEFAULTS = {"tez.grouping.min-size": 50 * 2**20, "tez.grouping.max-size": 2**30}


class OnCluster:
    fallback_reason: str | None = None

    def __init__(self, cluster: Cluster, hive: Hive, folder: str) -> None:
        self._hdfs, self._hive, self._requests = cluster.hdfs(), hive, f"{folder}/requests"
        self._table = f"`{hive.address.database}`.harness_requests"
        self._usual = {x: hive.setting(x) or DEFAULTS.get(x, 1) for x in ONE_TASK_FOR_EACH_FILE}

    def register(self, jar: str) -> None:
        """Register the UDF and its table of requests. Raise `QueryError` if the server refuses."""
        self._hive.run(f"ADD JAR {jar}")
        self._hive.run("CREATE TEMPORARY FUNCTION harness_task AS 'harness.HiveFunction'")
        self._hdfs.make_folder(self._requests)
        self._hive.run(
            f"CREATE TEMPORARY EXTERNAL TABLE {self._table} (request STRING) "
            f"STORED AS TEXTFILE LOCATION {text(self._requests)}"
        )
        self._hive.prefer(SETTINGS)

    def run(self, tasks: Sequence[Task]) -> list[Answer]:
        if not tasks:
            return []

        def write(share: list[int]) -> None:
            lines = "".join(f"{json.dumps(tasks[x].request(x))}\n" for x in share)
            self._hdfs.replace(f"{self._requests}/{share[0]}", lines.encode())

        self._hdfs.delete(self._requests)
        in_parallel(write, _shares(tasks))
        self._hive.prefer(ONE_TASK_FOR_EACH_FILE)
        try:
            lines = self._hive.rows(f"SELECT harness_task(request) FROM {self._table}")
        finally:
            with suppress(HarnessError):  # the connection may be gone
                self._hive.prefer(self._usual)
        answers = {answer["number"]: answer for answer in (json.loads(line) for (line,) in lines)}
        return [answers[number] for number in range(len(tasks))]


@contextmanager
def started(cluster: Cluster, hive: Hive, program: Program) -> Iterator[OnCluster]:
    """Start a runner. The harness's folder is locked, so leftover files there can be deleted."""
    hdfs, folder = cluster.hdfs(), f"{cluster.folder}/.tasks"
    try:
        hdfs.write(jar := f"{folder}/{program.jar.name}", program.jar.read_bytes())
        (runner := OnCluster(cluster, hive, folder)).register(f"hdfs://{jar}")
        yield runner
    finally:
        with suppress(HarnessError):
            hdfs.delete(folder)


def _shares(tasks: Sequence[Task]) -> list[list[int]]:
    """Divide the tasks among workers, giving the costliest task to the least loaded worker."""
    wanted = 2 * -(-sum(task.cost for task in tasks) // (2 * WORKER_BYTES))
    workers = [(0, x, list[int]()) for x in range(min(wanted, len(tasks), MOST_WORKERS))]
    for number in sorted(range(len(tasks)), key=lambda each: -tasks[each].cost):
        cost, worker, share = workers[0]
        share.append(number)
        heapq.heapreplace(workers, (cost + tasks[number].cost, worker, share))
    return [share for _, _, share in workers]
