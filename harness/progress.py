"""Progress and warnings, on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)

SECONDS_BETWEEN_LOG_LINES = 10


def say(message: str) -> None:
    console.print(message)


def warn(message: str) -> None:
    console.print(f"Warning: {message}", style="yellow")


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


@contextmanager
def step(title: str) -> Iterator[Callable[[str], None]]:
    """Yield a function that updates a live line on a terminal, and adds a line to a log."""
    started = last_line = time.monotonic()

    def update(detail: str) -> None:
        nonlocal last_line
        status.update(Text(f"{title}: {detail}"))
        if not console.is_terminal and time.monotonic() > last_line + SECONDS_BETWEEN_LOG_LINES:
            say(f"{title}: {detail}")
            last_line = time.monotonic()

    # Each redraw takes a little CPU from whatever is being timed.
    with console.status(Text(title), refresh_per_second=2) as status:
        yield update
    done(title, started)


def done(title: str, started: float) -> None:
    say(f"{title}: done in {duration(time.monotonic() - started)}")
