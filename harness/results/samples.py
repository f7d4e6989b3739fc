"""A result as one flat record for each sample."""

from harness.results.model import Cell, Result, TimedRun

COLUMNS = ["dataset", "origin", *Cell._fields, "answer", *TimedRun.model_fields]


def sample_records(result: Result, *, with_unsampled: bool = False) -> list[dict[str, object]]:
    """Warm-ups are left out. `with_unsampled` gives a cell with no sample one empty record."""
    records = []
    for each in result.measurements:
        subject = {"dataset": result.dataset.name, "origin": result.dataset.origin}
        cell = dict.fromkeys(COLUMNS) | subject | each.cell._asdict() | {"answer": each.answer}
        samples = [s.model_dump(mode="json") | {"flags": " ".join(s.flags)} for s in each.samples]
        records += [cell | sample for sample in samples or ([{}] if with_unsampled else [])]
    return records
