"""A benchmark on Spark of a table of the cluster, as a user would run it."""

import pytest
import yaml

from support import clear, harness, saved


def measured_on_spark(folder, table, queries, *options):
    """Return the result for the table and a copy in ORC. Every answer in it agrees with Hive's."""
    pytest.importorskip("pyspark", reason="Spark is an optional extra")
    (given := folder / "queries").mkdir()
    for name, sql in queries.items():
        (given / f"{name}.sql").write_text(sql)
    drafted = folder / table.name.replace(".", "_")
    harness("init", "--table", table.name, "--queries", given, "--out", drafted, *options)
    definition = yaml.safe_load((file := drafted / "workload.yaml").read_text())
    definition["layouts"]["copy"] = {"format": "orc", "source_mb_per_file": 256}
    file.write_text(yaml.safe_dump(definition, sort_keys=False))
    chosen = ("--engine", "spark", "--layouts", "current,copy", "--runs", 1)
    try:
        harness("bench", "--dataset", drafted, *chosen, "--out", folder / "result")
    finally:
        clear(table.cluster, {definition["name"]})
    result = saved(folder / "result")
    cells = {(x["layout"], x["engine"], x["answer"]) for x in result["measurements"]}
    assert cells == {(layout, "spark", "consistent") for layout in ("current", "copy")}
    return result
