"""The first pass over a table's files, which finds their format, names and excerpts."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from harness import progress
from harness.errors import InputError
from harness.infer.delimited.excerpts import Excerpts
from harness.sources import diagnostics, kinds, readers, streams
from harness.sources.tally import Tally
from harness.workload.columns import FileSettings

TEXT_WEIGHT = 10  # a workbook or a JSON file beside CSV files is rarely what was meant


@dataclass(frozen=True)
class SourceOverview:
    source: Path
    files: FileSettings
    names: list[str]
    excerpts: Excerpts
    has_indented_json: bool


def read(source: Path, files: FileSettings) -> SourceOverview:
    """Look at every file. If the formats are mixed, choose the format with the most bytes."""
    sizes, names = Counter[str](), defaultdict[str, list[str]](list)
    tally, excerpts, failure = Tally(), Excerpts(), None
    with progress.step(f"Looking at the files in {source}"):
        for file in streams.stored(source, tally.left_out):
            if not file.is_data:
                tally.skipped_files.append(file.name)
            elif (kind := file.kind) != kinds.EMPTY:
                is_csv = kinds.BY_SUFFIX.get(file.suffix) == "delimited"
                sizes[kind] += file.size * (TEXT_WEIGHT if is_csv else 1)
                names[kind].append(file.name)
                try:
                    if kind == "delimited" and not failure:
                        with file.text(files.encoding) as text:
                            excerpts.add(file.name, text)
                except InputError as error:
                    failure = error
        if not sizes:
            raise InputError(diagnostics.no_rows(tally, source))
        ranks = {kinds.DOCUMENT: -2, kinds.INDENTED: -1}  # either may only describe the others
        format = max(sizes, key=lambda each: (ranks.get(each, 0), sizes[each]))
        if format == kinds.INDENTED:
            format, names["jsonl"] = "jsonl", names[format]
        if format not in kinds.FORMATS:
            raise InputError(kinds.refusal(names[format][0], format))
        if format == "delimited" and failure:
            raise failure
        files = FileSettings.model_validate(files.model_dump() | {"format": format})
        if format == "excel":
            excerpts = Excerpts()
            for _, file in readers.own_files(streams.stored(source), format, Tally()):
                with readers.TEXTS[format](file, files) as text:
                    excerpts.add_start(file.name, text)
    return SourceOverview(source, files, names[format], excerpts, kinds.INDENTED in sizes)
