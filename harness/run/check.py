"""Checks everything that a benchmark run needs from a cluster, on a table of two rows."""

import re
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

from harness import progress
from harness.cluster import External, target
from harness.cluster.file import ClusterFile
from harness.cluster.sql_only import SqlOnlyWorkspace
from harness.cluster.workspace import HadoopWorkspace, claim_folder
from harness.connect import fair
from harness.connect.hive import Execution, Hive, QueryError, QueryTimeoutError
from harness.engines import counters
from harness.errors import HarnessError, InputError, UnavailableError
from harness.formats.hive.format import purge
from harness.sql.spec import text

QUERY_SECONDS = 50  # with the wait for YARN


class CheckLine(NamedTuple):
    name: str
    outcome: Literal["ok", "limited", "failed"]
    text: str


def about_login(cluster: External) -> Iterator[CheckLine]:
    address, server = cluster.hive, cluster.server
    transport = "binary" if address.http_path is None else "HTTP"
    yield CheckLine("reach", "ok", f"{address}, {transport}{', TLS' if address.tls else ''}")
    way = "Kerberos" if address.principal else "a password" if address.password else "no password"
    yield CheckLine("login", "ok", f"{address.user}, with {way if address.has_sasl else 'no SASL'}")
    is_known = re.match(r"2\.3|[34]\.", server.version)
    remark = "" if is_known else ". The harness is made for 2.3 to 4.0"
    yield CheckLine("version", "ok" if is_known else "limited", f"Hive {server.version}{remark}")
    if refused := ", ".join(server.refused):
        yield CheckLine("settings", "limited", f"Caches are off. A run goes on without: {refused}")
    else:
        yield CheckLine("settings", "ok", "all are allowed")


def about_work(cluster: External) -> Iterator[CheckLine]:
    """Check each step until one fails. Only the harness's database and folder are left behind."""
    trial = _TRIALS[target.workspace_type(cluster)](cluster)
    steps: dict[str, Callable[[], str | CheckLine]] = {
        "folder": trial.claim_folder,
        "database": trial.claim_database,
        "create": trial.create,
        "engine": trial.fill,
        "queue": lambda: cluster.file.queue or "the server's default",
        "read": trial.read,
        "counters": trial.counters,
        "drop": trial.drop,
    }
    if cluster.file.s3:
        steps = {"s3": trial.store, **steps}
    with trial.cleanup:
        for name, step in steps.items():
            try:
                found = step()
            except QueryError as error:
                found = CheckLine(name, "failed", f"{error}\n{trial.remedy(name)}")
            except HarnessError as error:
                found = CheckLine(name, "failed", str(error))
            yield (line := found if isinstance(found, CheckLine) else CheckLine(name, "ok", found))
            if line.outcome == "failed":
                return


