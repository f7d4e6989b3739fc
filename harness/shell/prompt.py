"""The interactive prompt."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from prompt_toolkit import PromptSession
from prompt_toolkit.history import FileHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output import create_output

from harness import paths, progress
from harness.connect.hive import UnreachableError
from harness.errors import HarnessError
from harness.shell.completion import NameCompleter
from harness.shell.session import ShellSession
from harness.sql import script

keys = KeyBindings()


class _Discarded(Exception):
    """Ctrl-C while typing. A KeyboardInterrupt may stand for SIGTERM, which must end the prompt."""


def run(session: ShellSession) -> None:
    prompt: PromptSession[str] = PromptSession(
        "hive> ",
        multiline=True,
        prompt_continuation="    > ",
        key_bindings=keys,
        history=_history(),
        complete_while_typing=False,
        interrupt_exception=_Discarded,
        output=create_output(always_prefer_tty=True),
    )
    if not session.silent:
        progress.say("End a statement with `;`. Tab completes, Ctrl-C cancels and Ctrl-D exits.")
    while True:
        try:
            text = prompt.prompt(completer=NameCompleter(session.hive))
            with _ctrl_c_sets(session.cancel):
                session.run(script.split(text, origin=""))
        except _Discarded:
            continue
        except EOFError:
            return
        except UnreachableError:
            raise
        except HarnessError as error:
            print(f"Error: {error}", file=sys.stderr)


@keys.add("enter")
def _run_or_continue(event: KeyPressEvent) -> None:
    buffer = event.current_buffer
    if _is_complete(buffer.text):
        buffer.validate_and_handle()
    else:
        buffer.newline(copy_margin=False)


def _is_complete(text: str) -> bool:
    try:
        statements = script.split(text, origin="")
    except script.UnclosedError:
        return False
    return all(each.ended or each.text.lower() in ("quit", "exit") for each in statements)


def _history() -> FileHistory:
    file = paths.home() / "sql-history"
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    file.touch(mode=0o600)
    return FileHistory(file)


@contextmanager
def _ctrl_c_sets(cancel: threading.Event) -> Iterator[None]:
    """Make Ctrl-C set the event. An exception in mid-message would break the Hive session."""

    def first_press(*_: object) -> None:
        cancel.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        os.write(sys.stderr.fileno(), b" Cancelling. Press Ctrl-C again to exit.\n")

    before = signal.signal(signal.SIGINT, first_press)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
        cancel.clear()
