"""The gain from each tuned setting: the same work with the setting, and with Apache's default."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median

from harness.cluster import health, lifecycle, manifest, playbook
from perf import by_hand, data, rig

HEADER = ["Setting", "Work", "With", "Without", "Ratio"]
USERS = 4
SPLIT = "mapreduce.input.fileinputformat.split"
Settings = dict[str, object]

# Settings that a session can change: the work that shows the gain, and Apache's defaults.
IN_A_SESSION: dict[str, tuple[str, Settings]] = {
    "held containers": (
        "after_a_pause",
        {
            "tez.am.container.idle.release-timeout-min.millis": 5000,
            "tez.am.container.idle.release-timeout-max.millis": 10000,
        },
    ),
    "a task a core": (
        "first_scans",
        {
            "tez.am.vertex.max-task-concurrency": -1,
            "tez.shuffle-vertex-manager.min-src-fraction": 0.25,
            "tez.shuffle-vertex-manager.max-src-fraction": 0.75,
        },
    ),
    "Tez's polling": (
        "with_pauses",
        {
            "tez.am.am-rm.heartbeat.interval-ms.max": 1000,
            "tez.task.am.heartbeat.interval-ms.max": 100,
            "tez.task.get-task.sleep.interval-ms.max": 200,
            "tez.dag.status.pollinterval-ms": 500,
        },
    ),
    "Tez's records": (
        "one_row",
        {
            "tez.dag.recovery.enabled": "true",
            "tez.am.history.logging.enabled": "true",
            "tez.am.log.level": "INFO",
            "tez.task.log.level": "INFO",
            "tez.am.tez-ui.webservice.enable": "true",
        },
    ),
    "MapReduce's tasks and polling": (
        "mapreduce",
        {
            "mapreduce.job.running.map.limit": 0,
            "mapreduce.job.running.reduce.limit": 0,
            "mapreduce.job.reduce.slowstart.completedmaps": 0.05,
            "mapreduce.map.speculative": "true",
            "mapreduce.reduce.speculative": "true",
            "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms": 1000,
            "hive.exec.counters.pull.interval": 1000,
        },
    ),
}


def _site(name: str, defaults: Settings) -> Settings:
    return {"hadoop_overrides": {f"{name}-site": defaults}}


# Settings that need a restart: the work that shows the gain, and Ansible's variables.
IN_THE_SERVICES: dict[str, tuple[str, Settings]] = {
    "quick JVMs": ("restart", {"harness_java_quick_start": "", "harness_java_tuned": []}),
    "safe mode": ("restart", _site("hdfs", {"dfs.namenode.safemode.extension": 30000})),
    "YARN's waits": (
        "connect_and_stop",
        {
            "hadoop_overrides": {
                "yarn-site": {
                    "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": 1000,
                    "yarn.resourcemanager.connect.retry-interval.ms": 30000,
                    "yarn.nodemanager.process-kill-wait.ms": 5000,
                },
                "capacity-scheduler": {"yarn.scheduler.capacity.node-locality-delay": 40},
            }
        },
    ),
    "closing a file": (
        "upload",
        _site("hdfs", {"dfs.client.block.write.locateFollowingBlock.initial.delay.ms": 400}),
    ),
    "parallel compilation": ("plans", _site("hive", {"hive.driver.parallel.compilation": False})),
}


@dataclass(frozen=True)
class Work:
    """Each method returns seconds, and its docstring is its label in the table."""

    masks: data.Masks

    def one_row(self, settings: Settings) -> float:
        """a warm query on one row"""
        with rig.connect(settings) as hive:
            return rig.warm(hive, data.ONE_ROW, data.ONE_ROW.sql, 15, warm_ups=10)

    def with_pauses(self, settings: Settings) -> float:
        """a warm query on one row, with 2 s between queries"""
        with rig.connect(settings) as hive:

            def rested() -> float:
                time.sleep(2)
                return rig.timed_run(hive, data.ONE_ROW, data.ONE_ROW.sql)

            rig.warm(hive, data.ONE_ROW, data.ONE_ROW.sql, 1, warm_ups=8)
            return median(rested() for _ in range(11))

    def after_a_pause(self, settings: Settings) -> float:
        """a query on one row after a pause of 12 s"""
        with rig.connect(settings) as hive:
            rig.timed_run(hive, data.ONE_ROW, data.ONE_ROW.sql)
            time.sleep(12)
            return rig.timed_run(hive, data.ONE_ROW, data.ONE_ROW.sql)

    def first_scans(self, settings: Settings) -> float:
        """a connection's first four scans of `text`"""
        with rig.connect(settings) as hive:
            return sum(rig.timed_run(hive, self.masks.questions[0], self._scan) for _ in range(4))

    def mapreduce(self, settings: Settings) -> float:
        """a scan of `text` in seven splits on MapReduce"""
        splits = {f"{SPLIT}.{end}size": 32 * 2**20 for end in ("min", "max")}
        with rig.connect(settings | splits | {"hive.execution.engine": "mr"}) as hive:
            return rig.timed_run(hive, self.masks.questions[0], self._scan)

    def restart(self, variables: Settings) -> float:
        """`up` to the first answer, and `down`"""
        return rig.seconds(lambda: _start(variables)) + rig.seconds(lifecycle.down)

    def connect_and_stop(self, _: Settings) -> float:
        """three connections' first answers, and `down`"""

        def first_answer() -> float:
            with rig.connect() as hive:
                return rig.timed_run(hive, data.ONE_ROW, data.ONE_ROW.sql)

        return sum(first_answer() for _ in range(3)) + rig.seconds(lifecycle.down)

    def upload(self, _: Settings) -> float:
        """uploading the files"""
        by_hand.upload(self.masks.files)
        return rig.seconds(lambda: by_hand.upload(self.masks.files))

    def plans(self, _: Settings) -> float:
        """four users planning 15 queries each"""

        def plan(_: int) -> None:
            with rig.connect() as hive:
                for _ in range(15):
                    hive.run(f"EXPLAIN {self._scan}")

        with ThreadPoolExecutor(USERS) as pool:
            list(pool.map(plan, range(USERS)))
            return rig.seconds(lambda: list(pool.map(plan, range(USERS))))

    @property
    def _scan(self) -> str:
        return self.masks.questions[0].on(self.masks.views("text"))


def rows(hourly_source: Path, scratch: Path, only: str) -> Iterator[list[str]]:
    work = Work(data.Masks.named("hourly", hourly_source, scratch))
    rig.harness("load", *work.masks.options, "--layouts", "text")
    data.make_one_row()
    work.one_row({})  # warms up HiveServer2's JIT compiler
    for name, (kind, defaults) in IN_A_SESSION.items():
        if only in name:
            method = getattr(work, kind)
            yield _row(name, method, method({}), method(defaults))

    def afresh(kind: str, variables: Settings) -> float:
        lifecycle.down()
        if kind != "restart":
            _start(variables)
        return getattr(work, kind)(variables)

    tuned = cache(lambda kind: afresh(kind, {}))
    for name, (kind, variables) in IN_THE_SERVICES.items():
        if only in name:
            yield _row(name, getattr(work, kind), tuned(kind), afresh(kind, variables))


def _start(variables: Settings) -> None:
    playbook.run("site.yml", "Starting", manifest.require().options, **variables)
    health.wait_until_healthy(cluster := manifest.require())
    health.prove(cluster)


def _row(name: str, work: Callable[..., float], tuned: float, stock: float) -> list[str]:
    return [name, str(work.__doc__), rig.shown(tuned), rig.shown(stock), f"{stock / tuned:.2f}"]
