"""Reading files changes no setting of the process that calls the library."""

import subprocess
import sys

from infer.drafted import save

SCRIPT = """
import csv, signal, sys, warnings
import duckdb, numpy, pyarrow.compute, pyarrow.parquet

def refuse(*arguments):
    raise AssertionError("Arrow's signal handlers belong to the caller")

def settings():
    return csv.field_size_limit(), signal.getsignal(signal.SIGINT), list(warnings.filters)

pyarrow.enable_signal_handlers = refuse
before = settings()
from harness.sources import readers
assert settings() == before
from harness import api
(checked,) = api.init(sys.argv[1], out="own").checked
assert checked.tally.rows == 2
assert settings()[:2] == before[:2]
"""


def test_a_long_field_is_read_without_raising_the_limit_of_the_process():
    source = save(f'id,text\n1,"{"x" * 200_000}"\n2,short\n')
    subprocess.run([sys.executable, "-c", SCRIPT, source], check=True)
