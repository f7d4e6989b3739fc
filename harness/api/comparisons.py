"""Compares two runs."""

from pathlib import Path

from harness.api.calls import AnyPath, job
from harness.results import comparison, storage
from harness.results.comparison import Comparison
from harness.results.model import Result


def compare(base: AnyPath | Result, new: AnyPath | Result) -> Comparison:
    """Compare a new run with a base. Each is a run's folder, its result.json, or its result.

    A regression raises no error: read the comparison's `outcome`.
    """
    with job(None):
        return comparison.compare(result_of(base), result_of(new))


def result_of(run: AnyPath | Result) -> Result:
    return run if isinstance(run, Result) else storage.read(Path(run))
