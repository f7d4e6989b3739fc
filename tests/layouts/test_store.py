"""Building aside, switching in and reusing, on a cluster in memory."""

from pathlib import Path

import pytest

import shop
from doubles.fuse import each_crash
from doubles.warehouse import MemoryBuilder, MemoryEngine, MemoryWorkspace
from harness.errors import CheckFailedError
from harness.layouts.store import parse_receipt
from support import workload

PARTS = {"format": "orc", "source_mb_per_file": 1, "partition_by": ["part"]}


def numbers(rows="1\n2\n3", expression="n % 2", **layout):
    Path("n.csv").write_text(f"n\n{rows}\n")
    return workload(
        Path("numbers"),
        [{"name": "n", "type": "int"}],
        {"total": "SELECT sum(n) FROM numbers"},
        {"parts": PARTS | layout},
        derived=[{"name": "part", "type": "int", "expression": expression}],
        source="../n.csv",
    )


def load(space, dataset):
    return {each.name: each for each in space.job(dataset).set_up(Path("out")).built}


def reused(space, dataset):
    return [layout.record().reused for layout in load(space, dataset).values()]


def totals(space):
    return [MemoryEngine(space).run(f"SELECT sum(n) FROM {x}").rows[0][0] for x in space.views]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, [True, True]),
        ({"rows": "1\n2\n4"}, [False, False]),
        ({"expression": "n % 3"}, [False, False]),
        ({"codec": "zstd"}, [True, False]),
    ],
)
def test_a_table_is_reused_only_while_all_that_made_it_is_unchanged(change, expected):
    space = MemoryWorkspace()
    assert reused(space, numbers()) == [False, False]
    assert reused(space, numbers(**change)) == expected
    assert len(space.tables) == 2


@pytest.mark.parametrize("change", [{"hive_version": "4.1.0"}, {"settings": {"queue": "a"}}])
def test_another_server_builds_again(change):
    load(space := MemoryWorkspace(), numbers())
    vars(space).update(change)
    assert reused(space, numbers()) == [False, False]


@pytest.mark.parametrize("lost", ["location", "receipt"])
def test_lost_files_are_built_again(lost):
    space = MemoryWorkspace()
    place = load(space, numbers())["parts"].tables["numbers"].plan.place
    space.files.delete(next(iter(space.files.below(getattr(place, lost)))))
    assert reused(space, numbers()) == [True, False]


def test_after_a_crash_at_any_step_each_view_is_whole_and_the_next_run_finishes():
    def set_up():
        load(space := MemoryWorkspace(), numbers())
        return space, lambda: load(space, numbers("10\n20"))

    for space, work in each_crash(set_up):
        assert set(totals(space)) <= {6, 30}
        work()
        assert totals(space) == [30, 30]
        assert len(space.tables) == 2 and len(space.files.contents) == 4


def test_going_back_after_a_crash_at_any_step_never_reuses_a_view_of_other_rows():
    def set_up():
        load(space := MemoryWorkspace(), numbers())
        return space, lambda: load(space, numbers("10\n20"))

    for space, _ in each_crash(set_up):
        load(space, numbers())
        assert totals(space) == [6, 6]


def test_a_build_that_loses_a_row_is_not_switched_in(monkeypatch):
    load(space := MemoryWorkspace(), numbers())

    def lossy(self, table, start, update):
        space.files.write(f"{table.place.location}/0", b"1\n2\n")

    monkeypatch.setattr(MemoryBuilder, "_copy", lossy)
    with pytest.raises(CheckFailedError, match=r"parts does not hold .* count\(\*\) is 2 there"):
        load(space, numbers(codec="zstd"))
    assert totals(space) == [6, 6]


def test_layouts_share_a_table_that_they_store_alike():
    built = load(space := MemoryWorkspace(), shop.workload(Path("w")))
    assert built["partitioned"].views == {
        "item": "w__item__parquet",
        "sales": "w__sales__partitioned",
        "shop": "w__shop__text",
    }
    assert space.builds == ["w__item__parquet", "w__sales__parquet", "w__sales__partitioned"]
    record = built["partitioned"].record()
    assert (record.rows, [x.is_changed for x in record.tables]) == (17, [True, True, False])


def test_a_receipt_that_counts_no_files_opens_and_a_torn_one_does_not():
    content = b'{"format":1,"rows":100,"build_seconds":2.5}'
    assert (parse_receipt(content).rows, parse_receipt(content).files) == (100, None)
    assert parse_receipt(content[:20]) is None
