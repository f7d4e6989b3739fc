"""Collects the excerpts of a source's text that show its dialect."""

import io
import re
from collections import Counter
from itertools import islice
from typing import NamedTuple, TextIO

from harness.sources.delimited.header import LINES_SEARCHED
from harness.sources.file import read_line

CHUNK_CHARACTERS = 256_000
CHARACTERS_PER_SIGN = 1_000_000
FILES_STUDIED = 200  # after these, only the files that start with a new header
START_CHARACTERS = 50 * 10**6
STARTS_WITH_VALUES = re.compile(r"(^|[^\w ])\d[\d.:/ -]*([^\w ]|$)")
SIGNS = {
    "escape": lambda text: "\\" in text and "\\" in text.replace("\\N", ""),
    "null": lambda text: "\\" in text and "\\N" in text,
    "quote": lambda text: '"' in text,
    "empty": lambda text: '"' in text and '""' in text,
}


class FileStart(NamedTuple):
    file: str
    lines: list[str]


class Excerpt(NamedTuple):
    start: FileStart
    line: int  # the number of the text's first line
    text: str


class Excerpts:
    def __init__(self) -> None:
        self.starts: list[FileStart] = []
        self.texts: list[Excerpt] = []
        self._first_lines: set[str] = set()
        self._kept: Counter[str] = Counter()  # characters

    def add(self, file: str, text: TextIO) -> None:
        """Search the whole file, since the first quote or backslash may be on any line."""
        start, line = None, 1
        while chunk := text.read(CHUNK_CHARACTERS) + read_line(text, file):
            start = start or self.add_start(file, io.StringIO(chunk, newline=""))
            wanted = (x for x in SIGNS if self._kept[x] < CHARACTERS_PER_SIGN)
            if signs := [each for each in wanted if SIGNS[each](chunk)]:
                self._kept.update(dict.fromkeys(signs, max(len(chunk), 5_000)))
                self.texts.append(Excerpt(start, line, chunk))
            line += chunk.count("\n") if len(chunk) >= CHUNK_CHARACTERS else 0

    def add_start(self, file: str, text: TextIO) -> FileStart:
        lines = list(islice(iter(lambda: read_line(text, file), ""), LINES_SEARCHED))
        start, first = FileStart(file, lines), "".join(lines[:1])
        is_new = first not in self._first_lines and not STARTS_WITH_VALUES.search(first)
        if (len(self.starts) < FILES_STUDIED or is_new) and self._kept["starts"] < START_CHARACTERS:
            self.starts.append(start)
            self._first_lines.add(first)
            self._kept["starts"] += max(sum(map(len, lines)), 10_000)
        return start
