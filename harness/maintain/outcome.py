"""What a command did to a table."""

from dataclasses import dataclass, field


@dataclass
class Outcome:
    """Lists partitions by name. The empty name stands for the whole table."""

    done: list[str] = field(default_factory=list)
    left: dict[str, str] = field(default_factory=dict)  # what was not changed, and why
    notes: list[str] = field(default_factory=list)
    until: float = 0  # the time until which the change can be undone
