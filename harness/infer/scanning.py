"""Infers each table's columns from its files."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness.errors import InputError
from harness.infer import kept, overview, schema
from harness.infer.delimited import merging, scan, style
from harness.infer.options import ReadingOptions
from harness.infer.path_columns import PathColumns
from harness.infer.profile import ColumnProfile
from harness.infer.scan import Scan
from harness.sources.sampled_source import sampled_source

Scanner = Callable[[Mapping[str, Path], ReadingOptions], dict[str, Scan]]


def tables(sources: Mapping[str, Path], options: ReadingOptions) -> dict[str, Scan]:
    """Scan each table. All headers are read first, so that a wrong option fails early."""
    files, scans, styles, names, declared = options.files(), {}, {}, {}, {}
    for name, source in sources.items():
        with _naming(name, sources):
            table = name or source.name.partition(".")[0]
            declared[name] = schema.read(options.schema, table, len(sources) > 1)
            if (found := overview.read(source, files)).files.are_kept:
                scans[name] = kept.scan(found, options, declared[name])
            else:
                styles[name] = style.find_style(found, options, declared[name])
                names[name] = found.names
    found_files = [*(x.files for x in scans.values()), *(x.files for x in styles.values())]
    options.require_used({each.format for each in found_files})
    renames = options.renamed(x for each in styles.values() for s in each.starts for x in s.header)
    paths, non_latin_names = {}, dict[str, str]()
    for name, own in styles.items():
        with _naming(name, sources):
            if own.files.header:
                listed = merging.columns(own.starts, options, renames, non_latin_names)
            else:
                listed = merging.numbered(own.starts)
            if statement := declared[name]:
                listed = scan.declared_columns(listed, own, statement)
            wanted = [each for each in listed if not options.leaves_out(each.name, *each.headers)]
            if len(wanted) < len(listed) and not own.files.header:
                raise InputError("--leave-out needs files with a header. Remove the option.")
            paths[name] = PathColumns(names[name], wanted, options, declared[name])
    if styles:
        every = {name: paths[name].others() + paths[name].columns for name in styles}
        every |= {name: each.columns for name, each in scans.items()}
        missing, texts = options.missing(every), options.kept_as_text(every)
    for name, own in styles.items():
        profiles = [
            ColumnProfile(
                x,
                missing[name, x.name] + own.nulls,
                (name, x.name) in texts or bool(declared[name] and x.type == "string"),
                is_sheet=own.files.format == "excel",
            )
            for x in paths[name].others()
        ]
        with _naming(name, sources):
            scans[name] = scan.scan_text(
                sources[name], own, profiles, paths[name], options, declared[name]
            )
    return {name: scans[name] for name in sources}


def samples(sources: Mapping[str, Path], options: ReadingOptions) -> dict[str, Scan]:
    """Scan only a sample of each table. Other rows may not fit the columns that are found."""
    with ExitStack() as stack:
        parts = {x: stack.enter_context(sampled_source(path)).path for x, path in sources.items()}
        try:
            scans = tables(parts, options)
        except InputError as error:
            text = str(error)
            for name, part in parts.items():
                text = text.replace(str(part), str(sources[name]))
            raise InputError(text) from None
    for name in (name for name in sources if parts[name] != sources[name]):
        scans[name].notes.append("The columns and their types were found in a sample of the rows.")
    return scans


@contextmanager
def _naming(table: str, sources: Mapping[str, Path]) -> Iterator[None]:
    """Add the table's name to errors when there are several tables."""
    try:
        yield
    except InputError as error:
        raise InputError(f"The table {table}: {error}" if len(sources) > 1 else error) from None
