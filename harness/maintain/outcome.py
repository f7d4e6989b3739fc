"""What a command did to a table."""

from dataclasses import dataclass, field


@dataclass
class Outcome:
    """Partitions go by their names. The empty name is the whole table."""

    done: list[str] = field(default_factory=list)
    left: dict[str, str] = field(
        default_factory=dict
    )  # what should have changed, and why it did not
    notes: list[str] = field(default_factory=list)
    until: float = 0  # how long it can be undone
