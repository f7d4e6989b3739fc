"""Exchanges files in a folder that is being read and written.

HDFS cannot swap two sets of files in one step. So the folder holds unreadable guard files during
the exchange, and a query that lists the folder then fails instead of reading rows twice. A query
that listed it earlier fails with a missing file. The folder itself never moves.

The incoming files arrive before the outgoing files leave. So the folder holds one whole set at
every moment, and if it holds neither, a writer has replaced the rows.
"""

from collections.abc import Callable
from dataclasses import dataclass

from harness.errors import HarnessError
from harness.maintain.compaction import names
from harness.maintain.files.base import Folders
from harness.maintain.files.listing import HIDDEN, parent
from harness.maintain.journal import File

# One guard sorts first, for a query that stops early, and one last, as listings come in pages.
# The extension makes a reader of text fail too.
GUARDS = [
    f"{mark}harness-is-exchanging-files--if-this-stays-run-harness-compact.gz" for mark in "!~"
]
WRITTEN = "A job wrote to the folder during the change. Try again when the job has ended."


@dataclass(frozen=True)
class Swap:
    files: Folders
    folder: str
    work_folder: str
    outgoing: list[File]
    incoming: list[File]

    def run(self) -> str | None:
        """Return None if the files were exchanged, and otherwise why they were not."""
        problem = WRITTEN
        try:
            for guard in GUARDS:
                self.files.put_guard(f"{self.folder}/{guard}")
            for name in self._guard_folders:
                self.files.make_folder(f"{self.folder}/{name}")
                self.files.put_guard(f"{self.folder}/{name}/{GUARDS[0]}")
            (live,) = self.files.listings([self.folder], finds_open=False)
            if all(live.get(file.name) == file.entry for file in self.outgoing):
                self._bring_in(self.incoming)
                self._take_out(self.outgoing)
        except HarnessError as error:
            problem = str(error).partition("\n")[0]
        return None if self.recover() else problem

    def recover(self) -> bool:
        """Leave one whole set in the folder, and return whether it is the incoming one.

        This looks only at the files, so it can be repeated after a kill at any step.
        """
        (live,) = self.files.listings([self.folder], finds_open=False)
        (stored,) = self.files.listings([self.work_folder])
        gone = [file for file in self.outgoing if file.name_aside in stored]
        staying = [file for file in self.outgoing if live.get(file.name) == file.entry]
        arrived = [x for x in self.incoming if x.name_aside not in stored and x.name in live]
        intact = [file for file in arrived if live[file.name] == file.entry]
        # If no file has moved, another command rolled back while this command was suspended.
        has_begun = any(file.name_aside not in stored for file in self.incoming)
        is_done = has_begun and all(stored.get(x.name_aside) == x.entry for x in self.outgoing)
        if not is_done and intact != arrived and len(gone) + len(staying) == len(self.outgoing):
            # A writer has added to an incoming file, so that file must stay.
            self._bring_in([file for file in self.incoming if file.name_aside in stored])
            self._take_out(staying)
            is_done = True
        elif not is_done:
            if not has_begun or any(not HIDDEN.search(file.name) for file in [*staying, *intact]):
                self._bring_in(gone, lambda file: names.free(file.name, live))
            self._take_out(intact)
        for guard in [*self._guard_folders, *GUARDS]:
            self.files.remove(f"{self.folder}/{guard}")
        return is_done

    @property
    def _guard_folders(self) -> list[str]:
        """Name a folder for a further guard, which a reader of a pattern like `part-*.csv` sees."""
        data = (x.name for x in [*self.outgoing, *self.incoming] if not HIDDEN.search(x.name))
        start, ending = names.shared_parts(data)
        return [f"{start}harness-is-exchanging-files{ending}"] if start or ending else []

    def _bring_in(self, files: list[File], named: Callable[[File], str] = lambda x: x.name) -> None:
        for file in files:
            new = f"{self.folder}/{named(file)}"
            if "/" in file.name:
                self.files.make_folder(parent(new))
            self.files.rename(f"{self.work_folder}/{file.name_aside}", new)

    def _take_out(self, files: list[File]) -> None:
        for file in files:
            self.files.rename(f"{self.folder}/{file.name}", f"{self.work_folder}/{file.name_aside}")