class _Trial:
    """The steps of the check that need only SQL."""

    total = 22  # of the table's values
    placement = "TBLPROPERTIES ('external.table.purge'='true')"

    def __init__(self, cluster: External) -> None:
        self._cluster, self.cleanup = cluster, ExitStack()
        self._table = f"check_{uuid.uuid4().hex[:12]}"
        self._hive: Hive
        self._answer: Execution

    def store(self) -> str:
        self._cluster.store()
        return "its keys are set. They are first tried when a table's files are read"

    def claim_folder(self) -> str | CheckLine:
        return CheckLine("folder", "limited", "No `webhdfs`: a run can start only from a table")

    def claim_database(self) -> str:
        target.workspace_type(self._cluster)(lambda: self._cluster).claim_database()
        self._hive = self.cleanup.enter_context(fair.connect(self._cluster.hive, {}))
        return self._cluster.hive.database

    def create(self) -> str:
        self.cleanup.callback(self._drop_quietly)
        self._upload()
        table = f"{self._table} (n INT) PARTITIONED BY (k INT) STORED AS TEXTFILE"
        self._hive.run(f"CREATE EXTERNAL TABLE {table} {self.placement}")
        self._hive.run(f"ALTER TABLE {self._table} ADD PARTITION (k=1)")
        self._hive.run(f"CREATE VIEW {self._table}_view AS SELECT n FROM {self._table}")
        return "a table and a view"

    def fill(self) -> str | CheckLine:
        try:
            self._hive.run(f"INSERT INTO {self._table} PARTITION (k=2) VALUES (22)", QUERY_SECONDS)
        except QueryTimeoutError:
            cause = f"The job was cancelled at the time limit of {QUERY_SECONDS} s."
        except QueryError as error:
            if "queue" not in (cause := str(error)).lower():  # YARN's own words
                raise
        else:
            return f"{self._cluster.hive.engine} filled the table"
        queue = self._cluster.file.queue or "the default queue"
        remedy = "Name a `queue` that exists, that you may use, and that has room."
        problem = f"YARN does not run a job in {queue}: {cause}"
        return CheckLine("queue", "failed", f"{problem}\n{remedy}")

    def read(self) -> str:
        query = f"SELECT sum(n) FROM {self._table}_view"
        self._answer = self._hive.run(query, QUERY_SECONDS, with_log=True)
        if self._answer.rows != [(self.total,)]:
            raise InputError(
                "Hive does not see the file that WebHDFS wrote. Check that `webhdfs` belongs to "
                "Hive's default file system."
            )
        return "the right answer"

    def counters(self) -> str | CheckLine:
        if found := counters.totals(self._answer.log):
            return ", ".join(name.replace("_", " ") for name in found)
        remedy = "To get counters, set hive.server2.logging.operation.enabled on the server."
        limit = f"Hive gives no counters, so queries are only timed. {remedy}"
        return CheckLine("counters", "limited", limit)

    def drop(self) -> str:
        self._hive.run(f"DROP VIEW IF EXISTS {self._table}_view")
        self._drop_table()
        return "nothing is left"

    def remedy(self, step: str) -> str:
        user = self._cluster.hive.user
        return {
            "database": "Name a `database` that you may use, or ask for the right to create one.",
            "engine": "Ask the administrator why jobs fail.",
        }.get(step, f"Ask that {user} may create, fill and drop tables and views in the database.")

    def _upload(self) -> None: ...

    def _drop_table(self) -> None:
        purge(self._hive, self._table)

    def _drop_quietly(self) -> None:
        with suppress(HarnessError):
            self.drop()


class _HdfsTrial(_Trial):
    """Also checks that Hive and the harness can use each other's files and partition folders."""

    total = 42

    def __init__(self, cluster: External) -> None:
        super().__init__(cluster)
        self._hdfs, self._folder = cluster.hdfs(), f"{cluster.folder}/{self._table}"
        self.placement = f"LOCATION {text(self._folder)}"

    def claim_folder(self) -> str:
        claim_folder(self._cluster)
        other = self._hdfs.shared_with
        return self._cluster.folder + (f", shared with Hive's user {other}" if other else "")

    def read(self) -> str:
        outcome = super().read()
        for path in next(self._hdfs.sizes_by_folder(f"{self._folder}/k=2")):
            self._hdfs.read(path)
        return outcome

    def remedy(self, step: str) -> str:
        if not (other := self._hdfs.shared_with):
            return super().remedy(step)
        return (
            f"{super().remedy(step)} Hive acts as {other}, who must be able to reach "
            f"{self._cluster.folder}. If a parent folder is closed to {other}, or HDFS has no "
            "ACLs, name a shared `hdfs_folder`."
        )

    def _upload(self) -> None:
        self._hdfs.make_folder(self._folder)
        self._hdfs.write(f"{self._folder}/k=1/uploaded", b"20\n")

    def _drop_table(self) -> None:
        self._hive.run(f"DROP TABLE IF EXISTS {self._table}")
        self._hdfs.delete(self._folder)

    def _drop_quietly(self) -> None:
        super()._drop_quietly()
        with suppress(HarnessError):
            self._hdfs.delete(self._folder)


_TRIALS = {HadoopWorkspace: _HdfsTrial, SqlOnlyWorkspace: _Trial}


def require_passed(cluster: External) -> None:
    """Check the cluster at the start of a benchmark run."""
    with progress.step("Checking the cluster"):
        for line in chain(about_login(cluster), about_work(cluster)):
            if line.outcome == "failed":
                raise UnavailableError(f"The cluster check failed at `{line.name}`: {line.text}")
            if line.outcome == "limited":
                progress.warn(f"{line.name}: {line.text}")


def alone(path: Path) -> Iterator[CheckLine]:
    """Check the cluster, and then remove the database and the folder if the check created them."""
    file = ClusterFile.read(path)
    try:
        cluster = External(file, path)
    except HarnessError as error:
        yield CheckLine("connect", "failed", str(error))
        return
    yield from about_login(cluster)
    workspace = target.workspace_type(cluster)(lambda: cluster)
    try:
        with workspace.leased("check"), workspace.restored():
            yield from about_work(cluster)
    except HarnessError as error:
        yield CheckLine("folder", "failed", str(error))
