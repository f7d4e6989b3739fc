"""A database of a test's own, for the tests that change tables in place."""

import threading
import uuid
from contextlib import contextmanager

from harness.connect.hive import Hive, QueryError
from harness.maintain import changes
from harness.maintain.files.listing import HIDDEN
from harness.sources.table import TRANSACTIONS
from harness.workload.layout import Storage
from support import harness, in_process

# With these, Hive reads without Tez, and so leaves YARN to the commands.
FETCHING = {"hive.fetch.task.conversion": "more", "hive.fetch.task.caching": "false"}
CSV = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"
OPEN_CSV = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'"
JSON = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.JsonSerDe'"
NUMBERS = [1, 2, 3, 4, 5, 6]


class Table:
    def __init__(self, database, name):
        self.cluster, self.hive, self.hdfs = database.cluster, database.hive, database.hdfs
        self.name, self.folder = f"{database.name}.{name}", f"{database.folder}/{name}"

    def put(self, name, content):
        self.hdfs.write(f"{self.folder}/{name}", content)

    def load(self, content, partition="", overwrite=""):
        self.hdfs.write(file := f"/tmp/incoming/{uuid.uuid4().hex}", content)
        self.hive.run(f"LOAD DATA INPATH '{file}' {overwrite} INTO TABLE {self.name} {partition}")

    def contents(self, below="", hidden=False):
        """Return each file's bytes, by its path within the table's folder."""
        paths = (x for sizes in self.hdfs.sizes_by_folder(self.folder) for x in sizes)
        names = (path.removeprefix(f"{self.folder}/") for path in paths)
        chosen = (x for x in names if x.startswith(below) and (hidden or not HIDDEN.search(x)))
        return {name: self.hdfs.read(f"{self.folder}/{name}") for name in sorted(chosen)}

    def rows(self, columns="*", hive=None):
        return sorted((hive or self.hive).rows(f"SELECT {columns} FROM {self.name}"), key=repr)

    def numbers(self, hive=None):
        return sorted(n for (n,) in self.rows("n", hive))

    def repair(self):
        for form in ("", "SYNC PARTITIONS"):
            self.hive.run(f"MSCK REPAIR TABLE {self.name} {form}")

    def run(self, command, *options, status=0):
        """Return all that it printed, on one line."""
        done = in_process(command, "--table", self.name, "--yes", *options, status=status)
        return " ".join((done.stdout + done.stderr).split())

    def as_a_user(self, command, *options, **more):
        return harness(command, "--table", self.name, *options, **more)

    def convert(self, format="parquet", accepts_loss=False, grace=None, **storage):
        """Do what `apply` does, without a benchmark first."""
        with changes.open_table(self.cluster, self.name, "apply", grace) as found:
            found.recover()
            spec = found.table.spec
            wanted = Storage(
                format=format, source_mb_per_file=256, **{"partition_by": list(spec.keys)} | storage
            )
            plan = found.plan_layout(spec.digest, wanted, accepts_loss)
            outcome = found.run(plan)
        assert outcome.done and not outcome.left and not outcome.notes, outcome
        return plan


class Database:
    def __init__(self, cluster, hive):
        self.cluster, self.hive, self.hdfs = cluster, hive, cluster.hdfs()
        self.name = f"own_{uuid.uuid4().hex[:8]}"
        self.folder = f"/tmp/{self.name}"
        hive.run(f"CREATE DATABASE {self.name} LOCATION '{self.folder}'")

    def table(self, definition, files, name="t", **properties):
        """In a property's name, `_` stands for a dot and `__` for an underscore."""
        table = Table(self, name)
        for path, content in files.items():
            table.put(path, content)
        given = ", ".join(
            f"'{key.replace('_', '.').replace('..', '_')}'='{x}'" for key, x in properties.items()
        )
        self.hive.run(
            f"CREATE EXTERNAL TABLE {table.name} {definition} LOCATION '{table.folder}'"
            + (f" TBLPROPERTIES ({given})" if given else "")
        )
        if "PARTITIONED BY" in definition:
            with self.hive.changed({"hive.msck.path.validation": "ignore"}):
                self.hive.run(f"MSCK REPAIR TABLE {table.name}")
        return table

    def sales(self, **properties):
        """It has the numbers 1 to 6, in two partitions of three text files."""
        files = {f"day={n % 2}/{n}": f"{n}\x01n{n}\n".encode() for n in NUMBERS}
        definition = "(n INT COMMENT 'a number', item STRING) PARTITIONED BY (day STRING)"
        return self.table(definition, files, "sales", team="a", **properties)

    def writer(self):
        """Return a connection that gives its Tez session back when it is closed."""
        return Hive(self.cluster.hive, {"hive.exec.dynamic.partition.mode": "nonstrict"})

    def tables(self):
        return sorted(name for (name,) in self.hive.rows(f"SHOW TABLES IN {self.name}"))

    def entries(self):
        return self.hdfs.names(self.folder)


@contextmanager
def database_on(cluster):
    with Hive(cluster.hive, FETCHING) as hive:
        yield (made := Database(cluster, hive))
        hive.set(TRANSACTIONS)
        hive.run(f"DROP DATABASE {made.name} CASCADE")
        made.hdfs.delete(made.folder)


@contextmanager
def repeated(cluster, act):
    """Yield a list of what it gave each time, or of Hive's error."""
    ended, found = threading.Event(), []

    def loop():
        with Hive(cluster.hive, FETCHING) as hive:
            while not ended.wait(0.05):
                try:
                    found.append(act(hive))
                except QueryError as error:
                    found.append(error)

    (thread := threading.Thread(target=loop)).start()
    try:
        yield found
    finally:
        ended.set()
        thread.join()


def answers(seen):
    """Return the distinct answers among what `repeated` gave, of which there must be many."""
    found = [tuple(each) for each in seen if not isinstance(each, QueryError)]
    assert len(found) > 10
    return set(found)


def around(monkeypatch, owner, method, before=None, after=None):
    """Run an action once, just before or after the method's first call."""
    real, is_first = getattr(owner, method), [True]

    def wrapped(*given, **named):
        acts = is_first and is_first.pop()
        if acts and before:
            before()
        result = real(*given, **named)
        if acts and after:
            after()
        return result

    monkeypatch.setattr(owner, method, wrapped)
