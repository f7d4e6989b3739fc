"""Sends progress and warnings to the object that the caller passed in, and by default nowhere."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Update = Callable[[str], None]


class Progress:
    """Receives the progress of a job, and ignores it. Override the methods that you need.

    They may be called from threads that the job has started.
    """

    def message(self, text: str) -> None:
        """Receive a line of information."""

    def warning(self, text: str) -> None:
        """Receive a warning. The job goes on."""

    def step(self, title: str) -> AbstractContextManager[Update]:
        """Return a context that lasts as long as the step, with a function for its updates."""
        return nullcontext(lambda detail: None)


SILENT = Progress()
# Each thread has its own value, so jobs that run side by side report to their own objects.
_receiver = ContextVar("progress", default=SILENT)


@contextmanager
def sent_to(receiver: Progress | None) -> Iterator[None]:
    token = _receiver.set(receiver or SILENT)
    try:
        yield
    finally:
        _receiver.reset(token)


def current() -> Progress:
    return _receiver.get()


def say(text: str) -> None:
    current().message(text)


def warn(text: str) -> None:
    current().warning(text)


def step(title: str) -> AbstractContextManager[Update]:
    return current().step(title)


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"
