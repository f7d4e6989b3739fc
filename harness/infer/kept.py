"""Infers the columns of Parquet, ORC and JSON Lines files, which Hive reads as they are."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa

from harness import progress
from harness.errors import InputError
from harness.infer import json_types
from harness.infer.options import ReadingOptions
from harness.infer.overview import SourceOverview
from harness.infer.path_columns import PathColumns
from harness.infer.scan import Scan
from harness.infer.schema import DeclaredSchema
from harness.sources import columnar, containers, kinds, limits, readers, streams, types
from harness.sources.file import SourceFile
from harness.sources.tally import Tally
from harness.workload import names
from harness.workload.columns import Column

HIVE_CANNOT_NAME = re.compile(r"[.,:;`\x00-\x1f]|\$\{|^\s|\s$|^$")
BREAKS_PARQUET = re.compile(r"[ {}()=]")  # Hive prints the file's schema, and parses that again


class Field(NamedTuple):
    spelling: str
    type: str
    file: str  # the first that has it
    is_positional: bool = False


def scan(
    overview: SourceOverview, options: ReadingOptions, declared: DeclaredSchema | None
) -> Scan:
    tally, remarks = Tally(), list[str]()
    with progress.step(f"Finding the types in {overview.source}"):
        if overview.files.format == "jsonl":
            shapes = json_types.Shapes(options)
            if not declared:
                _add_json(shapes, overview, tally)
            fields = {key: Field(*each) for key, each in shapes.fields().items()}
            optional, remarks = set[str](), list(shapes.notes())
        else:
            own = readers.own_files(streams.stored(overview.source), overview.files.format, tally)
            files = (file for _, file in own)
            fields, optional = _of_schemas(files, overview.files.format, options, declared)
    columns = _declared(declared, fields) if declared else list(_columns(fields, optional))
    if not columns:
        raise InputError(f"{overview.source} has no readable columns. Check its files.")
    paths = PathColumns(overview.names, columns, options, declared)
    if times := [each.name for each in columns if "timestamp" in each.type]:
        remarks.append(f"{', '.join(times)}: times that have a time zone are converted to UTC.")
    has_times = any(each.type in ("date", "timestamp") for each in columns)
    remarks += paths.notes(None if has_times else [])
    remarks.append("The files are measured as they are, as the layout `current`.")
    return Scan(overview.files, paths.others() + paths.columns, tally, remarks, paths.questions)


def _add_json(shapes: json_types.Shapes, overview: SourceOverview, tally: Tally) -> None:
    """Add the files. Indented ones come last, since the others' keys show if they hold rows."""
    for is_indented in [False, True] if overview.has_indented_json else [False]:
        every = streams.stored(overview.source)
        files = (x for x in every if x.is_data and (x.kind == kinds.INDENTED) == is_indented)
        for _, file in readers.own_files(files, "jsonl", tally, set(shapes.fields())):
            shapes.add(file, overview.files.encoding)


