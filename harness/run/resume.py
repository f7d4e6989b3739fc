"""Resumes a run that was interrupted."""

from harness.errors import InputError
from harness.results.differences import plain_ddl
from harness.results.model import Result


def continued(earlier: Result, fresh: Result) -> Result:
    """Return the earlier result with the new number of rounds, unless the job has changed."""
    before, now = _job(earlier), _job(fresh)
    if changed := [what for what in now if before[what] != now[what]]:
        raise InputError(
            f"Cannot resume: that run had other {' and other '.join(changed)}. "
            "Repeat its command with --resume added, or leave --resume out for a new run."
        )
    fixed = [x.run.rounds for x in (earlier, fresh) if not x.run.stops_early]
    earlier.run.rounds = max(fixed or [fresh.run.rounds])
    earlier.run.stops_early &= fresh.run.stops_early
    earlier.run.timeout_seconds = fresh.run.timeout_seconds
    earlier.run.complete = False
    _drop_partners_of_flagged(earlier)
    return earlier


def _drop_partners_of_flagged(result: Result) -> None:
    """Drop the timed runs in a flagged run's round, so that they are all repeated together."""
    again = {(m.query, m.engine, x.round) for m in result.measurements for x in m.open_flags}
    for cell in [*result.measurements, *result.unpruned]:
        cell.samples = [
            x for x in cell.samples if x.flags or (cell.query, cell.engine, x.round) not in again
        ]


def _job(result: Result) -> dict[str, object]:
    return {
        "source rows": result.dataset.fingerprint,
        "parameters": result.parameters,
        "queries": [(query.name, query.sql) for query in result.queries],
        "layouts": [
            (each.label, each.definition, plain_ddl(each), each.files, each.bytes)
            for each in result.layouts
        ],
        "engines": result.run.engines,
        "cluster settings": result.environment,
    }
