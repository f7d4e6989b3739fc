"""Fills a table with Pig, from the files of the `text` layout."""

import re
import subprocess
import tempfile
from dataclasses import replace

from harness.cluster import client, manifest
from harness.errors import CheckFailedError
from harness.formats.base import BuiltTable
from harness.formats.table import TablePlan
from harness.layouts.base import Builder, Fill
from harness.needs import Lacks, Need
from harness.workload.layout import Storage

# Pig writes no other type to Parquet. It stores the rest as text, which the view casts.
TYPES = {"string": "chararray", "int": "int", "bigint": "long", "double": "double"}


class PigBuilder(Builder):
    name = "pig"
    builds = "plain text and Parquet from files, as in compacted and parquet"
    lacks: Lacks = {
        Need.EXTERNAL_CLUSTER: "Pig runs only on a cluster of `harness cluster up`.",
        Need.CLUSTER_TABLE: f"Pig builds {builds}, and not from a table. Leave --builder out.",
        Need.OTHER_START: "Pig builds only from delimited text with no `key=value` folders. "
        "Leave --builder out.",
    }

    def can_build(self, storage: Storage) -> bool:
        is_plain = storage.choices.keys() == {"format", "source_mb_per_file"}
        return is_plain and storage.format in ("text", "parquet")

    def adapted(self, table: TablePlan) -> TablePlan:
        """Prefix the column names, because Pig cannot quote a name that is one of its keywords."""
        if table.storage.format != "parquet":
            return table
        columns = {
            f"c_{name}": x if x in TYPES else "string" for name, x in table.file_columns.items()
        }
        return replace(table, written_as=columns)

    def fill(self, table: TablePlan, start: BuiltTable) -> Fill:
        script = _script(table, start.plan.place.location)
        return Fill(lambda _: _run(script, table.label), [script])


def _script(table: TablePlan, source: str) -> str:
    """Write the Pig script. The harness chose all names and paths, so none needs quoting."""
    fields = ", ".join(f"f{number}: chararray" for number in range(len(table.file_columns)))
    lines = [
        f"SET job.name '{table.place.table}';",
        f"SET pig.maxCombinedSplitSize {(table.storage.source_mb_per_file or 1) * 2**20};",
        f"rmf {table.place.location};",
        f"rows = LOAD '{source}' USING HiveText() AS ({fields});",
    ]
    storer = "HiveText"
    if table.storage.format == "parquet":
        typed = (f"({TYPES[t]}) f{n} AS {c}" for n, (c, t) in enumerate(table.file_columns.items()))
        lines += [
            "SET parquet.compression snappy;",
            f"rows = FOREACH rows GENERATE {', '.join(typed)};",
        ]
        storer = "ParquetStorer"
    return "\n".join([*lines, f"STORE rows INTO '{table.place.location}' USING {storer}();"])


def _run(script: str, label: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:  # for Pig's own log of an error
        no_marker = "-Dmapreduce.fileoutputcommitter.marksuccessfuljobs=false"
        arguments = [no_marker, "-logfile", scratch, "-stop_on_failure", "-e", script]
        with client.started(manifest.require(), "pig", arguments, subprocess.PIPE) as pig:
            output, _ = pig.communicate()
    if pig.returncode:
        cause = next(iter(re.findall(r" ERROR .*", output)), output[-500:])
        raise CheckFailedError(
            f"Pig could not build the layout {label}: {cause.strip()[:500]}\n"
            "`harness cluster apps` and `harness cluster logs --app ID` may say more."
        )
