"""The CPU time of `inspect` and `init` compared with DuckDB's `read_csv`, on generated files."""

import gzip
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from tempfile import mkdtemp

import duckdb

from perf import rig

HEADER = ["Generated files", "Command", "CPU", "DuckDB's", "Ratio", "Aim", "Met", "Peak memory"]
AIMS = {"inspect": 3, "init": 5}
ROWS = """
SELECT i AS id, 'item ' || hash(i) % 50000 AS item, DATE '2020-01-01' + (i % 1500)::INT AS day,
  TIMESTAMP '2020-01-01' + INTERVAL (i * 7) SECOND AS sold_at, hash(i + 1) % 100 AS quantity,
  (hash(i + 2) % 100000 / 100)::DECIMAL(9,2) AS price, 'shop' || '{}' || i % 300 AS shop
FROM range({}) numbers(i)
"""
# DuckDB is given the columns. Otherwise it would spend most of its time sniffing small files.
PARSE = """
import duckdb, sys
types = dict(id='BIGINT', item='TEXT', day='DATE', sold_at='TIMESTAMP', quantity='BIGINT',
    price='DECIMAL(18,2)', shop='TEXT')
query = 'CREATE TABLE t AS FROM read_csv(?, columns = ?, header = true, auto_detect = false)'
duckdb.execute(query, [sys.argv[1] + '/*.csv', types])
"""


def rows(scratch: Path, runs: int) -> Iterator[list[str]]:
    cases: dict[str, Callable[[Path], object]] = {
        "200 MB, plain": lambda x: _write(x / "f.csv", ROWS.format(" ", 3_000_000), ""),
        "200 MB, quoted": lambda x: _write(
            x / "f.csv", ROWS.format(', "', 2_400_000), "FORCE_QUOTE *"
        ),
        "200 MB, quoted, with line breaks": lambda x: _write(
            x / "f.csv", ROWS.format('\n"', 2_400_000), "FORCE_QUOTE *"
        ),
        "20,000 files of 50 rows": _small_files,
    }
    for name, make in cases.items():
        make(source := Path(mkdtemp(dir=scratch)))
        timed = [_time_each(source, scratch) for _ in range(runs)]
        theirs = median(each["duckdb"][0] for each in timed)
        for command, aim in AIMS.items():
            ours, peak = (median(each[command][at] for each in timed) for at in (0, 1))
            met = "yes" if ours <= aim * theirs else "no"
            figures = [rig.shown(ours), rig.shown(theirs), f"{ours / theirs:.1f}×", f"{aim}×", met]
            yield [name, f"`{command}`", *figures, f"{peak:.0f} MB"]


def odd_rows(scratch: Path) -> Iterator[list[str]]:
    """Time `init` on malformed files, each at two sizes to show how the time grows."""
    header = "a,b,c\n" + "1,2,x\n" * 100
    for name, line, count in (
        ("blank lines", "\n", 5_000_000),
        ("stray quotes", '0,0","pipe\n', 160_000),
    ):
        for lines in (count, 4 * count):
            source = Path(mkdtemp(dir=scratch))
            (source / "f.csv.gz").write_bytes(gzip.compress((header + line * lines).encode()))
            options = ["--out", Path(mkdtemp(dir=scratch)), "--max-rejects", 1]
            seconds, peak = rig.usage(rig.command("init", source, *options))
            yield [f"{lines:,} {name}", "`init`", rig.shown(seconds), *[""] * 4, f"{peak:.0f} MB"]


def _time_each(source: Path, scratch: Path) -> dict[str, tuple[float, float]]:
    workload = mkdtemp(dir=scratch)
    return {
        "duckdb": rig.usage([sys.executable, "-c", PARSE, str(source)]),
        "init": rig.usage(rig.command("init", source, "--out", workload)),
        "inspect": rig.usage(rig.command("inspect", "--dataset", workload)),
    }


def _write(file: Path, query: str, option: str) -> None:
    duckdb.execute(f"COPY ({query}) TO '{file}' ({option or 'HEADER'})")


def _small_files(folder: Path) -> None:
    _write(whole := folder / "whole", ROWS.format(" ", 1_000_000), "FORMAT csv")
    with whole.open() as lines:
        header = next(lines)
        for number in range(20_000):
            (folder / f"{number}.csv").write_text(header + "".join(next(lines) for _ in range(50)))
    whole.unlink()
