"""The error that a job over many tables gets, for a table that it must skip or try again."""

from types import SimpleNamespace

import pytest

from harness.errors import NoRoomError, TableRefusedError, UnavailableError, exit_status
from harness.maintain import refusals
from harness.maintain.conversion.queries import RunningQueries
from harness.maintain.files import storage
from harness.maintain.readers import RunningStatement
from harness.sql.spec import SerDe, Spec

FOLDER = "hdfs://harness/shop/sales"


def check(existing):
    """Check a table as the plan of a compaction does, and return the paths that were looked up."""
    asked = []
    serde = SerDe("", {}, "org.apache.hadoop.mapred.TextInputFormat", "")
    table = SimpleNamespace(
        name="shop.sales",
        folder=FOLDER,
        spec=Spec({"n": "int"}, {}, "text", "none", serde),
        hdfs=SimpleNamespace(exists=lambda path: asked.append(path) or path == existing),
    )
    refusals.require_compactable(table)
    refusals.require_untracked(table, [f"{FOLDER}/a=1/b=1", "hdfs://harness/other/b=2"], [])
    return asked


@pytest.mark.parametrize("folder", ["", "/shop", "/shop/sales", "/shop/sales/a=1", "/other"])
def test_another_engines_log_above_any_partition_refuses_the_table(folder):
    with pytest.raises(TableRefusedError, match="Delta Lake"):
        check(f"{folder}/_delta_log")


def test_no_path_is_looked_up_twice():
    assert len(asked := check(None)) == len(set(asked))


def test_a_table_that_is_in_use_can_be_tried_again():
    readers = SimpleNamespace(wait=lambda seconds: [RunningStatement("q7", "", False, 1)])
    with pytest.raises(UnavailableError, match="q7") as caught:
        RunningQueries(readers, "shop.sales", None, 0).await_quiet()
    assert exit_status(caught.value) == 1


@pytest.mark.parametrize(
    ("zone", "free_bytes", "kind", "cause"),
    [("", 0, NoRoomError, "quota"), ("/shop/sales", 2**40, TableRefusedError, "encryption zone")],
)
def test_a_full_quota_can_pass_and_another_encryption_zone_cannot(zone, free_bytes, kind, cause):
    hdfs = SimpleNamespace(
        encryption_zone=lambda path: zone if path == "/shop/sales" else "",
        quota=lambda path: SimpleNamespace(free_names=1000, free_bytes=free_bytes),
    )
    with pytest.raises(TableRefusedError, match=cause) as refusal:
        storage.require_usable(hdfs, "shop.sales", "hdfs://harness/shop/.state", [FOLDER], 1, 1, 1)
    assert refusal.type is kind
