"""What a layout's script keeps of a user's table, and what it says that it changes."""

from dataclasses import replace

import pytest

from harness.formats.base import Origin
from harness.formats.hive import ddl, inheritance
from harness.formats.table import Place, TablePlan
from harness.layouts.script import Script
from harness.sql.spec import text, type_sql
from harness.workload.layout import Storage
from harness.workload.table import TableDefinition
from infer.own_tables import EVENTS, TEXT_SERDE


def script(original=EVENTS, version="4.0.1", where=None, **choices):
    storage = Storage(**inheritance.arranged_like(original, "table").choices | choices)
    definition = TableDefinition(
        name="events",
        table={"name": "app.events", "where": where},
        columns=[{"name": name, "type": type} for name, type in original.types.items()],
    )
    table = TablePlan(
        definition, storage, Place("/harness", "events", "new"), "", original=original
    )
    return Script(table, Origin("app", "events", "`app`.`events`", where), version)


def measured(made):
    return ddl.create_layout(made.table)


def changes(made):
    found = {each.what: (each.before, each.after) for each in made.changes(1, 1)}
    assert found.pop("name")[0] == "app.events"
    return found


def test_compaction_alone_changes_nothing_in_the_definition():
    written = script().text(1)
    assert changes(script()) == {}
    for part in (
        "CREATE EXTERNAL TABLE `app`.`events_new` (`id` BIGINT COMMENT 'unique', `ts` TIMESTAMP)",
        "COMMENT 'clicks'\nPARTITIONED BY (`dt` STRING, `hour` INT COMMENT 'in UTC')",
        "TBLPROPERTIES ('owner.team'='growth', 'orc.stripe.size'='1000000', 'immutable'='true')",
        "SET orc.compress=SNAPPY;",
    ):
        assert part in written
    assert "OVERWRITE" not in written


def test_under_an_authorizer_only_the_account_that_measured_can_run_it():
    made = script()
    made = replace(made, origin=replace(made.origin, reader="o'hara"))
    assert r"assert_true(`_rows` = 0 AND current_user() = 'o\'hara')" in made.text(1)


def test_another_format_drops_only_the_old_formats_properties():
    found = changes(script(format="parquet"))
    assert found.pop("SerDe")[1] == "Hive's own for parquet"
    assert found == {
        "row group size": ("0.9537 MB", "the default"),
        "format": ("orc", "parquet"),
        "property orc.stripe.size": ("'1000000'", "none"),
        "property parquet.compression": ("none", "'SNAPPY'"),
    }


def test_what_describes_the_old_files_is_dropped_and_listed():
    properties = {"skip.header.line.count": "1"}
    made = script(replace(EVENTS, format="text", serde=TEXT_SERDE, properties=properties))
    assert changes(made) == {
        "SerDe property skip.footer.line.count": ("'1'", "none"),
        "property skip.header.line.count": ("'1'", "none"),
    }
    assert r"WITH SERDEPROPERTIES ('field.delim'='\011')" in made.text(1)
    assert "skip." not in made.text(1) + measured(made)


def test_coarser_keys_a_filter_and_lost_constraints_are_listed():
    original = replace(EVENTS, constraints=["NOT NULL"])
    made = script(original, where="hour < 9", partition_by=["month(dt)"])
    assert changes(made) == {
        "partition keys": ("dt, hour", "dt_month"),
        "columns": ("id, ts, dt, hour", "id, ts, dt, hour, dt_month"),
        "constraints": ("NOT NULL", "none"),
        "rows": ("all", "where hour < 9"),
    }
    assert "`hour` COMMENT 'in UTC') COMMENT 'clicks' AS" in made.text(1)


def test_a_managed_table_stays_managed_where_hive_allows_it():
    managed = replace(EVENTS, is_external=False)
    assert changes(script(managed, "3.1.3")) == {}
    assert script(managed, "3.1.3").text(1).startswith("CREATE TABLE")
    assert changes(script(managed))["kind"] == (
        "managed; DROP deletes the files",
        "external; DROP deletes the files",
    )


def test_the_measured_copy_is_never_purged_or_transactional():
    properties = {"external.table.purge": "true", "transactional": "true", "orc.compress": "LZ4"}
    made = script(replace(EVENTS, properties=properties))
    assert measured(made).endswith("TBLPROPERTIES ('orc.compress'='LZ4')")
    assert "'external.table.purge'='true', 'transactional'='true'" in made.text(1)


@pytest.mark.parametrize(
    ("type", "sql"),
    [
        ("decimal(12,2)", "DECIMAL(12,2)"),
        ("struct<osName:string,end:int>", "STRUCT<`osName`:STRING,`end`:INT>"),
        ("map<string,array<struct<a b:char(2)>>>", "MAP<STRING,ARRAY<STRUCT<`a b`:CHAR(2)>>>"),
    ],
)
def test_a_structs_fields_keep_their_names(type, sql):
    assert type_sql(type) == sql


def test_no_client_finds_a_statements_end_or_a_variable_in_a_comment():
    assert text("it's;\n${x} \\ 表 $1") == r"'it\'s\073\012\044{x} \\ 表 $1'"
