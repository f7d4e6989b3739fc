"""Formats the rows of a query as text, one batch at a time."""

import base64
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from rich.cells import cell_len

from harness.connect.hive import ResultColumn, RowStream

NUMBERS = {"tinyint", "smallint", "int", "bigint", "float", "double", "decimal"}
NESTED = {"array", "map", "struct"}
NOT_FINITE = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
TSV_ESCAPES = str.maketrans({"\\": r"\\", "\t": r"\t", "\n": r"\n", "\r": r"\r"})
# Hive writes nested values as JSON, except for unquoted keys, NaN and Infinity.
BARE_IN_NESTED = re.compile(r'"(?:[^"\\]|\\.)*"|(?<=[{,])([^"{}\[\],:]+)(?=:)|(NaN|-?Infinity)')


def render(result: RowStream, format: str) -> Iterator[str]:
    if format in ("tsv", "tsv with header"):
        return _tsv(result, header=format != "tsv")
    return {"table": _table, "lines": _verbatim, "csv": _csv, "json": _json}[format](result)


def _text(value: object) -> str:
    match value:
        case None:
            return "NULL"
        case bool():
            return str(value).lower()
        case bytes():
            return base64.b64encode(value).decode()
        case float() if not math.isfinite(value):
            return NOT_FINITE[str(value)]
    return str(value)


def _names(result: RowStream) -> tuple[str, ...]:
    return tuple(column.name for column in result.columns)


def _tsv(result: RowStream, header: bool) -> Iterator[str]:
    for rows in chain([[_names(result)]] if header else [], result.batches):
        yield _lines("\t".join(_text(each).translate(TSV_ESCAPES) for each in row) for row in rows)


def _verbatim(result: RowStream) -> Iterator[str]:
    for rows in result.batches:
        yield _lines("\t".join(map(_text, row)) for row in rows)


def _csv(result: RowStream) -> Iterator[str]:
    for rows in chain([[_names(result)]], result.batches):
        yield _lines(",".join(map(_csv_field, row)) for row in rows)


def _csv_field(value: object) -> str:
    """Quote a field. Before Python 3.12, the csv module writes NULL and empty text alike."""
    if value is None:
        return ""
    text = _text(value)
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",\r\n]|\A\Z', text) else text


def _json(result: RowStream) -> Iterator[str]:
    keys = [json.dumps(name, ensure_ascii=False) for name in _distinct(_names(result))]

    def record(row: Sequence[object]) -> str:
        pairs = zip(keys, map(_json_value, result.columns, row), strict=True)
        return "{" + ", ".join(f"{key}: {value}" for key, value in pairs) + "}"

    yield "["
    for number, rows in enumerate(result.batches):
        yield (",\n" if number else "\n") + ",\n".join(map(record, rows))
    yield "\n]\n"


def _json_value(column: ResultColumn, value: object) -> str:
    text = _text(value)
    if value is None:
        return "null"
    if column.type in NESTED:
        return BARE_IN_NESTED.sub(
            lambda found: f'"{found[0]}"' if found.lastindex else found[0], text
        )
    if column.type in {"boolean", *NUMBERS} and text not in NOT_FINITE.values():
        return text
    return json.dumps(text, ensure_ascii=False)


def _distinct(names: Iterable[str]) -> list[str]:
    """Make column names unique, because a JSON parser keeps only the last of equal keys."""
    distinct: list[str] = []
    for name in names:
        while name in distinct:
            name += "_"
        distinct.append(name)
    return distinct


def _table(result: RowStream) -> Iterator[str]:
    """Align the rows. The first batch sets the column widths, and later batches may widen them."""
    names = tuple(map(_visible, _names(result)))
    widths = list(map(cell_len, names))

    def line(cells: Sequence[str]) -> str:
        padded = (
            " " * (width - cell_len(cell)) + cell
            if column.type in NUMBERS
            else cell + " " * (width - cell_len(cell))
            for cell, width, column in zip(cells, widths, result.columns, strict=True)
        )
        return "  ".join(padded).rstrip()

    for number, batch in enumerate(chain(result.batches, [[]])):
        rows = [tuple(map(_visible, row)) for row in batch]
        for row in rows:
            widths = list(map(max, widths, map(cell_len, row)))
        head = [names, tuple("─" * width for width in widths)] if number == 0 else []
        yield _lines(map(line, head + rows))


def _visible(value: object) -> str:
    """Escape control characters, so that the data cannot control the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], _text(value))


def _lines(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
