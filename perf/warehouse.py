"""`plan` compared with `survey`, and the cost of each further table in `apply`."""

import json
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.cluster import manifest
from perf import rig, table

TABLES, PARTITIONS, FILES_IN_EACH = 200, 50, 2
DATABASE = "planned"
FEW = 10


def rows(scratch: Path) -> Iterator[list[str]]:
    make()
    policy, log, out = scratch / "policy.yaml", scratch / "log.csv", scratch / "plan"
    policy.write_text("min_age: 0\n")
    queries = (f"SELECT sum(n) FROM {DATABASE}.t{n} WHERE k > 1,{n + 1}\n" for n in range(TABLES))
    log.write_text("statement,count\n" + "".join(queries))
    shared = "--database", DATABASE, "--query-log", log
    rig.harness("survey", *shared)  # warms HiveServer2 and the NameNode
    survey, started = rig.harness("survey", *shared), time.perf_counter()
    planning = rig.command("plan", *shared, "--predict-only", "--policy", policy, "--out", out)
    _, megabytes = rig.usage(planning)
    what = f"`plan --predict-only` of {TABLES} generated tables, {TABLES * PARTITIONS:,} partitions"
    yield table.at_most(f"{what}, against `survey`", time.perf_counter() - started, survey, 3)
    yield [
        f"{what}: peak memory",
        f"{megabytes:,.0f} MB",
        "",
        "",
        "1,000 MB",
        table.yes(megabytes < 1000),
    ]
    planned = json.loads((out / "plan.json").read_text())["tables"]
    assert [each["action"] for each in planned] == ["compact"] * TABLES

    def applied(tables: list[dict[str, str]]) -> float:
        return rig.harness("apply", out, "--yes", *(f"--table={each['name']}" for each in tables))

    one, few = applied(planned[:1]), applied(planned[1 : FEW + 1])
    yield table.at_most(f"`apply` to {FEW} of these tables, against 1", few, one, FEW / 2)


def make() -> None:
    hdfs, folder = manifest.require().hdfs(), f"/perf/{DATABASE}"

    def upload(number: int) -> None:
        for partition in range(PARTITIONS):
            for file in range(FILES_IN_EACH):
                hdfs.write(f"{folder}/t{number}/k={partition}/{file}", b"%d\n" % file)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(upload, range(TABLES)))
    listed = " ".join(f"PARTITION (k={k})" for k in range(PARTITIONS))
    with rig.connect() as hive:
        hive.run(f"CREATE DATABASE {DATABASE}")
        for name in (f"t{number}" for number in range(TABLES)):
            hive.run(
                f"CREATE EXTERNAL TABLE {DATABASE}.{name} (n INT) PARTITIONED BY (k INT) "
                f"LOCATION '{folder}/{name}'"
            )
            hive.run(f"ALTER TABLE {DATABASE}.{name} ADD {listed}")
