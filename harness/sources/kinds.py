"""Recognizes data files by their names, and their formats by their first bytes."""

import json
import re
from typing import NamedTuple, get_args

from harness.sources import codecs
from harness.workload.columns import FileFormat

FORMATS: tuple[str, ...] = get_args(FileFormat)
EMPTY, DOCUMENT, ENCRYPTED = "empty", "a JSON document", "encrypted Parquet"
# Such a file may hold rows, or describe the files beside it, as a manifest does.
INDENTED = "indented JSON"
START_BYTES = 8192
BY_SUFFIX = {
    **dict.fromkeys([".csv", ".tsv", ".psv", ".tbl", ".tab"], "delimited"),
    **dict.fromkeys([".txt", ".dat", ""], None),
    **dict.fromkeys([".parquet", ".parq", ".pq"], "parquet"),
    **dict.fromkeys([".jsonl", ".ndjson"], "jsonl"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".ods"], "excel"),
    ".orc": "orc",
    ".json": DOCUMENT,
    ".avro": "Avro",
    ".xls": None,  # many files with this suffix are really text
    **dict.fromkeys([".feather", ".arrow"], "Arrow"),
}
# Text may start with these letters too, as `ORCID` does.
BINARY_MAGIC = {
    b"PAR1": "parquet",
    b"ORC": "orc",
    b"PARE": ENCRYPTED,
    b"Obj\x01": "Avro",
    b"SEQ": "a SequenceFile",
    b"RCF\x01": "an RCFile",
    b"ARROW1": "Arrow",
    b"SQLite format 3": "an SQLite database",
    b"PGDMP": "an archive of pg_dump",
    b"PGCOPY\n": "PostgreSQL's binary COPY",
    b"\xd0\xcf\x11\xe0": "excel",
    b"PK\x03\x04": "a zip archive",
}
TEXT_MAGIC = {
    b"<?xml": "XML",
    b"%PDF-": "PDF",
    b"-- MySQL dump": "an SQL script",
    b"--\n-- PostgreSQL database dump": "an SQL script",
}
WORKBOOK_SIGNS = (b"xl/", b"[Content_Types].xml", b"opendocument.spreadsheet")
_ANY_MAGIC = (*BINARY_MAGIC, *TEXT_MAGIC)
BINARY = re.compile(rb"[\x00\x04-\x08\x0e-\x1a]")
JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:(\{\s*["}].*)|\[\s*\{)')
KEY = re.compile(r'^([ \t]*)"([^"\n]*)"\s*:', re.MULTILINE)
PROSE = re.compile(r"(readme|licen[cs]e)(\.txt)?")
PART_NUMBER = re.compile(r"\.c?\d+")  # as Spark, Presto and `split` end a name
REMEDIES = {
    DOCUMENT: "Convert it to one object per line, for example with `jq -c '.[]'`.",
    ENCRYPTED: "Write a copy without encryption, with a program that has the keys.",
    "a zip archive": "Give it a name that ends in .zip, and pass the archive itself as the source.",
}


class Name(NamedTuple):
    stem: str
    suffix: str  # in lower case
    codec_suffix: str


def parsed(path: str) -> Name:
    stem, suffix = _split(path.rpartition("/")[2])
    return Name(*_split(stem), suffix) if suffix in codecs.SUFFIXES else Name(stem, suffix, "")


def may_be_data(path: str) -> bool:
    stem, suffix, _ = parsed(path)
    is_known = suffix in BY_SUFFIX or bool(PART_NUMBER.fullmatch(suffix))
    return is_known and not PROSE.fullmatch(stem.lower() + suffix)


def detect_format(start: bytes, suffix: str) -> str:
    """Return one of FORMATS, EMPTY, INDENTED, or the description of an unsupported format."""
    named = BY_SUFFIX.get(suffix)
    if not start:
        return EMPTY
    if start.startswith(_ANY_MAGIC) and (found := _by_magic(start, named)):
        return found
    if named == "jsonl" and start.lstrip().startswith(b"["):
        return DOCUMENT
    if named in (None, DOCUMENT) and (json_start := JSON_START.match(start)):
        if not (line := json_start[1]):
            return DOCUMENT
        if b"\n" not in line and (json_start.end() == START_BYTES or _is_json(line)):
            return "jsonl"
        if b"}" not in line or b"\n" in line or named == DOCUMENT:
            return INDENTED
    if named == DOCUMENT and start.startswith((b"\xff\xfe{", b"\xfe\xff\x00{")):
        return "jsonl"
    return named or "delimited"


def first_keys(start: bytes) -> set[str]:
    """Return the outermost keys at the start of indented JSON, in lower case."""
    found = KEY.findall(start.decode(errors="replace"))
    least = min((len(indent) for indent, _ in found), default=0)
    return {key.lower() for indent, key in found if len(indent) == least}


def refusal(file: str, kind: str) -> str:
    otherwise = "Save it as delimited text, Parquet, ORC, JSON Lines or an Excel workbook."
    return f"{file} is {kind}, which is not supported. {REMEDIES.get(kind, otherwise)}"


def _by_magic(start: bytes, named: str | None) -> str | None:
    if start.startswith(b"PK\x03\x04") and named != "delimited":
        is_workbook = any(each in start for each in WORKBOOK_SIGNS)
        return named or ("excel" if is_workbook else "a zip archive")
    known = TEXT_MAGIC | (BINARY_MAGIC if BINARY.search(start, 0, 256) else {})
    return next((kind for magic, kind in known.items() if start.startswith(magic)), None)


def _is_json(line: bytes) -> bool:
    try:
        json.JSONDecoder().raw_decode(line.decode(errors="replace"))
    except (ValueError, RecursionError):
        return False
    return True


def _split(name: str) -> tuple[str, str]:
    stem, dot, suffix = name.rpartition(".")
    return (stem, dot + suffix.lower()) if stem else (name, "")
