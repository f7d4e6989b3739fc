"""A sample of files is small, evenly spread, and tells the size of the whole table."""

import gzip
import io
import json
import tarfile
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet
import pytest

from harness.errors import InputError
from harness.predict.sample import SampleNeeds
from harness.run.sampling import sampled, sampler_of, samplers
from harness.run.wiring import JobRequest
from harness.sources import locations, streams
from harness.sources.base import ReadOptions
from harness.sources.files import FileSource
from harness.sources.sampled_source import sampled_source
from harness.sources.sampling.probes import Budget
from harness.workload.catalog import find
from harness.workload.keys import Key
from support import workload

ROWS, FILES = 24_000, 240
SMALL = Budget(rows=ROWS / 4)
COLUMNS = [{"name": "n", "type": "int"}, {"name": "day"}]
LATE = "day >= '2024-07'"
NOTHING = SampleNeeds([], [])


def day(n):
    return f"2024-{n * 12 // ROWS + 1:02}-01"


def csv(numbers, line="{},{}\n"):
    return "n,day\n" + "".join(line.format(n, day(n)) for n in numbers)


FOLDER = {f"{at:03}.csv": csv(range(at * 100, at * 100 + 100)).encode() for at in range(FILES)}
TEXT_BYTES = len(csv(range(ROWS))) - len("n,day\n")


@pytest.fixture(autouse=True)
def small_budget(monkeypatch):
    monkeypatch.setattr(samplers, "BUDGET", SMALL)


def request(source, queries=None, **more):
    found = find(str(workload(Path("own"), COLUMNS, queries, **more)))
    return JobRequest(found, source, queries=found.queries(None) if queries else ())


def sample(source, needs=NOTHING, **more):
    with sampled(request(source, **more), None) as inputs:
        return inputs.sampler("own", needs)


def stored(kind, files=FOLDER):
    """Store the files. An archive holds them in another order than that of their names."""
    path, names = Path(f"data{kind}"), sorted(files, reverse=True)
    if kind == ".zip":
        with zipfile.ZipFile(path, "w") as zipped:
            for name in names:
                zipped.writestr(name, files[name])
    elif kind:
        with tarfile.open(path, "w:gz") as archive:
            for name in names:
                (member := tarfile.TarInfo(name)).size = len(files[name])
                archive.addfile(member, io.BytesIO(files[name]))
    else:
        for name in names:
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(files[name])
    return path


