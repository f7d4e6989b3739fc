"""Shows progress and warnings on standard error."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from harness.progress import Progress, Update, duration

SECONDS_BETWEEN_LOG_LINES = 10


class TerminalProgress(Progress):
    """Shows a step as a live line on a terminal, and as occasional lines in a log."""

    def __init__(self) -> None:
        self.console = Console(
            stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True
        )

    def message(self, text: str) -> None:
        self.console.print(text)

    def warning(self, text: str) -> None:
        self.console.print(f"Warning: {text}", style="yellow")

    @contextmanager
    def step(self, title: str) -> Iterator[Update]:
        started = last_line = time.monotonic()

        def update(detail: str) -> None:
            nonlocal last_line
            status.update(Text(f"{title}: {detail}"))
            is_due = time.monotonic() > last_line + SECONDS_BETWEEN_LOG_LINES
            if is_due and not self.console.is_terminal:
                self.message(f"{title}: {detail}")
                last_line = time.monotonic()

        # Each redraw takes a little CPU from whatever is being timed.
        with self.console.status(Text(title), refresh_per_second=2) as status:
            yield update
        self.message(f"{title}: done in {duration(time.monotonic() - started)}")
