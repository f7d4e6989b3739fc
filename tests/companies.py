"""Somebody else's cluster, through its cluster file, and what must work on every one."""

import time
from pathlib import Path

import yaml

from harness.cluster import External
from harness.connect.hive import Hive
from support import harness, in_process, saved

SALES = "id,item,price\n1,nut,\n2,bolt,2.50\n3,nut,1.25\n"
# Which row comes first depends on where the server sorts NULL.
QUERY = "SELECT item, price FROM sales ORDER BY price LIMIT 2"


class Company:
    def __init__(self, **keys):
        self.keys = {"format": 1, "user": "analyst"} | keys

    def file(self, **changed):
        keys = {name: x for name, x in (self.keys | changed).items() if x is not None}
        Path("theirs.yaml").write_text(yaml.safe_dump(keys))
        return Path("theirs.yaml")

    def run(self, *arguments, status=0, **changed):
        return harness(*arguments, "--cluster", self.file(**changed), status=status)

    def hive(self, **changed):
        return Hive(External.reach(self.file(**changed)).hive)

    def refusal(self, **changed):
        """What `cluster check` says of a wrong file."""
        done = in_process("cluster", "check", "--cluster", self.file(**changed), status=2)
        return " ".join((done.stdout + done.stderr).split())

    def check(self, **changed):
        """Each line's outcome. It leaves the databases and the user's files as they were."""
        before, started = self.holdings(**changed), time.monotonic()
        lines = self.run("cluster", "check", **changed).stdout
        print(f"{lines}in {time.monotonic() - started:.0f} s")
        assert self.holdings(**changed) == before
        return {name: outcome for outcome, name, *_ in map(str.split, lines.splitlines())}

    def holdings(self, **changed):
        cluster = External.reach(self.file(**changed))
        above = cluster.folder.rpartition("/")[0]
        with self.hive(**changed) as hive:
            databases = hive.rows("SHOW DATABASES")
        return databases, [files.names(above) for files in cluster.file_systems().values()]

    def bench_files(self, layouts="text,parquet", **changed):
        Path("sales.csv").write_text(SALES)
        Path("q.sql").write_text(QUERY)
        in_process("init", "sales.csv", "--queries", "q.sql", "--out", "from_files")
        return self._bench("from_files", layouts, "verified", changed)

    def bench_table(self, table, layouts="current,compacted", query=QUERY, **changed):
        Path("q.sql").write_text(query)
        self.run("init", "--table", table, "--queries", "q.sql", "--out", "from_table", **changed)
        return self._bench("from_table", layouts, "consistent", changed)

    def make_sales(self, database, **changed):
        with self.hive(**changed) as hive:
            hive.run(f"CREATE DATABASE {database}")
            hive.run(
                f"CREATE EXTERNAL TABLE {database}.sales (item STRING COMMENT 'what', "
                "price DOUBLE) PARTITIONED BY (day INT) STORED AS ORC "
                "TBLPROPERTIES ('external.table.purge'='true')"
            )
            for row in ("'nut', NULL", "'bolt', 2.5"):
                hive.run(f"INSERT INTO {database}.sales PARTITION (day=1) SELECT {row}")
        return f"{database}.sales"

    def _bench(self, workload, layouts, verdict, changed):
        out = Path(f"{workload}-run")
        options = ["--dataset", workload, "--layouts", layouts, "--runs", 1, "--out", out]
        self.run("bench", *options, **changed)
        result = saved(out) | {"report": (out / "report.md").read_text()}
        assert [x["answer"] for x in result["measurements"]] == [verdict] * len(layouts.split(","))
        return result


def run_script(hive, script):
    for statement in script.split(";\n")[:-1]:
        hive.run("\n".join(x for x in statement.splitlines() if not x.startswith("--")))
