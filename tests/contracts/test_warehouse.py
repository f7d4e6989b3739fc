"""`Workspace`, `TableFormat`, `Builder` and `Engine`."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

import shop
from doubles.warehouse import MemoryEngine, MemoryWorkspace
from harness.cluster.target import OwnCluster
from harness.connect.hive import QueryError
from harness.layouts import clean
from harness.run import wiring
from harness.workload import catalog


@pytest.fixture(scope="module")
def world(real, tmp_path_factory):
    folder = tmp_path_factory.mktemp("contract")
    queries = {"q": "SELECT n FROM sales"}
    workload = catalog.find(str(shop.workload(folder / "contract", queries)))
    if real:
        request = wiring.JobRequest(workload, layouts=["text"], engines=["tez"])
        job = wiring.wire(request, OwnCluster())
        (engine,) = job.engines
    else:
        job = MemoryWorkspace().job(workload.folder, layouts=["text"])
        engine = MemoryEngine(job.workspace)
    with job.workspace.in_use():
        yield SimpleNamespace(job=job, engine=engine, text=job.set_up(folder).built[0])


def test_a_format_and_a_builder(world):
    (builder,), start, files = (
        world.job.builders,
        world.text.tables["sales"],
        world.job.workspace.files,
    )
    storage = world.job.workload.layouts["partitioned"].storage("sales")
    format, place = world.job.formats[storage.format], replace(start.plan.place, layout="copy")
    table = builder.adapted(replace(start.plan, storage=storage, place=place))
    assert builder.can_build(storage) and place.table in format.ddl(table)
    files.make_folder(place.location)
    format.create(table)
    with pytest.raises(QueryError, match="already exists"):
        format.create(table)
    assert format.usage(table).files == 0
    builder.fill(table, start).run(print)
    assert format.aggregate(table, ["count(*)", "sum(n)", "max(day)"]) == (12, 78, "2024-01-02")
    format.check_files(table, 12)
    assert format.usage(table).bytes > 0 and not format.exists(table)
    format.publish(table)
    assert format.exists(table)
    index = world.job.workspace.index
    assert [clean.drop_all(place, format, index) for _ in range(2)] == [True, False]
    assert not format.exists(table) and not files.exists(place.folder)
    format.drop(place)


def test_a_workspace_compiles_queries_against_empty_tables(world):
    queries = {"good": "SELECT t.n FROM t", "bad": "SELECT nowhere FROM t"}
    ((name, error),) = world.job.workspace.refusals(queries, {"t": {"n": "int"}}).items()
    assert name == "bad" and "nowhere" in error


def test_an_engine(world):
    sales, item = (world.text.tables[name] for name in ("sales", "item"))
    sql = f"SELECT sum(n) AS total FROM {sales.view} s JOIN {item.view} i ON s.item = i.id"
    with world.engine.open([sales, item]) as session:
        execution = session.run(sql, 300, by_table=True)
        assert (execution.columns, execution.rows) == (["total"], [(78,)])
        assert execution.bytes_by_table == {x.scanned: x.usage.bytes for x in (sales, item)}
        assert execution.counters["bytes_read"] == sales.usage.bytes + item.usage.bytes
        assert execution.seconds > 0 and not session.run(sql).bytes_by_table
        with session.changed({"hive.cbo.enable": "false"}):
            columns, rows = session.each_row(sql)
            assert ([column.name for column in columns], list(rows)) == (["total"], [(78,)])
        assert sales.plan.place.table in session.explain(sql)
        for ask in (session.run, session.explain):
            with pytest.raises(QueryError, match="nowhere"):
                ask(f"SELECT nowhere FROM {sales.view}")
        assert not session.partitions(sql) and session.lost_services() == []
