"""The contracts of `PartitionCatalog` and `TierFiles`."""

import hashlib
import uuid
from contextlib import nullcontext

import pytest

from doubles.tiers import MemoryCatalog
from harness.connect import catalog
from harness.maintain.files import hadoop
from harness.maintain.files.web import WebFiles

DAYS = {"10": {"a": b"3\n"}, "9": {"a": b"1\n2\n", "b": b"4\n"}}


@pytest.fixture(params=[pytest.param("through Hadoop", marks=pytest.mark.slow), "through the web"])
def table_and_files(real, request):
    if not real:
        yield (table := MemoryCatalog(DAYS)), table.files
        return
    name = f"default.contract_{uuid.uuid4().hex[:8]}"
    for day, contents in DAYS.items():
        for file, content in contents.items():
            real.hdfs().write(f"/tmp/{name}/day={day}/{file}", content)
    is_web = request.param == "through the web"
    access = nullcontext(WebFiles(real)) if is_web else hadoop.connect(real)
    with catalog.connect(real.hive) as hive, access as access:
        hive.run(
            f"CREATE EXTERNAL TABLE {name} (n INT) PARTITIONED BY (day STRING) "
            f"LOCATION '/tmp/{name}'"
        )
        hive.run(f"MSCK REPAIR TABLE {name}")
        yield catalog.HiveCatalog(hive, name), access
        hive.run(f"DROP TABLE {name}")


def test_a_catalog_and_its_files(table_and_files):
    table, access = table_and_files
    old, new = table.partitions()
    assert (old.location, new.values) == (f"{table.location}/day=9", {"day": "10"})
    assert table.keys_where("day = '9'") == [old.values]
    assert table.name not in {name for _, name in table.others_locations()}

    cold = f"s3a://cold/{table.name}"
    access.copy("contract", [(f"{old.location}/{name}", f"{cold}/{name}") for name in "ab"])
    listings = access.listings([old.location, cold, f"{cold}-absent"])
    sizes = [{name: entry.size for name, entry in each.items()} for each in listings]
    assert sizes == [{"a": 4, "b": 2}, {"a": 4, "b": 2}, {}]
    digest = hashlib.sha256(b"4\n").hexdigest()
    assert access.digests([f"{cold}/b", f"{cold}/c"]) == [digest, "absent"]

    table.point(old.values, cold)
    assert [each.is_hot for each in table.partitions()] == [False, True]
    counts = {path: count for path, (count, _) in table.read([old.values]).items()}
    assert counts == {f"{cold}/a": 2, f"{cold}/b": 1}
    assert [access.delete(cold, [name]) for name in "abb"] == [False, True, True]
