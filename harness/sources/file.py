"""One file of a source, while it is open."""

import io
import lzma
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TextIO, cast

import pyarrow as pa

from harness.errors import InputError
from harness.sources import codecs, kinds, limits
from harness.sources.listing import shown

DAMAGE = (
    *(OSError, EOFError, tarfile.TarError, zipfile.BadZipFile),
    *(lzma.LZMAError, zlib.error, pa.ArrowInvalid),
)
ENCODING_REMEDY = (
    "Give the files' encoding, such as utf-16, cp1252 or big5, with `harness init --encoding` "
    "(`files.encoding` in workload.yaml), or save them as UTF-8."
)
BUFFER_BYTES = 2**16


class SourceFile:
    """A file whose content can be read only once."""

    def __init__(
        self, name: str, size: int, content: IO[bytes], is_data: bool, is_on_disk: bool = False
    ) -> None:
        self.name, self.size, self.content, self.is_data = shown(name), size, content, is_data
        self.is_on_disk = is_on_disk
        _, self.suffix, self._codec_suffix = kinds.parsed(name)
        self.codec: codecs.Codec | None = None
        self._stream: io.BufferedReader | None = None

    @property
    def kind(self) -> str:
        return kinds.detect_format(self.start, self.suffix)

    @property
    def start(self) -> bytes:
        with read_errors(self.name):
            return self.unpacked().peek(kinds.START_BYTES)[: kinds.START_BYTES]

    def unpacked(self) -> io.BufferedReader:
        if not self._stream:
            self._stream = cast(io.BufferedReader, self.content)
            self.codec = codecs.find_codec(self._stream.peek(16)[:16], self._codec_suffix)
            if self.codec and not self.codec.open:
                known = ", ".join(each.name for each in codecs.CODECS if each.open)
                raise InputError(
                    f"{self.name} is compressed with {self.codec.name}, which is not supported. "
                    f"Unpack it, for example with `hdfs dfs -text`, or use one of: {known}."
                )
            if self.codec:
                raw = codecs.Unpacked(self.codec, self.content, self.name)
                self._stream = io.BufferedReader(raw, BUFFER_BYTES)
        return self._stream

    @contextmanager
    def text(self, encoding: str) -> Iterator[TextIO]:
        """Open the file as text. Bytes that cannot be decoded become lone surrogates."""
        codec = "utf-8-sig" if encoding == "utf-8" else encoding
        try:
            with read_errors(self.name):
                text = io.TextIOWrapper(self.unpacked(), codec, "surrogateescape", newline="")
                yield text
                text.detach()
        except UnicodeError as error:
            raise InputError(
                f"{self.name} is not {encoding} text ({error}). {ENCODING_REMEDY}"
            ) from None

    @contextmanager
    def on_disk(self) -> Iterator["SourceFile"]:
        """Yield this file with content that can be read again. An archive's member is copied."""
        if self.is_on_disk:
            yield self
            return
        with read_errors(self.name), tempfile.TemporaryFile(buffering=BUFFER_BYTES) as copy:
            self.content.seek(0)
            shutil.copyfileobj(self.content, copy)
            copy.seek(0)
            yield SourceFile(self.name, self.size, copy, self.is_data, is_on_disk=True)

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """Yield the unpacked content, from a temporary file unless it is on disk already."""
        with read_errors(self.name):
            if (stream := self.unpacked()) is self.content and self.is_on_disk:
                yield stream
            else:
                with tempfile.TemporaryFile() as copy:
                    shutil.copyfileobj(stream, copy)
                    copy.seek(0)
                    yield copy


def read_line(text: TextIO, name: str) -> str:
    line = text.readline(limits.LINE_CHARACTERS)
    limits.check_line(len(line), name)
    return line


@contextmanager
def read_errors(name: object) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise InputError(
            f"Cannot read {name}: {error}. If the file is truncated or damaged, copy it again."
        ) from None
