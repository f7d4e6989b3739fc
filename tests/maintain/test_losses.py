"""What the audit of a conversion counts, with the real Java code on local files."""

from types import SimpleNamespace

import pandas as pd
import pyarrow as pa
import pytest

from contents import parquet
from harness.maintain.conversion import audit
from harness.maintain.files.listing import Entry
from harness.maintain.journal import PartitionFolder, Version
from harness.sql.spec import SerDe, Spec

pytestmark = pytest.mark.thorough
JSON, CSV = (f"org.apache.hadoop.hive.serde2.{x}" for x in ("JsonSerDe", "OpenCSVSerde"))
CASES = {
    "clean text": ({}, "int,double,string", [b"1\x011.5\x01 a \n\\N\x01\x01\n"], {}),
    "a trailing separator": ({}, "int", [b"1\x01\n"], {}),
    "other spellings": (
        {},
        "int,double,boolean",
        [b"007\x010.10000000000000001\x01TRUE\n"],
        {"spelling": 3},
    ),
    "a time under DATE": ({}, "date", [b"2024-01-01 10:00:00\n"], {"cut": 1}),
    "too many digits": ({}, "float", [b"16777217\n"], {"rounded": 1}),
    "control bytes under INT": ({}, "int", [b"\x02\x03\n"], {"nulled": 1}),
    "a repeated map key": ({}, "map<string-int>", [b"k\x031\x02k\x032\n"], {"cut": 1}),
    "a declared encoding": ({"serialization.encoding": "ISO-8859-1"}, "string", [b"caf\xe9\n"], {}),
    "a declared time format": (
        {"timestamp.formats": "millis"},
        "timestamp",
        [b"1704067200000\n"],
        {"spelling": 1},
    ),
    "a file with no header": (
        {"skip.header.line.count": "1"},
        "int",
        [b"n\n1\n", b"\xef\xbb\xbfn\r\n2\n", b"3\n4\n"],
        {"header": 1},
    ),
    "a footer": ({"skip.footer.line.count": "1"}, "int", [b"1\ntotal 1\n"], {"footer": 1}),
    "a far time": ({}, "timestamp", [b"9999-12-31 00:00:00\n"], {}),
    "a far time beside nanoseconds": (
        {},
        "timestamp",
        [b"9999-12-31 00:00:00\n2024-01-01 00:00:00.123456789\n"],
        {"far": 1},
    ),
    "clean CSV": ({"serde": CSV}, "string,string", [b'"a ""b"", c",\n'], {}),
    "JSON under STRING": ({"serde": JSON}, "string", [b'{"c0": {"a": [1]}}\n'], {}),
    "two objects in a line": ({"serde": JSON}, "int", [b'{"c0":1}{"c0":2}\n'], {"undeclared": 1}),
    "the key in the file": ({"serde": JSON, "key": "01"}, "int", [b'{"c0":1,"month":"01"}\n'], {}),
    "a key that is no number": ({"key": "unknown"}, "int", [b"1\n"], {"nulled": 1}),
    "an undeclared byte": (
        {},
        "bigint",
        [parquet(pa.table({"c0": [1], "flag": [b"\x01"]}))],
        {"undeclared": 1},
    ),
    "a pandas index": (
        {},
        "bigint",
        [pd.DataFrame({"c0": [1]}, pd.RangeIndex(7, 8, name="id")).to_parquet()],
        {"undeclared": 1},
    ),
    "a nested value that does not fit": (
        {},
        "array<int>",
        [parquet(pa.table({"c0": [[2**40, None]]}))],
        {"nulled": 1},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_what_is_counted(java, tmp_path, name):
    given, types, contents, counts = CASES[name]
    for number, content in enumerate(contents):
        (tmp_path / str(number)).write_bytes(content)
    values = {"month": given["key"]} if "key" in given else {}
    spec = Spec(
        {f"c{at}": type.replace("-", ",") for at, type in enumerate(types.split(","))},
        dict.fromkeys(values, "int"),
        "parquet" if contents[0].startswith(b"PAR1") else "text",
        "none",
        SerDe(given["serde"], {}, "", "") if "serde" in given else None,
        properties=given,
    )
    files = {str(number): Entry(len(x), 0) for number, x in enumerate(contents)}
    version = Version(spec=spec, places=[PartitionFolder(values=values, folder="")], files=files)
    runner = SimpleNamespace(run=lambda tasks: [java.ask(task.request(0)) for task in tasks])
    found = audit.audit_files(runner, version, str(tmp_path), spec.types, "parquet")
    assert found.rows and {loss.kind: loss.count for loss in found.listed} == counts
