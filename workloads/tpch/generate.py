"""The eight tables as CSV, from tpchgen-cli. The same scale gives the same bytes."""

import subprocess
import sysconfig
from collections.abc import Iterator
from math import ceil
from pathlib import Path

FACTORS = {"small": 0.05, "full": 1}
# The number of files at scale factor 1, chosen so that each has about 30 MB.
FILES = {"lineitem": 24, "orders": 6, "partsupp": 4}
PROGRAM = Path(sysconfig.get_path("scripts"), "tpchgen-cli")


def files(scale: str, table: str) -> Iterator[tuple[str, bytes]]:
    parts = ceil(FILES.get(table, 1) * FACTORS[scale])
    command = [str(PROGRAM), "csv", "--stdout", "--quiet", f"--scale-factor={FACTORS[scale]}"]
    for part in range(1, parts + 1):
        which = [f"--tables={table}", f"--parts={parts}", f"--part={part}"]
        yield f"{table}.{part:02d}.csv", subprocess.check_output([*command, *which])
