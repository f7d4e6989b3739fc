"""Filling a layout's table with Pig, from the files of `text`."""

import re
import subprocess
import tempfile
from collections.abc import Mapping

from harness.cluster import Cluster, External, Managed, client
from harness.errors import FindingError, HarnessError
from harness.layouts.table import PIG_TYPES, Table
from harness.workload.layout import Layout


def buildable(
    layouts: Mapping[str, Layout], external: External | None, from_files: bool
) -> list[str]:
    if external:
        raise HarnessError("Pig runs only on a cluster of `harness cluster up`, not on --cluster.")
    names = [name for name, each in layouts.items() if from_files and _is_plain(each)]
    if not names:
        raise HarnessError(
            "Pig builds plain text and Parquet from files, as in compacted and parquet, and "
            "there is none among these. Add one to --layouts, or leave --builder out."
        )
    return names


def _is_plain(layout: Layout) -> bool:
    is_bare = layout.choices.keys() == {"format", "source_mb_per_file"}
    return is_bare and layout.format in ("text", "parquet")


def script(table: Table, text: Table) -> str:
    """Names and paths are all of the harness's own making, so none needs quoting."""
    fields = ", ".join(f"f{number}: chararray" for number in range(len(table.stored)))
    lines = [
        f"SET job.name '{table.name}';",
        f"SET pig.maxCombinedSplitSize {(table.layout.source_mb_per_file or 1) * 2**20};",
        f"rmf {table.location};",
        f"rows = LOAD '{text.location}' USING HiveText() AS ({fields});",
    ]
    storer = "HiveText"
    if table.layout.format == "parquet":
        typed = (f"({PIG_TYPES[t]}) f{n} AS {c}" for n, (c, t) in enumerate(table.stored.items()))
        lines += [
            "SET parquet.compression snappy;",
            f"rows = FOREACH rows GENERATE {', '.join(typed)};",
        ]
        storer = "ParquetStorer"
    return "\n".join([*lines, f"STORE rows INTO '{table.location}' USING {storer}();"])


def run(script: str, table: Table, cluster: Cluster) -> None:
    assert isinstance(cluster, Managed)
    with tempfile.TemporaryDirectory() as scratch:  # for Pig's own log of an error
        no_marker = "-Dmapreduce.fileoutputcommitter.marksuccessfuljobs=false"
        arguments = [no_marker, "-logfile", scratch, "-stop_on_failure", "-e", script]
        with client.started(cluster, "pig", arguments, subprocess.PIPE) as pig:
            output, _ = pig.communicate()
    if pig.returncode:
        cause = next(iter(re.findall(r" ERROR .*", output)), output[-500:])
        raise FindingError(
            f"Pig could not build the layout {table.layout_name}: {cause.strip()[:500]}\n"
            "`harness cluster apps` and `harness cluster logs --app ID` may say more."
        )
