import pytest

from harness.maintain.work import on_this_machine, program


@pytest.fixture(scope="session")
def java():
    """The real merge and proofs, on local files. They need the stack, but no cluster."""
    with on_this_machine.java(program.built(), "UTC") as started:
        yield started
