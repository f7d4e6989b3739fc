"""Generates the DDL of a Hive table."""

from collections.abc import Iterable, Iterator, Mapping

from harness.formats.hive import file_formats, inheritance
from harness.formats.table import TablePlan
from harness.sql.spec import Spec, comment, pairs, quoted, text, typed

PARTITIONS_AT_ONCE = 100
FOR_ANALYZING = {"hive.stats.autogather": "true"}  # or the number of rows is not recorded


def spec_of(table: TablePlan) -> Spec:
    """Return the definition that the table would have if the user adopted the layout."""
    storage = table.storage
    spec = Spec(
        table.file_columns,
        table.keys,
        storage.format,
        storage.compression,
        bucket_by=storage.bucket_by,
        buckets=storage.buckets,
        sort_by=storage.sort_by,
        descending=storage.descending,
        properties=file_formats.properties(storage, table.ends_empty),
    )
    return inheritance.inherit(spec, storage, table.original) if table.original else spec


def create_layout(table: TablePlan) -> str:
    spec = inheritance.for_measuring(spec_of(table))
    return create_table(table.place.table, spec, table.place.location)


def add_partitions(table: str, folders: Iterable[tuple[str, Mapping[str, str]]]) -> Iterator[str]:
    clauses = [
        f"PARTITION ({', '.join(f'`{name}`={text(x)}' for name, x in keys.items())}) "
        f"LOCATION {text(folder)}"
        for folder, keys in folders
    ]
    for at in range(0, len(clauses), PARTITIONS_AT_ONCE):
        yield f"ALTER TABLE {table} ADD {' '.join(clauses[at : at + PARTITIONS_AT_ONCE])}"


def analyze(name: str, spec: Spec) -> str:
    """Return the statement that gathers a table's statistics. Nested columns have none."""
    partitions = f" PARTITION ({quoted(spec.keys)})" if spec.keys else ""
    simple = [column for column, type in spec.columns.items() if "<" not in type]
    columns = f" FOR COLUMNS {quoted(simple)}" if simple else ""
    return f"ANALYZE TABLE {name}{partitions} COMPUTE STATISTICS{columns}"


def create_table(name: str, spec: Spec, location: str | None = None) -> str:
    kind = "EXTERNAL TABLE" if spec.is_external else "TABLE"
    columns = typed(spec.columns, spec.column_comments)
    clauses = [f"CREATE {kind} {name} ({columns}){comment(spec.comment)}"]
    if spec.keys:
        clauses.append(f"PARTITIONED BY ({typed(spec.keys, spec.column_comments)})")
    if spec.buckets:
        order = f" SORTED BY ({spec.order})" if spec.sort_by else ""
        columns = quoted(spec.bucket_by)
        clauses.append(f"CLUSTERED BY ({columns}){order} INTO {spec.buckets} BUCKETS")
    clauses += file_formats.clauses(spec)
    if location:
        clauses.append(f"LOCATION {text(location)}")
    if spec.properties:
        clauses.append(f"TBLPROPERTIES ({pairs(spec.properties)})")
    return "\n".join(clauses)
