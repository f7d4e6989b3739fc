"""The estimate of a run's time, before anything is built."""

from pathlib import Path

import shop
from doubles.warehouse import MemoryWorkspace
from harness.predict.costs import CostModel
from harness.run.estimate import SESSION_SECONDS, run_seconds


class Flat(CostModel):
    def scan_seconds(self, format, bytes, files):
        return 1000

    def build_seconds(self, *given, **named):
        return 100_000


def test_an_estimate_counts_each_copy_once_and_each_scan_in_every_round():
    job = MemoryWorkspace().job(shop.workload(Path("w")))
    with job.read(Path("out")) as inputs:
        seconds = run_seconds(inputs, job.layouts.values(), runs=6, engines=2, model=Flat())
    # Three tables are uploaded, and there are three copies. Two queries read two tables each.
    builds, scans = 1.5 * (3 * 2 * 1000 + 3 * 100_000), 3 * 4 * 6 * 2 * 1000
    assert 3 * SESSION_SECONDS < seconds - builds - scans < 1000
