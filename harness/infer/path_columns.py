"""Infers columns from the files' paths: from `key=value` folders, and from file names."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

import pyarrow as pa
from pydantic import ValidationError

from harness.errors import InputError
from harness.infer.options import ReadingOptions
from harness.infer.profile import ColumnProfile
from harness.infer.schema import DeclaredSchema
from harness.sources import paths
from harness.sources.delimited import times
from harness.sources.delimited.header import folded
from harness.workload import names
from harness.workload.columns import Column

_YEAR, _MONTH, _DAY = r"(?:19|20)\d\d", r"(?:0[1-9]|1[0-2])", r"(?:[0-2]\d|3[01])"
# Patterns for a date in a file name, each with its format unless that is ambiguous.
DATES = {
    rf"({_YEAR}-\d\d-\d\d)": "%Y-%m-%d",
    rf"({_YEAR}_\d\d_\d\d)": "%Y_%m_%d",
    rf"({_YEAR}\.\d\d\.\d\d)": "%Y.%m.%d",
    rf"(?<![0-9a-fA-F]{{4}}-)(?<!\d)({_YEAR}{_MONTH}{_DAY})(?:\d{{2,6}})?(?!\d)": "%Y%m%d",
    rf"(?<!\d)(\d\d[-.]\d\d[-.]{_YEAR})": None,
    rf"(?<!\d)({_YEAR}-{_MONTH})(?!\d)": "%Y-%m",
}


class PathColumns:
    def __init__(
        self,
        files: list[str],
        own: list[Column],
        options: ReadingOptions,
        declared: DeclaredSchema | None,
    ) -> None:
        """Find the columns. A folder's value replaces a column of `own` with the same name."""
        self._files, self._options, self._own = files, options, own
        self._types = declared.keys if declared else {}
        self.columns: list[Column] = []
        self.questions: list[str] = []
        self.distinct: dict[str, int] = {}
        keys = dict.fromkeys(key for file in files for key in paths.folders(file))
        for key in [] if options.ignore_folders else keys:
            same = next((x for x in own if folded(key) in map(folded, [x.name, *x.headers])), None)
            name = same.name if same else self._free(names.hive_name(key, "folder", "c"))
            self._add(Column(name=name, headers=same.headers if same else [], from_folder=key))
        for option in options.from_names:
            self._add_from_name(*option.partition("=")[::2])

    def others(self) -> list[Column]:
        """Return the files' own columns, except those that a folder replaces."""
        return [each for each in self._own if each.name not in self.distinct]

    def notes(self, ranges: list[list[datetime]] | None) -> Iterator[str]:
        """Yield notes. `ranges` has each column's first and last time, or is None if unknown."""
        if keys := [each.name for each in self.columns if each.from_folder]:
            yield f"{', '.join(keys)}: read from the folder names, unless you add --ignore-folders."
        elif ranges is not None and not self.columns and (dates := self._dates()):
            gaps = (max(abs(min(dates) - x[0]), abs(max(dates) - x[1])) for x in ranges if x)
            if len(dates) > 1 and all(gap >= timedelta(days=1) for gap in gaps):
                yield (
                    "The file names contain dates that are not in the rows. To read those dates as "
                    "a column, add --column-from-name file_date."
                )

    def _add_from_name(self, name: str, pattern: str) -> None:
        if not (pattern := pattern or self._date_pattern() or ""):
            if any(re.search(x, file) for x in DATES for file in self._files[:100]):
                raise InputError(
                    "--column-from-name: some file names have no date. Exclude those files with a "
                    "glob, or give a pattern, as in --column-from-name 'shop=sales_(.*)\\.csv'."
                )
            pattern = "^([^.]*)"
        try:
            column = Column(name=name.lower(), from_name=pattern)
        except ValidationError:
            raise InputError(
                f"--column-from-name cannot use the name {name!r} with the pattern {pattern!r}. "
                "Give a name of letters, digits and _, and optionally = and a regular expression."
            ) from None
        if self._free(column.name) != column.name:
            raise InputError(f"--column-from-name: the column {name} exists. Use another name.")
        spelling = DATES.get(pattern)
        self._add(column, {"type": "date", "time_formats": [spelling]} if spelling else None)

    def _add(self, column: Column, settings: dict[str, object] | None = None) -> None:
        profile = ColumnProfile(column, [], column.name in self._options.texts)
        profile.add(pa.array([paths.text(column, file) for file in self._files], pa.string()))
        type = self._types.get(column.name) or ("string" if profile.has_null_marks else None)
        typed_column = profile.typed_column(self._options, type=type)
        self.columns.append(column.model_copy(update=settings) if settings else typed_column)
        self.questions += filter(None, [profile.question(self._options, commas_are_likely=False)])
        self.distinct[column.name] = profile.distinct

    def _free(self, name: str) -> str:
        return names.unique(name, {each.name for each in self._own + self.columns}.__contains__)

    def _date_pattern(self) -> str | None:
        own = [file.rpartition("/")[2] for file in self._files]
        return next((x for x in DATES if all(map(re.compile(x).search, own))), None)

    def _dates(self) -> list[datetime]:
        if not (pattern := self._date_pattern()):
            return []
        column = Column(name="date", from_name=pattern)
        texts = pa.array(sorted({paths.text(column, file) or "" for file in self._files}))
        spellings = [DATES[pattern] or "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y"]
        return times.parse(texts, spellings).drop_null().to_pylist()
