"""Splits JSON text into one line per object, wherever the text's own lines end."""

import io
import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple, TextIO

from harness.sources import limits

PIECE_CHARACTERS = 64_000  # small, since each decoding error counts all the lines above it
CHUNK_CHARACTERS = 2_000_000
CHUNK_VALUES = 2_000_000  # a line takes memory also for the keys that it lacks
NEXT_OBJECT = re.compile(r"\}[ \t]*\{")
START = re.compile(r"[ \t]*(?=\{)")
END = re.compile(r"[ \t]*(?:(?=\{)|\r\n|\r|\n|\Z)")
LINE_END = re.compile(r"\r\n|\r|\n")
# The rest of a line, with the later lines of a broken object, which might otherwise pass for rows.
OTHER = re.compile(r'[^\r\n]*+(?:(?<=[{\[,])(?:\r?\n[ \t"\]}][^\r\n]*+)++)?(?:\r\n|\r|\n|\Z)')
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str)


class Chunk(NamedTuple):
    numbers: list[int]  # the line of the file on which each record starts
    lines: list[str]


class JsonRecords:
    """The objects of a JSON text. A line that holds no object is passed on unchanged."""

    def __init__(self, text: TextIO, name: str) -> None:
        self._text, self._name, self._number = text, name, 1
        self.is_reshaped = False

    def chunks(self, width: int) -> Iterator[Chunk]:
        most = max(1, min(100_000, CHUNK_VALUES // max(1, width)))
        pieces = self._pieces()
        while held := list(islice(pieces, CHUNK_CHARACTERS // PIECE_CHARACTERS)):
            numbers = list(chain.from_iterable(each.numbers for each in held))
            lines = list(chain.from_iterable(each.lines for each in held))
            for at in range(0, len(lines), most):
                yield Chunk(numbers[at : at + most], lines[at : at + most])

    def _pieces(self) -> Iterator[Chunk]:
        rest, is_last = "", False
        while not is_last:
            limits.check_line(len(rest), self._name)
            size = max(PIECE_CHARACTERS, min(len(rest), limits.LINE_CHARACTERS - len(rest)))
            read = self._text.read(size)
            text, is_last = rest + read + self._text.readline(PIECE_CHARACTERS), len(read) < size
            lines = io.StringIO(text, newline="").readlines()
            is_plain = all(x[0] == "{" and x.endswith(("}\n", "}\r\n")) for x in lines)
            if is_plain and not NEXT_OBJECT.search(text):
                first, self._number, rest = self._number, self._number + len(lines), ""
                yield Chunk(list(range(first, self._number)), lines)
            else:
                chunk, rest = self._split(text, is_last)
                yield chunk

    def _split(self, text: str, is_last: bool) -> tuple[Chunk, str]:
        """Return the records that are known to be whole, and the text after them."""
        chunk, start = Chunk([], []), 0
        while start < len(text):
            end, seen = _extent(text, start)
            if seen >= len(text) and not is_last:
                break
            record = text[start:end]
            line, breaks = LINE_END.subn(" ", record.rstrip("\r\n"))
            is_ended = record.endswith(("\n", "\r"))
            if breaks or not (is_ended or end == len(text)):
                self.is_reshaped, record = True, f"{line}\n"
            chunk.numbers.append(self._number)
            chunk.lines.append(record)
            self._number, start = self._number + breaks + is_ended, end
        return chunk, text[start:]


def _extent(text: str, start: int) -> tuple[int, int]:
    """Return where the record ends, and how far the text had to be read to know that."""
    seen = start
    if opening := START.match(text, start):
        try:
            if closing := END.match(text, _DECODER.raw_decode(text, opening.end())[1]):
                return closing.end(), closing.end()
        except json.JSONDecodeError as error:
            line_end = LINE_END.search(text, error.pos)
            seen = line_end.end() if line_end else len(text)
        except RecursionError:
            pass
    end = next(OTHER.finditer(text, start)).end()
    return end, max(end, seen)
