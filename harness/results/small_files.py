"""Names the writer that makes a table's small files, and the setting that would stop it."""

from collections.abc import Sequence
from typing import NamedTuple

from harness.results.history import Writer

COMPACT = "Run it less often, or run `harness compact` regularly."


class FileSetting(NamedTuple):
    advice: str
    name: str | None = None  # the advice is already followed if the log shows this as true


SETTINGS = {
    "hive": FileSetting(
        "With `SET hive.merge.tezfiles=true`, or `hive.merge.mapredfiles=true` on MapReduce, Hive "
        "merges the files of each run if they average under `hive.merge.smallfiles.avgsize`.",
        "hive.merge.tezfiles",
    ),
    "spark": FileSetting(
        "Spark writes a file for each task and partition, and no setting merges them afterwards. "
        "Add the hint `/*+ REBALANCE(partition keys) */`, which needs Spark 3.2 and "
        "`spark.sql.adaptive.enabled=true`, or call `repartition` before the write."
    ),
    "trino": FileSetting(
        "Trino writes a file for each writer and partition. For fewer writers, keep the session "
        "properties `scale_writers` and `use_preferred_write_partitioning` true, and raise "
        "`writer_scaling_min_data_processed` or set `task_max_writer_count` to 1."
    ),
}


def cause(writers: Sequence[Writer], surplus: int) -> str | None:
    """Explain the `surplus` files that a compaction would remove, if the log has a writer."""
    adding = [each for each in writers if each.action != "delete"]
    if surplus <= 0 or not adding:
        return None
    writer = max(adding, key=lambda each: each.runs if each.files is None else each.files)
    name = f"the {writer.engine.title()} statement at {writer.origin}"
    runs = "1 run" if writer.runs == 1 else f"{writer.runs:,.0f} runs"
    if writer.files is None:
        reason = "the only writer in the log" if len(adding) == 1 else "the most frequent writer"
        who = f"The small files may come from {name}, {reason} ({runs}). The log counts no files."
    else:
        verb = "come" if 2 * writer.files >= surplus else "may come"
        files = "1 file" if writer.files == 1 else f"{writer.files:,} files"
        who = f"The small files {verb} from {name}, which wrote {files} in {runs}."
    return f"{who} {_remedy(writer, surplus)}"


def _remedy(writer: Writer, surplus: int) -> str:
    if writer.action in ("load", "add partitions"):
        return (
            "It adds files as they are, so no setting helps. Have their producer write larger "
            "files, or run `harness compact` regularly."
        )
    if writer.action in ("merge", "update"):
        return f"Each run adds delta files, and no setting prevents that. {COMPACT}"
    appends = writer.action == "append"
    is_frequent = (
        2 * writer.runs >= surplus if writer.files is None else writer.files <= writer.runs
    )
    if appends and is_frequent:
        return f"Each run appends at least one file, and no setting merges across runs. {COMPACT}"
    if not (setting := SETTINGS.get(writer.engine)):
        return COMPACT
    if writer.settings.get(setting.name or "") == "true":
        return f"It already sets `{setting.name}`. {COMPACT}"
    return setting.advice + " Each run still adds at least one file." * appends
