"""Checks that a table's files have the codec and the sort order that its layout specifies."""

from collections.abc import Container

from harness import progress
from harness.connect.hdfs import Hdfs
from harness.connect.hive import Hive, QueryError
from harness.errors import CheckFailedError
from harness.formats.hive import codecs, ddl
from harness.formats.table import TablePlan
from harness.sql.spec import quoted

ROWS_IN_ORDER_CHECK = 200_000
CLOCK = "CAST(reflect('java.lang.System', 'nanoTime') AS BIGINT)"
SPLIT_SIZES = [f"mapreduce.input.fileinputformat.split.{each}" for each in ("minsize", "maxsize")]


def check(table: TablePlan, rows: int, hive: Hive, hdfs: Hdfs) -> None:
    spec, problem = ddl.spec_of(table), None
    # Hive sorts a bucket's NULLs first, whatever a query does.
    nulls_first = bool(spec.buckets) or not hive.address.sorts_nulls_last
    # One statement wrote all the files, so the first folder's files stand for all.
    sizes = next(filter(None, hdfs.sizes_by_folder(table.place.location)))
    if (codec := codecs.of_largest(sizes, spec.format, hdfs)) != spec.codec:
        problem = f"its files have the codec {codec}, not {spec.codec}"
    elif spec.sort_by and rows_out_of_order(
        table.place.table, spec.sort_by, rows, hive, nulls_first, spec.descending
    ):
        problem = f"its files are not sorted by {', '.join(spec.sort_by)}"
    if problem:
        raise CheckFailedError(
            f"The layout {table.label} was not published: {problem}. A cluster setting may "
            "override the table's. Change that setting, or the layout."
        )


def rows_out_of_order(
    table: str,
    columns: list[str],
    rows: int,
    hive: Hive,
    nulls_first: bool = False,
    descending: Container[str] = (),
) -> int:
    """Count the rows that are out of order, on the cluster and in a sample of a large table.

    Hive has no row number within a file. One task reads each whole file, so its clock gives one.
    """
    rising, falling = ("FIRST", "LAST") if nulls_first else ("LAST", "FIRST")
    keys = ", ".join(
        f"`{name}` DESC NULLS {falling}" if name in descending else f"`{name}` NULLS {rising}"
        for name in columns
    )
    numbered = "row_number() OVER (PARTITION BY `_file` ORDER BY {})"
    query = (
        f"SELECT count(*) FROM (SELECT {numbered.format(f'`_read`, {keys}')} AS as_read, "
        f"{numbered.format(f'{keys}, `_read`')} AS as_sorted FROM ("
        f"SELECT {quoted(columns)}, INPUT__FILE__NAME AS `_file`, "
        f"{CLOCK} AS `_read` "
        f"FROM {table} WHERE rand(1) < {ROWS_IN_ORDER_CHECK / rows:.12f}) timed) numbered "
        "WHERE as_read <> as_sorted"
    )
    before = {name: hive.setting(name) for name in SPLIT_SIZES}
    try:
        if hive.prefer(dict.fromkeys(SPLIT_SIZES, 2**40)):
            progress.warn(f"The order of {table} is unchecked: this cluster locks the split size.")
            return 0
        return hive.rows(query)[0][0]
    except QueryError:
        if _compiles(CLOCK, hive) or not _compiles("1", hive):  # `reflect` was not the cause
            raise
        progress.warn(f"The order of {table} is unchecked: this cluster forbids `reflect`.")
        return 0
    finally:
        hive.prefer({name: before.get(name) or 256_000_000 for name in SPLIT_SIZES})


def _compiles(expression: str, hive: Hive) -> bool:
    try:
        return bool(hive.rows(f"EXPLAIN SELECT {expression}"))
    except QueryError:
        return False
