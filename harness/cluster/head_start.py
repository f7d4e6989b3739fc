"""Starts the cluster in another thread, while the source files are being read."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from harness import interruption, progress
from harness.progress import Progress, Update

# Most bad input is found within this time, and then nothing has been started.
DELAY_SECONDS = 2
POLL_SECONDS = 0.2


class _Cancelled(KeyboardInterrupt):
    """Ends the start as Ctrl-C would."""


class _Starter(threading.Thread, Progress):
    """Holds back its progress, since the terminal shows one step at a time."""

    def __init__(self, start: Callable[[], object]) -> None:
        super().__init__(daemon=True)
        self._work, self._receiver = start, progress.current()
        self.is_needless, self.detail = threading.Event(), ""
        self.error: BaseException | None = None
        self.interrupt: Callable[[], None] = lambda: None

    def run(self) -> None:
        with (
            suppress(_Cancelled),
            interruption.interruptible(_Cancelled) as self.interrupt,
            progress.sent_to(self),
        ):
            try:
                if not self.is_needless.wait(DELAY_SECONDS):
                    self._work()
            except Exception as error:
                self.error = error
                self.warning(
                    "The cluster did not start. The reason follows when the files are read."
                )

    def message(self, text: str) -> None:
        self._receiver.message(text)

    def warning(self, text: str) -> None:
        self._receiver.warning(text)

    @contextmanager
    def step(self, title: str) -> Iterator[Update]:
        self.detail = title
        yield lambda detail: setattr(self, "detail", detail)


@contextmanager
def beside(start: Callable[[], object]) -> Iterator[None]:
    """Call `start` during the block, unless the block is short. An error there cancels it."""
    (starter := _Starter(start)).start()
    try:
        yield
        starter.is_needless.set()
        starter.join(POLL_SECONDS)
        if starter.is_alive():
            with progress.step("Waiting for the cluster") as update:
                while starter.is_alive():
                    update(starter.detail)
                    starter.join(POLL_SECONDS)
    except BaseException:
        starter.is_needless.set()
        starter.interrupt()
        starter.join(POLL_SECONDS)
        if starter.is_alive():
            with progress.step("Cancelling the start of the cluster"):
                starter.join()
        raise
    if starter.error:
        raise starter.error
