"""Chooses a table's reader, and the files that belong to the table."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial

from harness.errors import InputError
from harness.sources import columnar, containers, excel, jsonlines, kinds, paths
from harness.sources.delimited.reader import DelimitedReader, TextOf, decoded
from harness.sources.file import SourceFile
from harness.sources.parts import FileId, Part, Piece, Reader
from harness.sources.tally import Tally
from harness.workload.table import TableDefinition

TEXTS: dict[str, TextOf] = {"delimited": decoded, "excel": excel.as_text}
READERS: dict[str, Callable[[TableDefinition, Tally], Reader]] = {
    **{format: partial(DelimitedReader, text_of=text_of) for format, text_of in TEXTS.items()},
    **dict.fromkeys(containers.FORMATS, columnar.ColumnarReader),
    "jsonl": jsonlines.JsonLinesReader,
}


def parts(
    table: TableDefinition, files: Iterable[SourceFile], tally: Tally
) -> Iterator[Part | Piece]:
    reader = READERS[table.files.format](table, tally)
    keys = [column.stored_name for column in table.columns]
    for each in reader.parts(own_files(files, table.files.format, tally, keys)):
        if isinstance(each, Piece):
            yield each
        elif len(each.rows):
            yield each._replace(rows=paths.completed(each, table))


def own_files(
    files: Iterable[SourceFile], format: str, tally: Tally, keys: Collection[str] = ()
) -> Iterator[tuple[FileId, SourceFile]]:
    """Yield the table's files, and refuse a file in another format unless its name shows that.

    Indented JSON with none of the table's `keys` is taken for metadata, such as a manifest.
    """
    for file in files:
        named = kinds.BY_SUFFIX.get(file.suffix)
        is_meant = named in (None, format) or (named, format) == (kinds.DOCUMENT, "jsonl")
        kind = file.kind if file.is_data else None
        if kind == kinds.INDENTED and format == "jsonl":
            own = kinds.first_keys(file.start)
            kind = None if keys and own and own.isdisjoint(keys) else format
        if kind == format or (kind == kinds.EMPTY and is_meant):
            tally.files += 1
            tally.bytes += file.size
            if kind == format:
                yield FileId(tally.files, file.name), file
            elif format in TEXTS:
                tally.files_without_header.append(file.name)
        elif not kind or not is_meant or file.suffix in (".txt", ".xls", ".json"):
            tally.skipped_files.append(file.name)
        elif kind in (*kinds.FORMATS, kinds.INDENTED):
            raise InputError(
                f"{file.name} is {kind}, but the table's files are {format}. Select the files of "
                "one format with a glob, or correct `files.format` in workload.yaml."
            )
        else:
            raise InputError(kinds.refusal(file.name, kind))
