"""Surveys the tables of a warehouse."""

from collections.abc import Iterable
from pathlib import Path

from harness.api import calls
from harness.api.calls import AnyPath
from harness.cluster import target
from harness.history import query_log as logs
from harness.history.usage import LogUsage
from harness.history.warehouse import Warehouse
from harness.maintain.session import MaintenanceSession
from harness.maintain.survey import ranked, survey_tables
from harness.progress import Progress
from harness.results.survey import Survey


def survey(
    database: str | Iterable[str] | None = None,
    *,
    query_log: AnyPath | Iterable[AnyPath] | None = None,
    cluster: AnyPath | None = None,
    progress: Progress | None = None,
) -> Survey:
    """Rank tables by the time that maintenance would save. It reads no rows and changes nothing."""
    with calls.job(progress):
        files = [Path(each) for each in calls.listed(query_log)]
        log = logs.read(files) if files else None
        names = [name.lower() for name in calls.listed(database)]
        with MaintenanceSession(
            calls.with_files(target.choose(calls.path(cluster)), cluster)
        ) as session:
            tables, warehouse = survey_tables(session, names), Warehouse.on(session.hive)
        ending = calls.cluster_option(cluster)
        for table in tables:  # before the log adds its temporary views
            table.views = warehouse.views_over(table.name)
        usage = LogUsage(log, warehouse) if log else None
        return Survey(tables=ranked(tables, usage, ending), days=log.days if log else None)
