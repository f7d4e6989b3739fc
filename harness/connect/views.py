"""Lists the metastore's tables and views, with each view's query."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from harness import progress
from harness.connect.hive import Hive, QueryError

SYSTEM_DATABASES = ("sys", "information_schema")


class StoredView(NamedTuple):
    query: str  # or a whole CREATE VIEW
    spark_database: str | None = None  # for a view that Spark made, its current database then


def tables_and_views(hive: Hive) -> Iterator[tuple[str, StoredView | None]]:
    """Yield each name that the user may see, but for Hive's own and the harness's own."""
    with progress.step("Reading the views") as update:
        for (database,) in hive.rows("SHOW DATABASES"):
            if database in (*SYSTEM_DATABASES, hive.address.database):
                continue
            update(database)
            with suppress(QueryError):  # the database is closed to this user, or was just dropped
                views = {name for name, *_ in hive.rows(f"SHOW VIEWS IN `{database}`")}
                for (name,) in hive.rows(f"SHOW TABLES IN `{database}`"):
                    view = _view(hive, database, name) if name in views else None
                    yield f"{database}.{name}", view


def _view(hive: Hive, database: str, name: str) -> StoredView | None:
    view = f"`{database}`.`{name}`"
    try:
        properties = {key: value for key, value, *_ in hive.rows(f"SHOW TBLPROPERTIES {view}")}
        # Trino keeps its definition as the original text, which only DESCRIBE shows.
        asked = "DESCRIBE FORMATTED" if "presto_view" in properties else "SHOW CREATE TABLE"
        text = "\n".join(" ".join(filter(None, row)) for row in hive.rows(f"{asked} {view}"))
    except QueryError as error:
        progress.warn(
            f"Hive does not show the view {database}.{name}, so queries through it are not "
            f"counted: {str(error)[:200]}"
        )
        return None
    return StoredView(text, properties.get("view.catalogAndNamespace.part.1"))