def assert_spread(found):
    numbers = found.rows["n"].to_numpy()
    assert len(numbers) == pytest.approx(SMALL.rows, rel=0.25)
    assert found.total_rows == pytest.approx(ROWS, rel=0.05)
    assert (np.diff(numbers) > 0).all()
    assert np.bincount(numbers * 4 // ROWS) == pytest.approx([len(numbers) / 4] * 4, rel=0.3)
    assert len(found.stretches) == len(numbers) and found.stretches[-1] > 30


@pytest.mark.parametrize("kind", ["", ".zip", ".tar.gz"])
def test_many_files_give_whole_files_in_the_order_of_their_names(kind):
    assert_spread(found := sample(stored(kind)))
    assert set(np.bincount(found.stretches)) == {100}
    assert (found.total_files, found.original) == (FILES, None)
    assert found.total_bytes == pytest.approx(TEXT_BYTES, rel=0.01)


def test_a_stream_is_not_kept_whole(monkeypatch):
    monkeypatch.setattr(samplers, "BUDGET", Budget(bytes=TEXT_BYTES / 4))
    assert_spread(sample(stored(".tar.gz")))


def test_a_small_table_is_read_whole_and_generated_files_too():
    script = "def files(scale):\n    yield 'a.csv', b'n,day\\n1,x\\n2,\\n'\n"
    (workload(Path("own"), COLUMNS) / "generate.py").write_text(script)
    found = sample(None)
    assert (found.rows["n"].to_pylist(), found.share, found.total_bytes) == ([1, 2], 1, 7)


WHOLE = csv(range(ROWS))
LARGE = {
    "plain": ("a.csv", WHOLE.encode(), {}),
    "gzip": ("a.csv.gz", gzip.compress(WHOLE.encode()), {}),
    "utf-16": ("a.csv", WHOLE.encode("utf-16"), {"encoding": "utf-16"}),
    "line breaks in quotes": ("a.csv", csv(range(ROWS), '{},"{}\n0,x\n"\n').encode(), {}),
}


@pytest.mark.parametrize("case", LARGE)
def test_one_large_file_of_text_gives_whole_records_from_all_over_it(case, monkeypatch):
    name, content, files = LARGE[case]
    if "quotes" in case:  # lines are taken for rows
        monkeypatch.setattr(samplers, "BUDGET", Budget(rows=3 * SMALL.rows))
    Path(name).write_bytes(content)
    assert_spread(found := sample(Path(name), files=files))
    assert found.total_files == 1


@pytest.mark.parametrize("case", ["parquet", "one row group", "orc", "jsonl"])
def test_one_large_kept_file_keeps_its_size_and_codec(case):
    rows = pa.table({"n": pa.array(range(ROWS), pa.int32()), "day": list(map(day, range(ROWS)))})
    path, format = Path("rows"), case if case in ("orc", "jsonl") else "parquet"
    if case == "jsonl":
        path.write_bytes(gzip.compress("\n".join(map(json.dumps, rows.to_pylist())).encode()))
    elif case == "orc":
        pyarrow.orc.write_table(rows, path, compression="zstd", stripe_size=1, batch_size=2000)
    else:
        size = 200 if case == "parquet" else ROWS
        pyarrow.parquet.write_table(rows, path, compression="zstd", row_group_size=size)
    definition = {"files": {"format": format}, "layouts": {"current": {"format": "table"}}}
    folder = workload(Path("own"), COLUMNS)
    (folder / "workload.yaml").write_text(
        json.dumps({"format": 1, "name": "own", "columns": COLUMNS} | definition)
    )
    with sampled(JobRequest(find("own"), path), None) as inputs:
        assert_spread(found := inputs.sampler("own", NOTHING))
    assert found.original.codec == ("gzip" if case == "jsonl" else "zstd")
    assert found.total_bytes == path.stat().st_size


def test_tests_keys_and_derived_columns_belong_to_their_rows():
    needs = SampleNeeds(["twice % 3 = 0", "NULL > n", "unknown(n)", LATE], [Key("day", "month")])
    derived = [{"name": "twice", "type": "int", "expression": "2 * n"}]
    found = sample(stored(""), needs, derived=derived)
    numbers = found.rows["n"].to_numpy()
    assert found.rows["twice"].to_pylist() == list(2 * numbers)
    assert found.rows["day_month"].to_pylist() == [day(n)[:7] for n in numbers]
    assert (found.passed["twice % 3 = 0"] == (numbers % 3 == 0)).all()
    assert (found.passed[LATE] == (numbers >= ROWS / 2)).all()
    assert not found.passed["NULL > n"].any() and "unknown(n)" not in found.passed


def test_a_parameter_takes_its_default_from_the_sample():
    parameters = {"last": {"default": "SELECT max(day) FROM own"}}
    queries = {"q": "SELECT n FROM own WHERE day = '${last}'"}
    with sampled(request(stored(""), queries, parameters=parameters), None) as inputs:
        assert inputs.queries[0].sql.endswith("'2024-12-01'")


@pytest.mark.parametrize(
    ("files", "message"),
    [({"a.csv": b"n,day\nx,y\n"}, "too many rows were rejected"), ({"a.csv": b""}, "has no rows")],
)
def test_a_source_that_cannot_be_used_is_refused(files, message):
    with pytest.raises(InputError, match=message):
        sample(stored("", files))


@pytest.mark.parametrize("kind", [".zip", "one file"])
def test_a_table_that_was_read_whole_gives_a_like_sample(kind, tmp_path):
    path = stored(".zip") if kind == ".zip" else stored("", {"a.csv": WHOLE.encode()})
    (files,) = locations.source_files(request(path).workload, path)
    (scratch := tmp_path / "scratch").mkdir()
    table = FileSource(files).read(ReadOptions(scratch, tmp_path / "rejects", 0))
    assert_spread(found := sampler_of(SimpleNamespace(tables={"own": table}))("own", NOTHING))
    assert (found.total_rows, found.total_bytes) == (ROWS, TEXT_BYTES)


@pytest.mark.parametrize("kind", ["", ".zip", ".tar.gz", "glob"])
def test_a_sampled_source_has_some_of_the_files_under_their_own_names(kind):
    files = {f"k=v/{x}{'.log' * (kind == 'glob')}": content for x, content in FOLDER.items()}
    source = stored("", files) / "*" / "*.log" if kind == "glob" else stored(kind, files)
    with sampled_source(source, most=SMALL) as (path, shares):
        found = {x.name: x.content.read() for x in streams.stored(path) if x.is_data}
    assert found.items() < files.items() and not path.exists()
    assert shares[source] == pytest.approx(len(found) / FILES, rel=0.05)


def test_a_sampled_source_keeps_a_small_table_whole():
    source = stored("", {"small.csv": b"n\n1\n", "large.csv": WHOLE.encode()})
    with sampled_source(source, list(source.iterdir()), SMALL) as (path, shares):
        assert (path / "small.csv").read_bytes() == b"n\n1\n"
        assert (path / "large.csv").read_text().startswith("n,day\n0,")
    assert list(map(shares.get, sorted(shares))) == [pytest.approx(0.25, rel=0.2), 1]
    with sampled_source(source) as (path, _):
        assert path == source
