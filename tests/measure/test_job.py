from types import SimpleNamespace

import pytest

from doubles.warehouse import MemoryWorkspace
from harness import paths
from harness.connect.hive import QueryError
from harness.formats.hive import file_checks
from harness.sources.files import FileSource
from harness.workload import catalog
from support import only_table, workload


def test_the_copy_of_the_rows_lasts_as_long_as_what_was_read(tmp_path):
    def copies():
        return set(paths.home().glob(paths.KEPT_ROWS.format("*")))

    (source := tmp_path / "n.csv").write_text("n\n1\n2\n")
    dataset = workload(tmp_path / "t", [{"name": "n", "type": "int"}], {"q": "SELECT n FROM t"})
    job = MemoryWorkspace().job(dataset, source=source)
    job.sources[0], before = FileSource(only_table(catalog.find(str(dataset)), source)), copies()
    loaded = job.set_up(tmp_path)
    assert loaded.tables["t"].reference.row("SELECT sum(n) FROM t", "the sum") == (3,)
    assert copies() - before
    del loaded
    assert not copies() - before


def hive_refusing(word):
    def rows(sql):
        if word in sql:
            raise QueryError("Refused.")
        return [("a plan",)]

    return SimpleNamespace(
        rows=rows, setting=lambda name: None, is_on=lambda name: False, prefer=lambda settings: []
    )


def test_the_order_check_is_skipped_only_where_reflect_is_forbidden():
    assert file_checks.rows_out_of_order("t", ["n"], 10, hive_refusing("reflect")) == 0
    for word in ("row_number", "SELECT"):
        with pytest.raises(QueryError):
            file_checks.rows_out_of_order("t", ["n"], 10, hive_refusing(word))
