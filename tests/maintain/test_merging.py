"""The merge and its proof on local files, judged by pyarrow and Python."""

import io
import tempfile
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from contents import PACKERS, orc, parquet, rows_of, table_of, unpacked
from harness.maintain.work.tasks import Task
from harness.sql.spec import Spec

pytestmark = pytest.mark.thorough
QUICK = settings(max_examples=60, suppress_health_check=list(HealthCheck))


class Folder:
    def __init__(self, java, path, format, files, properties=None, columns=None):
        self.java, self.path = java, Path(path)
        self.spec = Spec(columns or {}, {}, format, "none", properties=properties or {})
        self.files = [self.put(name, content) for name, content in files.items()]

    def put(self, name, content):
        (file := self.path / name).write_bytes(content)
        return file

    def ask(self, verb, files, **details):
        task = Task(verb, dict.fromkeys(map(str, files)), self.spec, str(self.path), details)
        return self.java.ask(task.request(0))

    def merges(self, **details):
        return self.ask("merge", self.files, **details)["merges"]

    def objection(self, old, new):
        return self.ask("prove", [*old, *new], old_files=len(old)).get("problem")

    def merged(self, **details):
        """Return the old files and the new ones of each merge, which must pass its proof."""
        found = []
        for merge in self.merges(**details):
            assert "problem" not in merge, merge
            old, new = (
                [self.files[x] for x in merge["files"]],
                [self.path / x for x in merge["made"]],
            )
            assert self.objection(old, new) is None
            found.append((old, new))
        return found


