"""`compact` compared with a plain INSERT OVERWRITE, and `compact` at scale."""

import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from harness.cluster import manifest
from harness.cluster.workspace import claim
from perf import rig

HEADER = ["What", "Harness", "Baseline", "Ratio", "Aim"]
COLUMNS = "code STRING, name STRING, address STRING, tel STRING, adult INT, child INT, dt STRING"
FEW, MANY, FILES_IN_EACH = 100, 1000, 3


def rows(hourly: Path, scratch: Path, runs: int) -> Iterator[list[str]]:
    files = rig.unpacked(hourly, scratch / "files")
    ours, theirs = zip(*(_compaction(files, number) for number in range(runs)), strict=True)
    ours_, theirs_ = median(ours), median(theirs)
    ratio = f"{ours_ / theirs_:.2f}× as long"
    yield ["`compact` of the hourly set", rig.shown(ours_), rig.shown(theirs_), ratio, "1.5×"]
    yield from _scaling()


def make_masks(files: Path, table: str) -> None:
    """Load the files without their headers into a text table that is partitioned by day."""
    hdfs, folder, days = manifest.require().hdfs(), f"/perf/{table}", defaultdict(list)
    for file in files.iterdir():
        days["-".join(reversed(file.name.split("-")[:3]))].append(file)

    def upload(day: str) -> None:
        for file in days[day]:
            hdfs.write(f"{folder}/day={day}/{file.name}", file.read_bytes().partition(b"\n")[2])

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(upload, days))
    with rig.connect() as hive:
        hive.run(
            f"CREATE EXTERNAL TABLE {table} ({COLUMNS}) PARTITIONED BY (day STRING) "
            f"ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '{folder}'"
        )
        hive.run(f"MSCK REPAIR TABLE {table}")


def _scaling() -> Iterator[list[str]]:
    (few, _), (many, megabytes) = _compact_generated(FEW), _compact_generated(MANY)
    what = f"`compact` of {MANY:,} generated partitions of {FILES_IN_EACH} files"
    ratio = f"{many / few:.2f}× as long"
    yield [f"{what}, against {FEW}", rig.shown(many), rig.shown(few), ratio, "12×"]
    yield [f"{what}: peak memory", f"{megabytes:,.0f} MB", "", "", "500 MB"]


def _compact_generated(partitions: int) -> tuple[float, float]:
    """Return the command's seconds and its peak memory in megabytes."""
    hdfs, table = manifest.require().hdfs(), f"default.generated_{partitions}"

    def upload(number: int) -> None:
        hdfs.write(f"/perf/{table}/k={number % partitions}/{number}", b"%d\n" % number)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(upload, range(partitions * FILES_IN_EACH)))
    with rig.connect() as hive:
        hive.run(
            f"CREATE EXTERNAL TABLE {table} (n INT) PARTITIONED BY (k INT) LOCATION '/perf/{table}'"
        )
        hive.run(f"MSCK REPAIR TABLE {table}")
    started = time.perf_counter()
    _, megabytes = rig.usage(rig.command("compact", "--table", table, "--yes"))
    seconds = time.perf_counter() - started
    rig.harness("sql", "-e", f"DROP TABLE {table}")
    return seconds, megabytes


def _compaction(files: Path, number: int) -> tuple[float, float]:
    """Time both methods, each with a new Tez session. `undo` gives both the same files."""
    claim(manifest.require())
    make_masks(files, table := f"default.masks_{number}")
    ours = rig.harness("compact", "--table", table, "--yes")
    rig.harness("undo", "--table", table, "--yes")
    overwrite = (
        "SET hive.stats.autogather=false; SET hive.stats.column.autogather=false; "
        f"INSERT OVERWRITE TABLE {table} PARTITION (day) SELECT * FROM {table} DISTRIBUTE BY day"
    )
    return ours, rig.harness("sql", "-e", overwrite)
