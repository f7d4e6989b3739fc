"""The prediction on generated files. tests/cluster/test_prediction.py holds it to Hive."""

import random
from pathlib import Path
from types import SimpleNamespace

import duckdb
import numpy as np
import pyarrow as pa
import pytest
import yaml

from harness.engines.hive import HiveOnTez
from harness.engines.trino import TrinoEngine
from harness.predict import encoding, search
from harness.predict.arrangement import Arrangement, Placement
from harness.predict.costs import CostModel
from harness.predict.ranks import RankedSample
from harness.predict.sample import TableSample
from harness.results.history import History, TableHistory, Writer
from harness.run.sampling import sampled
from harness.run.wiring import JobRequest
from harness.workload import catalog
from harness.workload.layout import Layout

COLUMNS = [
    {"name": "id", "type": "int"},
    {"name": "day"},
    {"name": "sold", "type": "date"},
    {"name": "note"},
]
ONE_ID = "SELECT max(note) FROM sales WHERE id = 77"
PARQUET = {"format": "parquet", "source_mb_per_file": 1024}
SORTED = PARQUET | {"sort_by": ["id"]}
ON_A_SLOW_CORE = CostModel(slowness=50)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("sales"), random.Random(1)
    for number in range(20):
        day = f"2024-03-{1 + number // 2:02d}"
        rows = (
            f"{chance.randrange(5000)},{day},{day},{chance.getrandbits(128):032x}\n"
            for _ in range(6000)
        )
        (folder / f"{number:02d}.csv").write_text("id,day,sold,note\n" + "".join(rows))
    return folder


def forecast(files, queries, layouts=(), engine=HiveOnTez, costs=ON_A_SLOW_CORE, history=None):
    Path("w/queries").mkdir(parents=True, exist_ok=True)
    for name, sql in queries.items():
        Path(f"w/queries/{name}.sql").write_text(sql)
    tables = [{"name": "sales", "source": ".", "columns": COLUMNS}]
    layouts = {"text": {"format": "text"}, **dict(layouts)}
    document = {"format": 2, "name": "sales", "tables": tables, "layouts": layouts}
    Path("w/workload.yaml").write_text(yaml.safe_dump(document))
    workload = catalog.find("w")
    with sampled(JobRequest(workload, files, queries=workload.queries(None)), None) as sample:
        own, asked = workload.layouts(None), sample.queries
        return search.forecast(
            workload.definition, asked, own, sample.sampler, engine, costs, history
        )


def test_sizes_and_what_is_skipped_follow_the_layout(files):
    queries = {
        "one_id": ONE_ID,
        "and_date": f"{ONE_ID} AND sold >= DATE '2024-01-01'",
        "one_day": "SELECT max(note) FROM sales WHERE day = '2024-03-02'",
    }
    layouts = {
        "plain": PARQUET,
        "by_day": PARQUET | {"partition_by": ["day"]},
        "one_group": SORTED,
        "groups": SORTED | {"row_group_mb": 1},
    }
    found = forecast(files, queries, layouts)
    duckdb.sql(f"COPY (FROM '{files}/*.csv') TO 'other.parquet' (COMPRESSION snappy)")
    size = Path("other.parquet").stat().st_size
    assert found.candidate("plain").bytes == pytest.approx(size, rel=0.1)

    def share(layout, query):
        return found.candidate(layout).queries[query].bytes_read / found.candidate(layout).bytes

    assert share("text", "one_id") == 1
    assert found.candidate("by_day").files == 10
    assert found.candidate("by_day").queries["one_day"].files_read == 1
    assert share("by_day", "one_day") == pytest.approx(0.1, rel=0.1)
    assert share("groups", "one_id") < 0.25
    assert min(share("one_group", "one_id"), share("groups", "and_date")) > 0.95

    best = Layout(**found.candidate(found.recommended).definition)
    assert best.format in ("orc", "parquet")
    assert [x.cost for x in found.candidates] == sorted(x.cost for x in found.candidates)
    definitions = [Layout(**each.definition).model_dump_json() for each in found.candidates]
    assert len(set(definitions)) == len(definitions) > 50


