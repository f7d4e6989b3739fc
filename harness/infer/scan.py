"""What `init` learned of one table's files."""

from collections import Counter
from dataclasses import dataclass, field

from harness import progress
from harness.sources import diagnostics
from harness.sources.locations import TableFiles
from harness.sources.reading import Reading
from harness.sources.tally import Tally
from harness.workload.columns import Column, FileSettings


@dataclass(frozen=True)
class Scan:
    files: FileSettings
    columns: list[Column]
    tally: Tally
    notes: list[str]
    questions: list[str] = field(default_factory=list)  # ambiguities for the user to resolve
    nulls: Counter[str] | None = None  # only if every row is known to fit these columns
    distinct: dict[str, int] | None = None
    # For each column, the notes on a text such as `NA` that alone keeps the column as text.
    tokens: dict[str, list[str]] = field(default_factory=dict)

    def checked(self, source: TableFiles, max_rejects: float) -> tuple[Tally, Counter[str]]:
        """Return the tally and NULL counts that `bench` will find, reading again if necessary."""
        if self.nulls is None:
            reading = Reading(source, None)
            tally, nulls = reading.tally, reading.nulls
        else:
            tally, nulls = self.tally, self.nulls
            for warning in diagnostics.warnings(tally):
                progress.warn(warning)
        diagnostics.require_usable(tally, source, max_rejects)
        return tally, nulls
