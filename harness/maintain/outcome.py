"""What a command did to a table."""

from dataclasses import dataclass, field


@dataclass
class Outcome:
    """Lists partitions by name. The empty name stands for the whole table."""

    done: list[str] = field(default_factory=list)
    left: dict[str, str] = field(default_factory=dict)  # what was not changed, and why
    notes: list[str] = field(default_factory=list)
    apart: list[str] = field(default_factory=list)  # the small files that cannot be merged
    has_fault: bool = False  # whether a partition was left for a damaged file or a failed proof
    until: float = 0  # the time until which the change can be undone

    def add(self, batch: "Outcome") -> None:
        self.done += batch.done
        self.left |= batch.left
        self.notes += batch.notes
        self.has_fault |= batch.has_fault
        self.apart += batch.apart
        self.until = batch.until or self.until