def _of_schemas(
    files: Iterator[SourceFile],
    format: str,
    options: ReadingOptions,
    declared: DeclaredSchema | None,
) -> tuple[dict[str, Field], set[str]]:
    """Return the fields by lower-case name, and the names that some file lacks, even in part."""
    found: dict[str, tuple[Field, pa.DataType]] = {}
    counts: Counter[str | None] = Counter()
    shapes: dict[str, set[str]] = {}  # of the nested ones
    examples: dict[bool, str] = {}  # of a file with names, and of one without
    for file in files:
        with file.seekable() as content:
            opened = containers.opened(format, content, file.name)
        schema = opened.schema
        if opened.is_positional:
            schema = _by_position(schema, file, options, declared)
        if schema.names:
            examples.setdefault(opened.is_positional, file.name)
        if len(examples) > 1 and not declared:
            raise InputError(
                f"{examples[True]} has no column names, but {examples[False]} does. To give the "
                "order of the columns, pass the table's CREATE TABLE statement with --schema FILE."
            )
        own = [each for each in schema if not options.leaves_out(each.name)]
        keys = [each.name.lower() for each in own]
        if twice := [key for key, count in Counter(keys).items() if count > 1]:
            raise _refusal(file.name, twice[0], "the same name as another, ignoring case")
        if found and keys and not found.keys() & set(keys):
            raise InputError(
                f"{file.name} shares no column with {next(iter(found.values()))[0].file}. If they "
                "are different tables, select one table's files with a glob."
            )
        for each in own if format == "parquet" else []:
            if any(map(BREAKS_PARQUET.search, _names(each))):
                problem = "a space or a bracket in a name, which Hive cannot read in Parquet"
                raise _refusal(file.name, each.name, problem)
        counts.update([None, *keys] if keys else [])
        for key, each in zip(keys, own, strict=True):
            new = Field(each.name, "", file.name, opened.is_positional)
            first, known = found.get(key, (new, pa.null()))
            found[key] = first, _widened(known, each, file.name, first.file)
            if each.type.num_fields:
                shapes.setdefault(key, set()).add(types.hive(each.type))
        limits.check_columns(len(found), f"With {file.name}, the source")
    fields = {key: x._replace(type=types.hive(type)) for key, (x, type) in found.items()}
    return fields, {x for x in found if counts[x] < counts[None] or len(shapes.get(x, ())) > 1}


def _by_position(
    schema: pa.Schema, file: SourceFile, options: ReadingOptions, declared: DeclaredSchema | None
) -> pa.Schema:
    """Name the fields of an ORC file that has no names, as Hive does."""
    if declared:
        pairs = zip(schema, declared.columns(), strict=False)
        return pa.schema([field.with_name(column.stored_name) for field, column in pairs])
    if (left_out := list(map(options.leaves_out, schema.names))) != sorted(left_out):
        raise InputError(
            f"{file.name} has no column names, so Hive matches its columns by position, and "
            "--leave-out can remove only the last columns. Leave out the later columns too."
        )
    return schema


def _names(field: pa.Field) -> Iterator[str]:
    yield field.name
    for at in range(field.type.num_fields):
        yield from _names(field.type.field(at))


def _widened(known: pa.DataType, field: pa.Field, file: str, first_file: str) -> pa.DataType:
    try:
        type = field.type if pa.types.is_null(field.type) else types.arrow(types.hive(field.type))
    except types.UnsupportedTypeError as error:
        raise _refusal(file, field.name, f"{error}, which Hive cannot read") from None
    if (common := columnar.common(known, type)) is None:
        problem = f"the type {types.hive(type)}, and {types.hive(known)} in {first_file}"
        raise _refusal(file, field.name, problem)
    return common


def _columns(fields: dict[str, Field], optional: set[str]) -> Iterator[Column]:
    taken: set[str] = set()
    for at, (key, field) in enumerate(fields.items(), 1):
        if HIVE_CANNOT_NAME.search(key):
            raise _refusal(field.file, field.spelling, "a name that Hive does not allow")
        wanted = names.hive_name(key, f"column_{at}", "c")
        name = names.unique(wanted, lambda x: x in taken or (x != key and x in fields))  # noqa: B023
        taken.add(name)
        headers = [] if name == field.spelling else [field.spelling]
        yield Column(name=name, type=field.type, headers=headers, optional=key in optional)


def _declared(declared: DeclaredSchema, fields: dict[str, Field]) -> list[Column]:
    columns = [x.model_copy(update={"optional": True}) for x in declared.columns()]
    is_positional = any(each.is_positional for each in fields.values())
    unknown = [x.name for x in columns if x.stored_name not in fields]
    if fields and unknown and not is_positional:  # a table may have gained columns since
        raise InputError(
            f"{declared.file} has the column {unknown[0]}, which no file has. The files have: "
            f"{', '.join(fields)[:500]}. Correct the statement, or run without --schema."
        )
    return columns


def _refusal(file: str, column: str, problem: str) -> InputError:
    return InputError(
        f"{file}: the column {column!r} has {problem}. Correct the files, or skip the column with "
        f"--leave-out {shlex.quote(column)}"
    )
