"""`--time-limit`: the work is interrupted as by Ctrl-C, so a running query is cancelled."""

import math
import signal
from collections.abc import Iterator
from contextlib import contextmanager

REPORT_SECONDS = 5  # kept for writing the report


class TimeUp(KeyboardInterrupt):
    pass


@contextmanager
def interrupted_after(seconds: float) -> Iterator[None]:
    def interrupt(*_: object) -> None:
        raise TimeUp

    if math.isinf(seconds):
        yield
        return
    before = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, max(seconds - REPORT_SECONDS, 0.001))
    try:
        yield
    except RuntimeError as error:  # as DuckDB reports an interruption
        raise (error.__cause__ if isinstance(error.__cause__, TimeUp) else error) from None
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
