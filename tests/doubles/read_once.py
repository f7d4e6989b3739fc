"""The real source of delimited files, made quick for tests that repeat a run many times."""

import tempfile
from dataclasses import replace
from pathlib import Path

from harness.sources.files import FileSource
from harness.sources.listing import LeftOut

KNOWN = {}


class ReadOnce:
    needs = frozenset()

    def __init__(self, files):
        self._files = files
        contents = tuple(file.content.read() for file in files.each(LeftOut()))
        self._key = files.table.model_dump_json(), contents

    def read(self, options):
        if self._key not in KNOWN:
            source, scratch = FileSource(self._files), tempfile.TemporaryDirectory()
            table = source.read(replace(options, scratch=Path(scratch.name)))
            table.reference.close = lambda: None  # opening DuckDB takes longer than the rest
            KNOWN[self._key] = table, scratch
        return KNOWN[self._key][0]