def test_each_engine_is_predicted_by_its_own_rules(files):
    query = {"prefix": "SELECT max(id) FROM sales WHERE note LIKE 'ab%'"}
    layouts = {"groups": PARQUET | {"sort_by": ["note"], "row_group_mb": 1}}
    on_hive, on_trino = (forecast(files, query, layouts, x) for x in (HiveOnTez, TrinoEngine))
    hive, trino = (x.candidate("groups").queries["prefix"].bytes_read for x in (on_hive, on_trino))
    assert hive > 4 * trino
    formats = [{each.definition["format"] for each in x.candidates} for x in (on_hive, on_trino)]
    assert formats[1] - formats[0] == {"iceberg"}


def test_a_small_table_is_left_as_it_is(files):
    found = forecast(files / "00.csv", {"one_id": ONE_ID}, costs=CostModel())
    assert (found.recommended, found.rival) == ("text", None)
    assert "is predicted to save enough" in found.reason


def test_a_table_that_is_rewritten_more_than_it_is_read_is_not_sorted(files):
    writer = Writer(engine="hive", statement="", origin="", runs=1000, action="overwrite")
    history = History(runs=10, seconds=1, tables={"sales": TableHistory(writers=[writer])})
    rarely, often = (forecast(files, {"one_id": ONE_ID}, history=x) for x in (None, history))
    assert rarely.candidate(rarely.recommended).definition["sort_by"][0] == "id"
    assert "sort_by" not in often.candidate(often.recommended).definition


def test_an_unsorted_copy_has_the_largest_source_file_first():
    stretches = np.array([0, 0, 1, 1, 1, 2])
    sample = SimpleNamespace(
        rows=stretches, share=1, stretches=stretches, file_sizes=np.array([20, 30, 25])
    )
    sample.definition = SimpleNamespace(columns=[])
    assert Arrangement(RankedSample(sample), Placement()).order.tolist() == [2, 3, 4, 5, 0, 1]


@pytest.mark.parametrize("codec", ["none", "zlib"])  # the other codecs differ from Arrow's
def test_orcs_streams_add_up_to_its_file(codec):
    numbers = range(30_000)
    rows = pa.table(
        {
            "nested": [{"a": [n, None], "b": str(n)} for n in numbers],
            "word": [f"word {n * n % 997}" for n in numbers],
        }
    )
    sizes = encoding.orc(rows, codec)
    options = {"compression_block_size": 2**18, "dictionary_key_size_threshold": 0.8}
    pa.orc.write_table(rows, "f", compression=codec.replace("none", "uncompressed"), **options)
    assert 0 < Path("f").stat().st_size - sum(map(sum, sizes.values())) < 1000
    assert sizes["word"].dictionary > 0 == sizes["nested"].dictionary


@pytest.mark.parametrize(("key", "count"), [("bucket(id, 4)", 4), ("truncate(id, 1000)", 5)])
def test_icebergs_transforms_of_numbers_make_few_partitions(files, key, count):
    layouts = {"hidden": {"format": "iceberg", "partition_by": [key]}}
    hidden = forecast(files / "00.csv", {"one_id": ONE_ID}, layouts, TrinoEngine).candidate(
        "hidden"
    )
    assert (hidden.files, hidden.queries["one_id"].files_read) == (count, 1)


def test_no_block_starts_at_the_end_of_a_file_of_whole_blocks():
    table = SimpleNamespace(columns=[])
    for size in range(100_000, 100_040):
        rows = pa.table({"n": np.zeros(size, np.int32)})
        sample = TableSample(table, None, rows, np.zeros(size, int), {}, 1_200_000, 1, 1, {})
        blocks = Arrangement(RankedSample(sample), Placement()).blocks
        assert len(blocks.starts) == 120 and blocks.sizes.min() > 0
