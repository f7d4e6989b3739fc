"""The cluster starts while the files are read, and bad input stops that."""

import threading

import pytest

from harness.cluster import head_start
from harness.errors import InputError, UnavailableError


def test_input_that_is_refused_at_once_starts_nothing():
    started = []
    with pytest.raises(InputError), head_start.beside(lambda: started.append(True)):
        raise InputError
    assert not started


def test_a_later_refusal_cancels_the_start(monkeypatch):
    monkeypatch.setattr(head_start, "DELAY_SECONDS", 0)
    has_begun, ended = threading.Event(), []

    def start():
        try:
            has_begun.set()
            while True:
                threading.Event().wait(0.01)
        finally:
            ended.append(True)

    with pytest.raises(InputError), head_start.beside(start):
        has_begun.wait()
        raise InputError
    assert ended


def test_a_failed_start_is_the_callers_error(monkeypatch):
    monkeypatch.setattr(head_start, "DELAY_SECONDS", 0)
    has_begun = threading.Event()

    def start():
        has_begun.set()
        raise UnavailableError("no port")

    with pytest.raises(UnavailableError, match="no port"), head_start.beside(start):
        has_begun.wait()
