"""Interrupts a job from another thread, as Ctrl-C would, so that its query is cancelled.

A signal would reach only the main thread, and its handler would belong to the whole process.
"""

import ctypes
import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class TimeUp(KeyboardInterrupt):
    """The time limit has ended."""


@contextmanager
def interruptible(exception: type[BaseException]) -> Iterator[Callable[[], None]]:
    """Yield a function that raises the exception in this thread, until the block has ended.

    It is raised once the thread runs Python code again, so a call that blocks ends first.
    """
    thread, lock, is_open = ctypes.c_ulong(threading.get_ident()), threading.Lock(), True

    def interrupt() -> None:
        with lock:
            if is_open:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(exception))

    try:
        yield interrupt
    finally:
        with lock:
            is_open = False


@contextmanager
def after(seconds: float) -> Iterator[None]:
    """Raise `TimeUp` in the block once that time has passed."""
    if seconds <= 0:
        raise TimeUp
    with interruptible(TimeUp) as interrupt:
        timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), interrupt)
        if math.isfinite(seconds):
            timer.start()
        try:
            yield
        finally:
            timer.cancel()
