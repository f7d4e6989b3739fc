"""Tables that were written some days ago, and a generated log of their queries."""

import json
import time
import uuid
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pyarrow as pa

from contents import orc, parquet, rows_of, unpacked
from harness.maintain.files.base import in_parallel
from support import in_process

STORED = {"text": "TEXTFILE", "orc": "ORC", "parquet": "PARQUET"}


def content(format, numbers):
    if format == "text":
        return "".join(f"{n}\n" for n in numbers).encode()
    return {"orc": orc, "parquet": parquet}[format](pa.table({"n": pa.array(numbers, pa.int32())}))


def old_table(database, name, format="text", files=6, days=2, **properties):
    """It has this many files in each of its partitions. With no days, it has no partitions."""
    folders = [f"day={day}/" for day in range(days)] or [""]
    made = {
        f"{folder}part-{n}": content(format, [100 * at + n])
        for at, folder in enumerate(folders)
        for n in range(files)
    }
    keys = "PARTITIONED BY (day STRING)" if days else ""
    return aged(
        database.table(f"(n INT) {keys} STORED AS {STORED[format]}", made, name, **properties)
    )


def aged(table):
    paths = [x for sizes in table.hdfs.sizes_by_folder(table.folder) for x in sizes]
    in_parallel(lambda path: table.hdfs.set_changed(path, time.time() - 3 * 86_400), paths)
    return table


def held(table):
    """Each folder's rows, as pyarrow and Python read them."""
    found = {}
    for name, data in table.contents().items():
        is_columnar = data.startswith((b"ORC", b"PAR1"))
        rows = rows_of([data]) if is_columnar else unpacked(name, data).splitlines()
        found.setdefault(name.rpartition("/")[0], []).extend(rows)
    return {folder: sorted(rows) for folder, rows in found.items()}


def write_log(file, runs, ending=None):
    """Write a log of HiveServer2. `runs` has each statement's durations, a minute apart."""
    lines, ending = [], ending or datetime.now(UTC) - timedelta(hours=1)
    for sql, durations in runs.items():
        for minutes, seconds in enumerate(durations):
            when = f"{(ending - timedelta(minutes=minutes)).astimezone():%Y-%m-%dT%H:%M:%S},000"
            head, id = f"{when}  INFO [main] ql.Driver:", f"command(queryId=hive_{uuid.uuid4()})"
            lines += [
                f"{head} Compiling {id}: {sql}",
                f"{head} Completed compiling {id}; Time taken: 0.0 seconds",
                f"{head} Executing {id}: {sql}",
                f"{head} Completed executing {id}; Time taken: {seconds} seconds",
            ]
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).write_text("\n".join(lines) + "\n")


def as_json(*arguments, status=0):
    return json.loads(in_process(*arguments, "--json", status=status).stdout)


def by_name(document, key):
    return {each["name"].partition(".")[2]: each[key] for each in document["tables"]}


@contextmanager
def forgotten(database, journals=None):
    """Remove the tables' bookmarks and records afterwards, which the next test would list."""
    hdfs, journals = database.hdfs, journals or database.cluster.journals
    try:
        yield database
    finally:
        for name in hdfs.names(journals):
            if name.startswith(database.name):
                hdfs.delete(f"{journals}/{name}")
        hdfs.delete_if_empty(journals)
