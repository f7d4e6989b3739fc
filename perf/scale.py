"""Time and peak memory at a usual size and at ten times that, on generated rows."""

import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import yaml

from harness.results import storage
from perf import rig

HEADER = ["Generated", "Reading", "Loading", "The whole `bench`", "`report`"]
SUMS = "SELECT count(*), sum(n) FROM grown"


@dataclass(frozen=True)
class Case:
    name: str
    rows: int
    files: int = 10
    partitions: int = 0
    query: str = SUMS


CASES = [
    *(Case(f"{n:,} source rows", n) for n in (2_000_000, 20_000_000)),
    *(Case(f"{n:,} files", 10 * n, files=n) for n in (5_000, 50_000)),
    *(Case(f"{n:,} partitions", 100 * n, partitions=n) for n in (300, 3_000)),
    *(
        Case(f"{n:,} rows in an answer", n, query="SELECT n, word, part FROM grown ORDER BY n")
        for n in (100_000, 1_000_000)
    ),
]


def rows(scratch: Path, only: str) -> Iterator[list[str]]:
    for number, case in enumerate(each for each in CASES if only in each.name):
        folder = _generated(case, scratch / f"case{number}")
        options = ["--dataset", folder, "--source", folder / "rows", "--runs", 1]
        whole, peaks = _watched("bench", *options, "--out", folder / "out")
        reporting, report_peaks = _watched("report", folder / "out", "--out", folder / "page.html")
        result = storage.read(folder / "out")
        rig.harness("clean")
        figures = [
            (result.run.read_seconds, peaks["Reading"]),
            (sum(layout.build_seconds for layout in result.layouts), peaks["Checking"]),
            (whole, peaks["end"]),
            (reporting, report_peaks["end"]),
        ]
        yield [case.name, *(f"{rig.shown(time)}, {kb // 1024} MB" for time, kb in figures)]


def _generated(case: Case, folder: Path) -> Path:
    layouts: dict[str, object] = {"text": {"format": "text"}}
    if case.partitions:
        layouts["split"] = {"format": "parquet", "source_mb_per_file": 64, "partition_by": ["part"]}
    columns = [{"name": "n", "type": "int"}, {"name": "word"}, {"name": "part", "type": "int"}]
    tables = [{"name": "grown", "source": ".", "columns": columns}]
    definition = {"format": 2, "name": "grown", "tables": tables, "layouts": layouts}
    for each in ("queries", "rows"):
        (folder / each).mkdir(parents=True)
    (folder / "workload.yaml").write_text(yaml.safe_dump(definition, sort_keys=False))
    (folder / "queries/query.sql").write_text(case.query)
    for first in range(case.files):
        numbers = range(first, case.rows, case.files)
        with (folder / f"rows/{first}.csv").open("w") as file:
            file.write("n,word,part\n")
            file.writelines(f"{n},word {n % 9973},{n % (case.partitions or 7)}\n" for n in numbers)
    return folder


def _watched(*arguments: object) -> tuple[float, dict[str, int]]:
    """Return the seconds, and the peak kB so far by the first word of each line of progress."""
    started, peaks = time.perf_counter(), {}
    command = rig.command(*arguments)
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    for line in map(bytes.decode, process.stderr or []):
        print(line, end="", flush=True)
        with suppress(IndexError):  # a process that has ended reports no memory
            status = Path(f"/proc/{process.pid}/status").read_text()
            peaks[line.split()[0]] = int(re.findall(r"VmHWM:\s*(\d+)", status)[0])
    _, exit_status, usage = os.wait4(process.pid, 0)
    if exit_status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(exit_status), command)
    return time.perf_counter() - started, peaks | {"end": usage.ru_maxrss}
