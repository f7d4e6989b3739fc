"""A Hive connection with the same settings for every layout, and with all caches off."""

from collections.abc import Mapping

from harness.connect.address import HiveAddress
from harness.connect.hive import Hive

ENGINE = "hive.execution.engine"
# It needs the engine, and gives it next to no work.
EMPTY_SQL = "SELECT count(*) FROM (SELECT explode(array(1, 2))) two_rows"
# Each of these would answer without reading the layout. A run stops unless they are off.
CACHES = {
    "hive.query.results.cache.enabled": "false",
    "hive.compute.query.using.stats": "false",
    "hive.optimize.metadataonly": "false",
    "hive.materializedview.rewriting": "false",
    "hive.fetch.task.caching": "false",
}
LLAP_CACHE = {"hive.llap.io.enabled": "false"}
# A server may refuse all that follows. The report then lists it.
HELPFUL = {
    # A fetch task would answer a simple query without the engine, and so without counters.
    "hive.fetch.task.conversion": "none",
    # Only layouts that Hive writes would get statistics. Where they matter, all are analyzed.
    "hive.stats.autogather": "false",
    "hive.stats.column.autogather": "false",
    # Puts the counters into the operation's log.
    "hive.tez.exec.print.summary": "true",
    # How long a poll may be held, and so how late a time limit is noticed.
    "hive.server2.long.polling.timeout": "1000ms",
    "hive.resultset.use.unique.column.names": "false",
}
# Keeps the splits, and so the bytes read, independent of the cluster's size.
TUNED = {"mapreduce.input.fileinputformat.split.minsize": 64 * 2**20}
# A held container must take any task at once: without all three, queries can hang for good.
# The delay is also how often Tez looks at an idle container. With 0, that keeps a core busy.
SCHEDULING = {
    "tez.am.container.reuse.non-local-fallback.enabled": "true",
    "tez.am.container.reuse.locality.delay-allocation-millis": 10,
    "tez.am.yarn.scheduler.class": "org.apache.tez.dag.app.rm.YarnTaskSchedulerService",
}
RELEASE_TIMEOUTS = [f"tez.am.container.idle.release-timeout-{x}.millis" for x in ("min", "max")]
# A container given up during a short query would make the next one start a JVM.
HOLDING = dict.fromkeys(RELEASE_TIMEOUTS, 600_000)
FOR_BUILDING: dict[str, object] = {
    "hive.merge.tezfiles": "false",
    # With one thread, the files are always listed in the same order.
    "mapreduce.input.fileinputformat.list-status.num-threads": 1,
}
# Otherwise, from a table with the same buckets, Hive writes a "bucket" for each file that it reads.
FOR_BUCKETS = {"hive.optimize.bucketingsorting": "false"}
# Tez 0.10.4's usual sorter can make a span for each row, until the heap is full (TEZ-4577).
FOR_SORTING = {"tez.runtime.sorter.class": "LEGACY"}
# These also affect a query's time, so a connection that has built sets them back before it times.
LEFT_BY_BUILDS = (*FOR_BUILDING, *FOR_SORTING, "mapreduce.job.reduces", "tez.grouping.split-count")
# Some builds set these too. The values are the defaults, or do no harm.
FOR_SOME_BUILDS: dict[str, object] = {
    **FOR_BUCKETS,
    **FOR_SORTING,
    "tez.grouping.split-count": 0,
    "mapreduce.job.reduces": -1,
    "hive.exec.compress.output": "false",
    "mapreduce.output.fileoutputformat.compress.codec": "org.apache.hadoop.io.compress.GzipCodec",
    "mapreduce.output.fileoutputformat.compress.type": "BLOCK",
    "mapreduce.input.fileinputformat.split.maxsize": 256_000_000,
    "orc.compress": "ZLIB",
    "parquet.compression": "SNAPPY",
    "hive.exec.dynamic.partition.mode": "nonstrict",
    "hive.exec.max.dynamic.partitions": 1000,
    "hive.exec.max.dynamic.partitions.pernode": 100,
    "hive.optimize.sort.dynamic.partition.threshold": 0,
    "hive.strict.checks.cartesian.product": "false",
}


def connect(address: HiveAddress, settings: Mapping[str, object], engine: str = "") -> Hive:
    """Connect, and apply those of `settings` that the server allows."""
    hive = Hive(address, {ENGINE: engine or address.engine})
    try:
        prepare(hive)
        hive.prefer(settings)
        hive.run(f"USE `{address.database}`")
    except BaseException:
        hive.close()
        raise
    return hive


def prepare(hive: Hive) -> list[str]:
    """Turn the caches off, and return the optional settings that the server did not accept."""
    address = hive.address
    # A server that lacks a setting lacks its cache too.
    hive.set({name: CACHES[name] for name in hive.prefer(CACHES) if hive.setting(name) is not None})
    if hive.setting("hive.execution.mode") == "llap":
        hive.set(LLAP_CACHE)
    left = hive.prefer(HELPFUL | ({} if address.is_stock else TUNED))
    return left + hold_containers(hive)


def hold_containers(hive: Hive) -> list[str]:
    """Keep Tez's containers between queries, where allowed. Return the refused settings."""
    if hive.address.holds_containers and not hive.address.is_stock:
        return hive.prefer(SCHEDULING) or hive.prefer(HOLDING)
    return []