def integers(bits, is_signed=True):
    low, high = (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if is_signed else (0, 2**bits - 1)
    return st.integers(low, high) | st.sampled_from([low, high, 0])


def decimals(precision, scale):
    most = 10**precision - 1
    return st.integers(-most, most).map(lambda digits: Decimal(f"{digits}E-{scale}"))


SHARED = {
    pa.bool_(): st.booleans(),
    **{getattr(pa, f"int{bits}")(): integers(bits) for bits in (8, 16, 32, 64)},
    pa.float32(): st.floats(width=32),
    pa.float64(): st.floats() | st.sampled_from([0.0, -0.0]),
    pa.string(): st.text(max_size=5),
    pa.binary(): st.binary(max_size=5),
    pa.decimal128(9, 2): decimals(9, 2),
    pa.decimal128(38, 10): decimals(38, 10),
    pa.date32(): st.integers(-719162, 2932896),
}
LEAVES = {
    "orc": SHARED | {pa.timestamp("ns"): st.integers(-(2**62), 2**62)},
    "parquet": SHARED
    | {getattr(pa, f"uint{bits}")(): integers(bits, False) for bits in (8, 32, 64)}
    | {pa.timestamp(x, zone): integers(64) for x in ("ms", "us", "ns") for zone in (None, "UTC")}
    | {pa.binary(3): st.binary(min_size=3, max_size=3), pa.null(): st.none()},
}
NAMES = ["userId", "a b", "é", "x.y"]
PARQUET_OPTIONS = st.fixed_dictionaries(
    {
        "compression": st.sampled_from(["none", "snappy", "gzip", "zstd", "lz4"]),
        "use_dictionary": st.booleans(),
        "data_page_version": st.sampled_from(["1.0", "2.0"]),
        "row_group_size": st.sampled_from([2, 100]),
        "use_compliant_nested_type": st.booleans(),
        "store_decimal_as_integer": st.booleans(),
    }
)
ORC_OPTIONS = st.fixed_dictionaries(
    {
        "compression": st.sampled_from(["uncompressed", "snappy", "zlib", "zstd", "lz4"]),
        "file_version": st.sampled_from(["0.11", "0.12"]),
        "dictionary_key_size_threshold": st.sampled_from([0.0, 1.0]),
    }
)


def types(format):
    def nested(inner):
        structs = st.lists(inner, min_size=1, max_size=2).map(
            lambda x: pa.struct(zip(NAMES, x, strict=False))
        )
        return inner.map(pa.list_) | inner.map(lambda x: pa.map_(pa.string(), x)) | structs

    return st.recursive(st.sampled_from(list(LEAVES[format])), nested, max_leaves=3)


def values(type, format):
    if pa.types.is_struct(type):
        own = st.fixed_dictionaries({each.name: values(each.type, format) for each in type})
    elif pa.types.is_map(type):
        own = st.dictionaries(st.text(max_size=2), values(type.item_type, format), max_size=3)
    elif pa.types.is_list(type):
        own = st.lists(values(type.value_type, format), max_size=3)
    else:
        own = LEAVES[format][type]
    return own | own | st.none()


@st.composite
def files_of(draw, format):
    columns = draw(st.lists(types(format), min_size=1, max_size=len(NAMES)))
    schema = pa.schema(
        pa.field(
            NAMES[at],
            type,
            metadata={"PARQUET:field_id": str(at + 7)} if format == "parquet" else None,
        )
        for at, type in enumerate(columns)
    )
    row = st.fixed_dictionaries({each.name: values(each.type, format) for each in schema})
    tables = draw(st.lists(st.lists(row, min_size=1, max_size=6), min_size=2, max_size=3))
    write, options = (orc, ORC_OPTIONS) if format == "orc" else (parquet, PARQUET_OPTIONS)
    chosen = draw(options)
    return [write(pa.Table.from_pylist(rows, schema), **chosen) for rows in tables]


def traits(content):
    if content.startswith(b"ORC"):
        file = pyarrow.orc.ORCFile(io.BytesIO(content))
        return file.schema, file.compression, dict(file.metadata), file.writer
    footer = pq.read_metadata(io.BytesIO(content))
    schema = str(footer.schema).partition("\n")[2]
    return schema, footer.row_group(0).column(0).compression, footer.metadata, footer.created_by


@pytest.mark.parametrize("format", ["parquet", "orc"])
@QUICK
@given(data=st.data())
def test_random_files_are_merged_with_the_same_content(java, format, data):
    contents = data.draw(files_of(format))
    with tempfile.TemporaryDirectory() as path:
        ((_, (new,)),) = Folder(
            java, path, format, {str(x): y for x, y in enumerate(contents)}
        ).merged()
        merged = new.read_bytes()
    assert rows_of([merged]) == rows_of(contents)
    assert traits(merged) == traits(contents[0])


@QUICK
@given(
    bodies=st.lists(
        st.lists(st.sampled_from([b"a", b"\n", b"\r", b"\r\n", b"\xff", b"\0", b","])),
        min_size=2,
        max_size=4,
    ),
    ending=st.sampled_from(list(PACKERS)),
    start=st.sampled_from([b"", b"\xef\xbb\xbf"]),
    header=st.integers(0, 2),
    footer=st.integers(0, 2),
)
def test_random_text_keeps_its_lines(java, bodies, ending, start, header, footer):
    texts = [b"head\n" * header + b"".join(body) for body in bodies]
    files = {f"{at}{ending}": PACKERS[ending](start + text) for at, text in enumerate(texts)}
    skipped = {"skip.header.line.count": str(header), "skip.footer.line.count": str(footer)}

    def rows(text):
        return (lines := text.splitlines()[header:])[: max(0, len(lines) - footer)]

    with tempfile.TemporaryDirectory() as path:
        merges = Folder(java, path, "text", files, skipped).merged()
        assert len(merges) == any(files.values())
        for _, (new, *footers) in merges:
            merged = unpacked(new.name, new.read_bytes())
            assert new.suffix == ending and merged.startswith(start + b"head\n" * header)
            assert rows(merged.removeprefix(start)) == [row for text in texts for row in rows(text)]
            kept = b"".join(each.read_bytes() for each in footers) or merged.removeprefix(start)
            ends = {
                line for text in texts for line in text.splitlines()[header + len(rows(text)) :]
            }
            assert ends <= set(kept.splitlines())


LONG = 70_000  # several pages, dictionaries that overflow, and every kind of run


@pytest.mark.parametrize(
    ("format", "options"),
    [
        ("orc", {"stripe_size": 2**16}),
        ("parquet", {"data_page_size": 2**12, "dictionary_pagesize_limit": 2**10}),
        (
            "parquet",
            {
                "use_dictionary": False,
                "data_page_version": "2.0",
                "column_encoding": {
                    "rising": "DELTA_BINARY_PACKED",
                    "spiky": "DELTA_BINARY_PACKED",
                    "real": "BYTE_STREAM_SPLIT",
                    "word": "DELTA_BYTE_ARRAY",
                    "other": "DELTA_LENGTH_BYTE_ARRAY",
                },
            },
        ),
    ],
)
def test_long_files_in_every_encoding_become_one_row_group_or_stripe(
    java, tmp_path, format, options
):
    numbers = range(LONG)
    columns = {
        "rising": [n * n // 7 for n in numbers],
        "spiky": [n * 7919 % 100 - 50 + (n % 97 == 0) * 2**40 for n in numbers],
        "real": [n / 3 for n in numbers],
        "word": [f"word{n // 3}" if n % 5 else None for n in numbers],
        "other": ["x" * (n % 9) for n in numbers],
        "flag": [n % 1000 < 700 for n in numbers],
    }
    content = (orc if format == "orc" else parquet)(table := pa.table(columns), **options)
    ((_, (new,)),) = Folder(java, tmp_path, format, {"a": content, "b": content}).merged()
    assert table_of(new.read_bytes()).equals(pa.concat_tables([table, table]))
    parts = (
        pyarrow.orc.ORCFile(new).nstripes
        if format == "orc"
        else pq.read_metadata(new).num_row_groups
    )
    assert parts == 1


def hadoop_snappy(text):
    packed = pa.compress(text, "snappy", asbytes=True)
    return len(text).to_bytes(4) + len(packed).to_bytes(4) + packed


@pytest.mark.parametrize(
    ("format", "name", "content", "problem"),
    [
        ("text", "b.snappy", pa.compress(b"1\n" * 500, "snappy", asbytes=True), "own framing"),
        ("text", "b.snappy", hadoop_snappy(b"1\n") + hadoop_snappy(b"2\n")[:-1], "is truncated"),
        ("text", "b.snappy", hadoop_snappy(b"1\n") + hadoop_snappy(b"2\n")[:6], "is truncated"),
        ("text", "b", parquet(pa.table({"n": [1]})), "a binary file"),
        ("text", "b", "1\n".encode("utf-16"), "UTF-16"),
        (
            "parquet",
            "b",
            pd.DataFrame({"n": [1]}, pd.RangeIndex(7, 8, name="id")).to_parquet(),
            "pandas index",
        ),
        ("parquet", "b", parquet(pa.table({"n": pa.array([1.0], pa.float16())})), "FLOAT16"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_file_that_would_seem_to_merge_is_refused(java, tmp_path, format, name, content, problem):
    found = Folder(java, tmp_path, format, {f"a{name}": content, name: content}).merges()
    assert found and all(problem in each["problem"] for each in found)


def test_hadoops_own_snappy_is_merged(java, tmp_path):
    files = {
        "a.snappy": hadoop_snappy(b"1\n") * 2,
        "b.snappy": bytes(4),
        "c.snappy": hadoop_snappy(b"2\n"),
    }
    ((_, (new,)),) = Folder(java, tmp_path, "text", files).merged()
    assert pa.decompress(new.read_bytes()[8:], 6, "snappy", asbytes=True) == b"1\n1\n2\n"


def test_files_are_merged_only_with_their_like(java, tmp_path):
    one = pa.table({"n": [1]})
    kinds = [
        parquet(one),
        parquet(one, compression="gzip"),
        parquet(pa.table({"N": [1]})),
        parquet(one.replace_schema_metadata({"writer.time.zone": "Asia/Taipei"})),
    ]
    files = {f"{kind}{copy}": content for kind, content in enumerate(kinds) for copy in "ab"}
    folder = Folder(java, tmp_path, "parquet", files | {"alone": parquet(pa.table({"n": [1.5]}))})
    assert [[x.name for x in old] for old, _ in folder.merged()] == [
        [f"{x}a", f"{x}b"] for x in range(4)
    ]


def test_files_from_pandas_are_alike_whatever_their_lengths(java, tmp_path):
    files = {str(n): pd.DataFrame({"n": range(n)}).to_parquet() for n in (2, 30)}
    ((_, (new,)),) = Folder(java, tmp_path, "parquet", files).merged()
    assert pd.read_parquet(new).equals(pd.DataFrame({"n": [*range(2), *range(30)]}))


@pytest.mark.parametrize(
    ("format", "name", "problem"),
    [
        ("parquet", "b", "not a Parquet file"),
        ("orc", "b", "not an ORC file"),
        ("text", "b.xz", "no codec"),
    ],
)
def test_a_file_that_cannot_be_copied_is_named(java, tmp_path, format, name, problem):
    (found,) = Folder(java, tmp_path, format, {name: b"something else entirely"}).merges()
    assert found["files"] == [0] and problem in found["problem"]


@pytest.mark.parametrize("format", ["text", "orc", "parquet"])
@pytest.mark.parametrize("descending", [False, True])
def test_a_declared_order_holds_through_several_passes(java, tmp_path, format, descending):
    def content(numbers):
        numbers = [None, *numbers][:: -1 if descending else 1]
        if format == "text":
            return "".join("\\N\n" if n is None else f"{n}\n" for n in numbers).encode()
        return (orc if format == "orc" else parquet)(pa.table({"n": numbers}))

    files = {str(at): content([at - 20, at + 20, at + 60]) for at in range(40)}
    folder, order = (
        Folder(java, tmp_path, format, files, columns={"n": "bigint"}),
        [{"column": "n", "descending": descending}],
    )
    ((_, (new,)),) = folder.merged(order=order)
    if format == "text":
        found = [None if x == "\\N" else int(x) for x in new.read_text().split()]
    else:
        found = table_of(new.read_bytes())["n"].to_pylist()
    assert found[:: -1 if descending else 1] == [None] * 40 + list(range(-20, 100))
    folder.put("0", content([2, 1]))
    assert "not sorted as the table declares" in folder.merges(order=order)[0]["problem"]


ROWS = [
    {"n": 1, "list": [], "map": [], "struct": {"a": None}, "text": "", "real": 0.0, "time": 1},
    {
        "n": 2,
        "list": [7, None],
        "map": [("k", None)],
        "struct": None,
        "text": None,
        "real": None,
        "time": None,
    },
]
SCHEMA = pa.schema(
    {
        "n": pa.int32(),
        "list": pa.list_(pa.int32()),
        "map": pa.map_(pa.string(), pa.int32()),
        "struct": pa.struct({"a": pa.int32()}),
        "text": pa.string(),
        "real": pa.float64(),
        "time": pa.timestamp("ns"),
    }
)
FAULTS = {
    "a dropped row": ROWS[:1],
    "a doubled row": [ROWS[0], ROWS[0]],
    "swapped values": [ROWS[0] | {"n": 2}, ROWS[1] | {"n": 1}],
    "an invented item": [ROWS[0] | {"list": [0]}, ROWS[1]],
    "an empty list as NULL": [ROWS[0] | {"list": None}, ROWS[1]],
    "a NULL item as zero": [ROWS[0], ROWS[1] | {"list": [7, 0]}],
    "an empty map as NULL": [ROWS[0] | {"map": None}, ROWS[1]],
    "a NULL in a map as zero": [ROWS[0], ROWS[1] | {"map": [("k", 0)]}],
    "a struct of NULLs as NULL": [ROWS[0] | {"struct": None}, ROWS[1]],
    "an empty text as NULL": [ROWS[0] | {"text": None}, ROWS[1]],
    "the sign of zero": [ROWS[0] | {"real": -0.0}, ROWS[1]],
    "a nanosecond": [ROWS[0] | {"time": 2}, ROWS[1]],
}


@pytest.mark.parametrize("write", [parquet, orc])
def test_the_proof_finds_each_planted_fault(java, tmp_path, write):
    right = pa.Table.from_pylist(ROWS, SCHEMA)
    folder = Folder(java, tmp_path, write.__name__, {"a": write(right[:1]), "b": write(right[1:])})
    wrong = {name: write(pa.Table.from_pylist(rows, SCHEMA)) for name, rows in FAULTS.items()} | {
        "a dropped column": write(right.drop_columns("text")),
        "a name in another case": write(right.rename_columns({"n": "N"})),
        "a wider type": write(right.set_column(0, "n", right["n"].cast(pa.int64()))),
        "another codec": write(right, compression="zstd"),
        "a torn file": write(right)[:-9],
    }
    if write is parquet:  # pyarrow writes no keys into ORC
        wrong["another key"] = write(right.replace_schema_metadata({"writer.time.zone": "UTC"}))
    assert folder.objection(folder.files, [folder.put("new", write(right))]) is None
    assert [
        x for x in wrong if not folder.objection(folder.files, [folder.put("new", wrong[x])])
    ] == []


def test_the_proof_finds_each_planted_fault_in_text(java, tmp_path):
    folder = Folder(java, tmp_path, "text", {"a": b"h\n007\r\nend", "b": b"h\n\n\xff\nend\n"})
    folder.spec = replace(
        folder.spec, properties={f"skip.{x}.line.count": "1" for x in ("header", "footer")}
    )
    right = b"h\n007\r\n\n\xff\nend\n"
    faults = [
        (b"007", b"7"),
        (b"\r", b""),
        (b"\n\n", b"\n"),
        (b"\xff", b"\xfe"),
        (b"h", b"H"),
        (b"end", b"END"),
    ]
    assert folder.objection(folder.files, [folder.put("new", right)]) is None
    assert [
        x
        for x in faults
        if not folder.objection(folder.files, [folder.put("new", right.replace(*x))])
    ] == []
