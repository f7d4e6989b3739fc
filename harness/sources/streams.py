"""Opens the files of a source one after another: from a folder, an archive or a generator."""

import io
import os
import posixpath
import runpy
import stat
import tarfile
import zipfile
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import IO, cast

from harness.errors import InputError
from harness.sources import kinds, limits
from harness.sources.file import BUFFER_BYTES, SourceFile, read_errors
from harness.sources.listing import LeftOut, Listed, Listing, Repeat
from harness.workload.catalog import Workload

TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.xz", ".txz", ".tar.bz2")
ARCHIVE_SUFFIXES = (".zip", *TAR_SUFFIXES)


def generated(workload: Workload, scale: str, *table: str) -> Iterator[SourceFile]:
    """Yield the files of generate.py. It is given the table's name if the source is shared."""
    script = workload.folder / "generate.py"
    if not script.exists():
        raise InputError(f"{workload.folder} has no generate.py. Give your files with --source.")
    for name, content in runpy.run_path(str(script))["files"](scale, *table):
        yield _member(name, len(content), io.BytesIO(content))


def stored(source: Path, left_out: LeftOut | None = None, prefix: str = "") -> Iterator[SourceFile]:
    """Yield the files of a folder, glob or archive, with `prefix` before their names."""
    left_out = left_out or LeftOut()

    def is_data(file: Listed) -> bool:
        """Accept a file with any suffix if the source spells that suffix out."""
        is_meant = file.is_named and (source.suffix or "/") == PurePosixPath(file.name).suffix
        return is_meant or kinds.may_be_data(file.name)

    with read_errors(source):
        listing = Listing(source, lambda each: is_data(each) or _is_archive(each), left_out)
    for each in listing.files:
        with read_errors(each.path):
            if not stat.S_ISREG(each.status.st_mode):
                raise InputError(f"{each.path} is a pipe or device. Save its content to a file.")
            if not _is_archive(each):
                with open(each.path, "rb", BUFFER_BYTES) as content:  # noqa: PTH123
                    name, size = prefix + each.name, each.status.st_size
                    yield SourceFile(name, size, content, is_data(each), is_on_disk=True)
            elif each.name.lower().endswith(".zip"):
                yield from _zip(Path(each.path), left_out)
            else:
                yield from _tar(Path(each.path), left_out)


def is_stream(source: Path | None) -> bool:
    """Return whether listing the files costs as much as reading them: generated, or in a tar."""
    return not source or source.name.lower().endswith(TAR_SUFFIXES)


def covers(source: Path, path: Path) -> bool:
    """Return whether a file written at `path` would become part of the source."""
    source, path = Path(os.path.realpath(source)), Path(os.path.realpath(path))
    if source.exists():
        return path.is_relative_to(source)
    return any(fnmatchcase(str(each), str(source)) for each in (path, *path.parents))


def stem(name: str) -> str | None:
    """Return the name of a data file or archive without its suffixes, or None for other files."""
    for suffix in ARCHIVE_SUFFIXES:
        if name.lower().endswith(suffix):
            return name[: -len(suffix)]
    return kinds.parsed(name).stem if kinds.may_be_data(name) else None


def _is_archive(file: Listed) -> bool:
    """Return whether to unpack the file. An archive that is only found in a folder is skipped."""
    return file.is_named and file.name.lower().endswith(ARCHIVE_SUFFIXES)


def _member(name: str, size: int, content: IO[bytes]) -> SourceFile:
    buffered = io.BufferedReader(cast(io.RawIOBase, content), BUFFER_BYTES)
    return SourceFile(name, size, buffered, kinds.may_be_data(name))


def _zip(path: Path, left_out: LeftOut) -> Iterator[SourceFile]:
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        limits.check_files(len(members), path)
        limits.check_unpacked(sum(each.file_size for each in members), path.stat().st_size, path)
        for member in members:
            if not member.is_dir() and not left_out.hides(member.filename):
                try:
                    content = archive.open(member)
                except RuntimeError as error:  # a password, or an unknown compression
                    raise InputError(f"Cannot read {path}: {error}. Unpack it first.") from None
                with content:
                    yield _member(member.filename, member.file_size, content)


def _tar(path: Path, left_out: LeftOut) -> Iterator[SourceFile]:
    packed, unpacked = path.stat().st_size, 0
    ratio = limits.HIGH_RATIO if path.name.lower().endswith(("xz", "bz2")) else limits.RATIO
    links: list[tarfile.TarInfo] = []
    read: set[str] = set()  # the data files, and the folders above them
    with tarfile.open(path) as archive:
        for count, member in enumerate(archive, 1):
            unpacked += member.size
            limits.check_files(count, path)
            limits.check_unpacked(unpacked, packed, path, ratio)
            if member.isdir() or left_out.hides(member.name):
                continue
            if not member.isfile():
                links.append(member)
            elif content := archive.extractfile(member):
                if is_data := kinds.may_be_data(member.name):
                    name = PurePosixPath(member.name)
                    read.update(map(str, [name, *name.parents]))
                yield SourceFile(member.name, member.size, content, is_data)
        # tarfile mistakes a truncated header for the end. The real end is a block of zeros.
        archive.fileobj.seek(archive.offset)
        if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError("the archive ends early")
        while archive.fileobj.read(tarfile.RECORDSIZE):
            # The decompressor checks its checksum at the very end.
            limits.check_unpacked(archive.fileobj.tell(), packed, path, ratio)
    left_out.repeats += [_repeat(link, read, path) for link in links]


def _repeat(link: tarfile.TarInfo, read: set[str], archive: Path) -> Repeat:
    start = posixpath.dirname(link.name) if link.issym() else ""
    target = posixpath.normpath(posixpath.join(start, link.linkname))
    if not link.linkname or target not in read:
        raise InputError(f"{link.name} in {archive} is a link. Unpack the archive first.")
    return Repeat(link.name, target)
