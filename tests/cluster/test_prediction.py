"""The predicted files, sizes and bytes read, against what Hive builds and reads."""

import random
from pathlib import Path

import pytest

from harness import api
from support import clear, workload

pytestmark = pytest.mark.slow
SIZE = {"source_mb_per_file": 1024}
LAYOUTS = {
    "text": {"format": "text"},
    "orc_sorted": SIZE | {"format": "orc", "sort_by": ["id"]},
    "by_day": SIZE | {"format": "parquet", "partition_by": ["day"]},
    "groups": SIZE | {"format": "parquet", "sort_by": ["id"], "row_group_mb": 4},
}
QUERIES = {
    "one_id": "SELECT max(note) FROM sales WHERE id = 77",
    "one_day": "SELECT max(note) FROM sales WHERE day = 'd2'",
}


def test_hive_reads_about_what_was_predicted(cluster):
    chance = random.Random(1)
    Path("rows").mkdir()
    for day in range(5):
        rows = (
            f"{chance.randrange(5000)},d{day},{chance.getrandbits(128):032x}\n"
            for _ in range(80_000)
        )
        Path(f"rows/{day}.csv").write_text("id,day,note\n" + "".join(rows))
    columns = [{"name": "id", "type": "int"}, {"name": "day"}, {"name": "note"}]
    folder = workload(Path("sales"), columns, QUERIES, LAYOUTS)
    forecast = api.advise(dataset=folder, source="rows", predict_only=True, out="guess").forecast
    try:
        result = api.bench(folder, source="rows", runs=1, out="run").result
    finally:
        clear(cluster, {"sales"})
    for layout in result.layouts:
        predicted = forecast.candidate(layout.name)
        assert (predicted.files, predicted.bytes) == (
            layout.files,
            pytest.approx(layout.bytes, 0.1),
        )
    for cell in result.measurements:
        predicted = forecast.candidate(cell.layout).queries[cell.query]
        assert predicted.bytes_read == pytest.approx(cell.bytes_read, rel=0.3), cell.cell
